"""The choice between terms and a network, and between constant and drifting quantities."""

from collections.abc import Sequence
from dataclasses import replace

from eigensweep.discovery.drift.finder import DriftFinder
from eigensweep.discovery.drift.terms import TermProposer
from eigensweep.discovery.finder import Finding, Settings
from eigensweep.discovery.formulas import Formula, variables_of
from eigensweep.discovery.gaps import views
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.series import Series

TIGHT = 0.15
"""A law that is looser than this may be the shadow of a drifting quantity."""


def relations_of(
    findings: Sequence[Finding],
    series: Series,
    known: Sequence[Formula],
    settings: Settings,
    model: str,
    drift: bool,
) -> list[Relation]:
    """What is reported, given the `findings` of the search for constant formulas."""
    formulas = [Relation(f.fit, f.residuals, f.p_value, f.kind, f.path) for f in findings]
    if model == "terms" and not drift:
        return formulas
    view = views(series)[0]
    known = [g for g in known if variables_of([g]) <= set(view.names)]
    if drift:
        # Constant and drifting quantities share the level.
        settings = replace(settings, significance=settings.significance / 2)
        formulas = [
            replace(relation, p_value=min(2 * relation.p_value, 1))
            for relation in formulas
            if relation.p_value <= settings.significance or not relation.kind.is_law
        ]
    constant = formulas
    if model == "neural":
        from eigensweep.discovery.neural.distillation import distilled
        from eigensweep.discovery.neural.finder import constant_networks

        constant = distilled(constant_networks(view, known, settings, 1 + drift), formulas, known)
    return _with_drifting(constant, view, known, settings, model) if drift else constant


def _with_drifting(
    constant: list[Relation], view: Series, known: list[Formula], settings: Settings, model: str
) -> list[Relation]:
    finder = DriftFinder(view, settings, searches=2)
    firm = [
        law
        for law in constant
        if law.kind.is_law and law.fit.tightness < TIGHT and not finder.drifts(law.fit.formula)
    ]
    given = [*known, *(law.fit.formula for law in firm)]
    given = [g for g in given if variables_of([g]) <= set(view.names)]
    moving = finder.find(TermProposer(view, settings), given)
    if model == "neural":
        from eigensweep.discovery.neural.distillation import distilled
        from eigensweep.discovery.neural.finder import NetworkProposer

        moving = distilled(finder.find(NetworkProposer(settings), given), moving, given)
    kept = [
        relation
        for relation in constant
        if any(relation is law for law in firm)
        or not any(finder.shadows(relation.fit.formula, law) for law in moving)
    ]
    return kept + moving


def hints(
    findings: Sequence[Finding], series: Series, known: Sequence[Formula], settings: Settings
) -> tuple[str, ...]:
    """For a search that established nothing constant: what another option does establish."""
    if any(finding.kind.is_law for finding in findings):
        return ("The network establishes nothing, but the default terms do.",)
    view = views(series)[0]
    known = [g for g in known if variables_of([g]) <= set(view.names)]
    halved = replace(settings, significance=settings.significance / 2)  # as with `drift`
    finder = DriftFinder(view, halved, searches=2)
    return tuple(
        f"Nothing is constant, but a quantity in {', '.join(map(str, relation.fit.terms))} drifts "
        f"(p = {relation.p_value:.2g}): {relation.drift}. Ask for it with --drift or drift=True."
        for relation in finder.find(TermProposer(view, settings), known, 1)
    )
