"""Which engines run for a request: for each set of columns, for networks, and for drift."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from eigensweep.discovery.choices import Model
from eigensweep.discovery.data.gaps import views
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.engine import Engine
from eigensweep.discovery.expressions.formulas import (
    Formula,
    gradient,
    rates_among,
    variables_of,
    written,
)
from eigensweep.discovery.forms.rewriting import rewritten
from eigensweep.discovery.known import MIN_INDEPENDENCE, Known
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.drift.proposer import DriftSearch
from eigensweep.discovery.proposers.drift.terms import DriftingTerms
from eigensweep.discovery.proposers.grown.proposer import GrownProposer
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.proposers.terms.proposer import TermProposer
from eigensweep.discovery.proposers.terms.totals import TotalProposer
from eigensweep.discovery.rates.columns import with_rates
from eigensweep.discovery.rates.relations import unless_motion, with_new_rates, without_consequences
from eigensweep.discovery.relation import Estimate, Kind, Relation
from eigensweep.discovery.residuals import residuals_of
from eigensweep.discovery.verdict import TIGHT, Judge
from eigensweep.errors import InputError
from eigensweep.spelling import option
from eigensweep.streams import stream
lazy from eigensweep.discovery.proposers.neural.distillation import distilled
lazy from eigensweep.discovery.proposers.neural.proposer import DriftingNetworks, NetworkProposer

UNASKED = 8
"""The most columns whose rates are tried without being asked for."""
RATES_SHARE = 4
"""Those get this fraction of the significance level."""


@dataclass
class Findings:
    """Leads are given only where there is no law. `tiers` are the sizes of the sets of terms."""

    series: Series
    """What was searched: the columns, and any rates."""
    laws: list[Relation] = field(default_factory=list)
    leads: list[Relation] = field(default_factory=list)
    tiers: dict[str, int] = field(default_factory=dict)
    hints: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def search(
    series: Series,
    known: Sequence[Formula],
    options: Options,
    model: Model,
    drift: bool,
    rates: bool | None,
) -> Findings:
    """The laws of a series that are no functions of the `known` ones."""
    if rates or (len(series.names) == 1 and rates is None):
        series, rates = _with_some_rate(series), True
    if len(series.names) == 1:
        raise InputError(
            f"{option('columns')}: {series.names[0]} is the only one of numbers that vary: give "
            "more, or let it be related to its rate."
        )
    found = _in_columns(series, known, options, model, drift)
    if rates is None and not found.laws and len(series.names) <= UNASKED:
        found = _with_unasked_rates(found, known, options.shared(RATES_SHARE))
    found.laws = [_as_written(law, found.series, options) for law in found.laws]
    return found


def _with_some_rate(series: Series) -> Series:
    extended = with_rates(series)
    if not rates_among(extended.names):
        raise InputError(
            f"{option('rates')}: none of {', '.join(series.names)} changes smoothly enough to have "
            "a rate: give rows that are closer in time, or more columns and no rates."
        )
    return extended


def _with_unasked_rates(found: Findings, known: Sequence[Formula], options: Options) -> Findings:
    series = with_new_rates(found.series)
    if series.names == found.series.names:
        return found
    again = _formulas(series, views(series), known, options)
    added = set(series.names) - set(found.series.names)
    relations = [unless_motion(g, series) for g in again.laws if variables_of([g.formula]) & added]
    if laws := [relation for relation in relations if relation.kind.is_law]:
        return replace(again, laws=laws, leads=[])
    return replace(found, series=series, leads=found.leads + relations[:1]) if relations else found


def _as_written(law: Relation, series: Series, options: Options) -> Relation:
    def fits_as_well(estimate: Estimate) -> bool:
        chance = 1 + 2 / np.sqrt(len(law.residuals.series))
        return (
            residuals_of(estimate.formula, series).distance
            <= chance * law.residuals.distance + 1e-9
        )

    if law.drift or law.kind is Kind.IDENTITY:
        return law
    estimate = rewritten(law.estimate, linear_fit(series, options), fits_as_well)
    if estimate is law.estimate:
        return law
    return replace(law, estimate=estimate, residuals=residuals_of(estimate.formula, series))


def _in_columns(
    series: Series, known: Sequence[Formula], options: Options, model: Model, drift: bool
) -> Findings:
    parts, halved = views(series), options.shared(2)  # by constant and by drifting quantities
    options = halved if drift else options
    found = _formulas(series, parts, known, options)
    view, known = parts[0], _within(parts[0], known)
    if model == "neural":
        engine = Engine([NetworkProposer(view, options, len(known))], Judge(view, options))
        networks = [*engine.laws(known), *engine.leads()]
        found.leads = [network for network in networks if not network.kind.is_law] + found.leads
        found.laws = distilled(networks, found.laws, known)
    if drift:
        found.laws = _with_drift(found.laws, view, known, halved, model)
    elif not found.laws:
        proposers = DriftSearch(view, halved).proposers(DriftingTerms(view, halved))
        first = islice(Engine(proposers, Judge(view, halved)).laws(known), 1)
        found.hints = [_hint(law) for law in first if _is_worth_a_hint(law)]
    if found.laws:
        found.leads = []
    return found


def _formulas(
    series: Series, parts: Sequence[Series], known: Sequence[Formula], options: Options
) -> Findings:
    """Each part is searched, and a law is then fitted on all the rows that hold its variables."""
    found, options = Findings(series), options.shared(len(parts))
    for view in parts:
        terms = TermProposer(series, view, options)
        engine = Engine(
            [terms, TotalProposer(terms), GrownProposer(terms, series, view, options)],
            Judge(view, options),
        )
        found.tiers = {name: tier.size for name, tier in terms.library.tiers.items()} | found.tiers
        given = [*known, *(g.formula for g in found.laws)]
        for law in engine.simplest_first(_within(view, given)):
            if view is parts[0] or _is_independent(law.formula, given, series):
                found.laws.append(law)
        if not found.laws and not found.leads:
            found.leads = engine.leads()
    found.laws = without_consequences(found.laws, known, parts[0])
    if len(parts) > 1:
        found.laws = [law for law in found.laws if not _is_partial(law, found.laws)]
    return found


def _with_drift(
    laws: list[Relation], view: Series, known: list[Formula], options: Options, model: Model
) -> list[Relation]:
    """A law whose departures its own past predicts gives way to the quantity that drifts."""
    drifts, judge = DriftSearch(view, options), Judge(view, options)
    steady = [law for law in laws if not drifts.is_predictable(law.formula)]
    given = _within(view, [*known, *(law.formula for law in steady)])
    moving = list(Engine(drifts.proposers(DriftingTerms(view, options)), judge).laws(given))
    if model == "neural":
        networks = Engine(drifts.proposers(DriftingNetworks(options)), judge).laws(given)
        moving = distilled(list(networks), moving, given)
    taken = variables_of(law.formula for law in moving)
    kept = [
        law
        for law in laws
        if any(law is s for s in steady) or not variables_of([law.formula]) & taken
    ]
    return kept + moving


def _within(view: Series, formulas: Sequence[Formula]) -> list[Formula]:
    return [g for g in formulas if variables_of([g]) <= set(view.names)]


def _is_partial(relation: Relation, laws: Sequence[Relation]) -> bool:
    """A part that lacks a variable of a tight law sees a looser relation among the rest."""
    own = relation.residuals
    return any(
        set(own.series.names) < set(law.residuals.series.names)
        and law.residuals.distance < own.distance / 2
        for law in laws
    )


def _is_independent(g: Formula, others: Sequence[Formula], series: Series) -> bool:
    """A law of one part may follow from laws whose other variables that part lacks."""
    rng = stream(0, "independence")
    values = np.array([rng.choice(column[~np.isnan(column)], 200) for column in series.values])
    rows = np.arange(200)
    mixed = Series(series.names, values, 0 * rows, rows.astype(float), rows)
    slopes = gradient(g, mixed.names, values, mixed.spread)
    return Known(others, mixed, mixed.spread).independence(slopes) > MIN_INDEPENDENCE


def _is_worth_a_hint(law: Relation) -> bool:
    """Any slow correlation wanders, so a quantity that does must be tight and have a rate."""
    if law.drift is None or law.drift.form != "wander":
        return True
    return law.estimate.tightness <= TIGHT and bool(law.drift.rate)


def _hint(relation: Relation) -> str:
    terms = ", ".join(map(written, relation.estimate.terms))
    return (
        f"A quantity in {terms} drifts (p = {relation.p_value:.2g}): {relation.drift}. "
        "Ask for it with --drift or drift=True."
    )
