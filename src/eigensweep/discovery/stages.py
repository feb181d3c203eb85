"""Identities first, then the columns that are left, with the runs' parameters if they help."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigensweep.discovery.choices import Model
from eigensweep.discovery.data.measurements import Measurements
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula, symbol, variables_of
from eigensweep.discovery.limits import MAX_OWN_TERMS, SPARE_ROWS
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.identities.finder import find_identities
from eigensweep.discovery.redundancy import linear_laws
from eigensweep.discovery.relation import Kind
from eigensweep.discovery.search import Findings, search

PARAMETERS_SHARE = 4
"""The search with parameters gets one of so many shares of the significance level."""


def in_stages(
    measured: Measurements,
    known: Sequence[Formula],
    options: Options,
    model: Model,
    drift: bool,
    rates: bool | None,
) -> Findings:
    reduction = find_identities(measured.series, known, options, measured.header)
    series, known = reduction.series.without(measured.flags), reduction.known
    laws, derived, found = reduction.identities, reduction.derived, None
    if model == "terms" and not (drift or rates):
        if not (known or options.terms or options.surrogates.groups):
            linear, redundant = linear_laws(series, options)
            laws, derived, series = laws + linear, derived + redundant, series.without(redundant)
            rates = False if linear else rates
        found = _with_parameters(series, measured, known, options)
    if len(series.names) < min(2, len(measured.series.names)):
        return Findings(series, laws)
    found = found or search(series, known, options, model, drift, rates)
    leads = [x for x in found.leads if not laws or x.kind is not Kind.CHANCE]
    names = ", ".join(name for name in measured.header if name in derived)
    notes = [f"Left out of the further search, for following from the others: {names}."]
    return replace(found, laws=laws + found.laws, leads=leads, notes=notes * bool(derived))


def _with_parameters(
    series: Series, measured: Measurements, known: Sequence[Formula], options: Options
) -> Findings | None:
    """The laws, if the form of one needs a parameter of the runs.

    No divisors are offered, since each run's g may be multiplied by its parameters.
    """
    terms = [
        term
        for k in map(symbol, measured.parameters)
        for x in map(symbol, series.names)
        for term in (k * x, k * x**2, k**2 * x**2)
    ]
    room = min(MAX_OWN_TERMS, series.freedom // 3 - len(series.names) - SPARE_ROWS)
    if not 0 < len(terms) <= room or len(series.names) == 1:
        return None
    values = [series.values, *(column[series.row] for column in measured.parameters.values())]
    series = replace(series, names=(*series.names, *measured.parameters), values=np.vstack(values))
    options = replace(options.shared(PARAMETERS_SHARE), terms=[*options.terms, *terms])
    found = search(series, known, options, "terms", drift=False, rates=False)
    used = variables_of(law.formula for law in found.laws if not law.reason)
    return None if used.isdisjoint(measured.parameters) else found
