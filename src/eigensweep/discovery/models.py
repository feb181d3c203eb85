"""The choice between terms and a network, and between constant and drifting quantities."""

from collections.abc import Sequence
from dataclasses import replace

from eigensweep.discovery.data.gaps import views
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.engine import find
from eigensweep.discovery.expressions.formulas import Formula, variables_of, written
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.drift.proposer import DriftProposer
from eigensweep.discovery.proposers.drift.terms import DriftingTerms
from eigensweep.discovery.relation import Kind, Relation

TIGHT = 0.15
"""A regulated quantity that is looser than this may be the shadow of a drifting one."""


def relations_of(
    formulas: list[Relation],
    series: Series,
    known: Sequence[Formula],
    options: Options,
    model: str,
    drift: bool,
) -> tuple[list[Relation], tuple[str, ...]]:
    """What is reported, given the search for constant `formulas`, and what other options find."""
    laws = [relation for relation in formulas if relation.kind.is_law]
    if model == "terms" and not drift and laws and all(map(_is_firm, laws)):
        return formulas, ()
    view = views(series)[0]
    known = [g for g in known if variables_of([g]) <= set(view.names)]
    shared = options.shared(2)  # by constant and drifting
    constant = formulas = _corrected(formulas, shared) if drift else formulas
    if model == "neural":
        from eigensweep.discovery.proposers.neural.distillation import distilled
        from eigensweep.discovery.proposers.neural.proposer import NetworkProposer

        proposer = NetworkProposer(view, shared if drift else options, len(known))
        networks = find(proposer, known, len(view.names) - 1)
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
    return law.kind.is_law and (law.estimate.tightness < TIGHT or law.kind is not Kind.REGULATED)


def _corrected(formulas: list[Relation], shared: Options) -> list[Relation]:
    return [
        replace(relation, p_value=p_value)
        for relation in formulas
        if shared.budget.admits(p_value := shared.budget.corrected(relation.p_value))
        or not relation.kind.is_law
    ]


def _drifting(
    constant: list[Relation],
    view: Series,
    known: list[Formula],
    options: Options,
    model: str | None,
) -> tuple[list[Relation], set[int]]:
    """The drifting quantities, and which constant ones are their shadows.

    Without a model, the first formula is enough for a hint.
    """
    finder = DriftProposer(view, DriftingTerms(view, options), options)
    firm = {
        at: law.formula
        for at, law in enumerate(constant)
        if _is_firm(law) and not finder.drifts(law.formula)
    }
    given = [g for g in (*known, *firm.values()) if variables_of([g]) <= set(view.names)]
    most = len(view.names) - 1
    moving = find(finder, given, most if model else min(most, len(given) + 1))
    if model == "neural":
        from eigensweep.discovery.proposers.neural.distillation import distilled
        from eigensweep.discovery.proposers.neural.proposer import DriftingNetworks

        networks = find(DriftProposer(view, DriftingNetworks(options), options), given, most)
        moving = distilled(networks, moving, given)
    return moving, {
        at
        for at, relation in enumerate(constant)
        if at not in firm and any(finder.shadows(relation.formula, law) for law in moving)
    }


def _hint(relation: Relation) -> str:
    terms = ", ".join(map(written, relation.estimate.terms))
    return (
        f"A quantity in {terms} drifts (p = {relation.p_value:.2g}): {relation.drift}. "
        "Ask for it with --drift or drift=True."
    )
