"""The choice between terms and a network, and between constant and drifting quantities."""

from collections.abc import Sequence
from dataclasses import replace

from eigensweep.discovery.data.gaps import views
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.drift.finder import DriftFinder
from eigensweep.discovery.drift.terms import TermProposer
from eigensweep.discovery.expressions.formulas import Formula, variables_of, written
from eigensweep.discovery.proposers.terms.finder import Settings
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.results.law import Kind

TIGHT = 0.15
"""A regulated quantity that is looser than this may be the shadow of a drifting one."""


def relations_of(
    formulas: list[Relation],
    series: Series,
    known: Sequence[Formula],
    settings: Settings,
    model: str,
    drift: bool,
) -> tuple[list[Relation], tuple[str, ...]]:
    """What is reported, given the search for constant `formulas`, and what other options find."""
    laws = [relation for relation in formulas if relation.kind.is_law]
    if model == "terms" and not drift and laws and all(map(_is_firm, laws)):
        return formulas, ()
    view = views(series)[0]
    known = [g for g in known if variables_of([g]) <= set(view.names)]
    shared = replace(settings, significance=settings.significance / 2)  # by constant and drifting
    constant = formulas = _at_half_the_level(formulas, shared) if drift else formulas
    if model == "neural":
        from eigensweep.discovery.proposers.neural.distillation import distilled
        from eigensweep.discovery.proposers.neural.finder import constant_networks

        networks = constant_networks(view, known, shared if drift else settings, 1 + drift)
        constant = distilled(networks, formulas, known)
        if not drift and any(relation.kind.is_law for relation in constant):
            return constant, ()
        if not drift and laws:
            return constant, ("The network establishes nothing, but the default terms do.",)
    moving, shadows = _drifting(constant, view, known, shared, model if drift else None)
    if drift:
        return [relation for at, relation in enumerate(constant) if at not in shadows] + moving, ()
    misleading = {at for at in shadows if constant[at].kind.is_law}
    kept = [
        replace(relation, kind=Kind.APPROXIMATE) if at in misleading else relation
        for at, relation in enumerate(constant)
    ]
    return kept, tuple(map(_hint, moving)) if misleading or not laws else ()


def _is_firm(law: Relation) -> bool:
    return law.kind.is_law and (law.fit.tightness < TIGHT or law.kind is not Kind.REGULATED)


def _at_half_the_level(formulas: list[Relation], shared: Settings) -> list[Relation]:
    return [
        replace(relation, p_value=min(2 * relation.p_value, 1))
        for relation in formulas
        if relation.p_value <= shared.significance or not relation.kind.is_law
    ]


def _drifting(
    constant: list[Relation],
    view: Series,
    known: list[Formula],
    settings: Settings,
    model: str | None,
) -> tuple[list[Relation], set[int]]:
    """The drifting quantities, and which constant ones are their shadows.

    Without a model, the first formula is enough for a hint.
    """
    finder = DriftFinder(view, settings, searches=2)
    firm = {
        at: law.fit.formula
        for at, law in enumerate(constant)
        if _is_firm(law) and not finder.drifts(law.fit.formula)
    }
    given = [g for g in (*known, *firm.values()) if variables_of([g]) <= set(view.names)]
    moving = finder.find(TermProposer(view, settings), given, 100 if model else 1)
    if model == "neural":
        from eigensweep.discovery.proposers.neural.distillation import distilled
        from eigensweep.discovery.proposers.neural.finder import NetworkProposer

        moving = distilled(finder.find(NetworkProposer(settings), given), moving, given)
    return moving, {
        at
        for at, relation in enumerate(constant)
        if at not in firm and any(finder.shadows(relation.fit.formula, law) for law in moving)
    }


def _hint(relation: Relation) -> str:
    terms = ", ".join(map(written, relation.fit.terms))
    return (
        f"A quantity in {terms} drifts (p = {relation.p_value:.2g}): {relation.drift}. "
        "Ask for it with --drift or drift=True."
    )
