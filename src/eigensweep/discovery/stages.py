"""Identities first, then the columns that are left, and last those with the runs' parameters."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from eigensweep.discovery.data.measurements import Measurements
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula, symbol, variables_of
from eigensweep.discovery.limits import MAX_OWN_TERMS, SPARE_ROWS
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.identities.finder import find_identities
from eigensweep.discovery.relation import Kind
from eigensweep.discovery.search import Findings

Search = Callable[[Series, Sequence[Formula], Options], Findings]

PARAMETERS_SHARE = 4
"""The search with parameters gets one of so many shares of the significance level."""


def in_stages(
    search: Search, measured: Measurements, known: Sequence[Formula], options: Options
) -> Findings:
    reduction = find_identities(measured.series, known, options, measured.header)
    series, known = reduction.series.without(measured.flags), reduction.known
    if len(series.names) < min(2, len(measured.series.names)):
        return Findings(series, reduction.identities)
    found = search(series, known, options)
    terms = _parameter_terms(series, measured)
    if terms and not any(not law.reason for law in found.laws):
        options = replace(options.shared(PARAMETERS_SHARE), terms=[*options.terms, *terms])
        again = search(_with_parameters(series, measured), known, options)
        used = variables_of(law.formula for law in again.laws if not law.reason)
        found = found if used.isdisjoint(measured.parameters) else again
    leads = [x for x in found.leads if not reduction.identities or x.kind is not Kind.CHANCE]
    return replace(found, laws=reduction.identities + found.laws, leads=leads)


def _parameter_terms(series: Series, measured: Measurements) -> list[Formula]:
    """No divisors are needed, since each run's g may be multiplied by its parameters."""
    terms = [
        term
        for k in map(symbol, measured.parameters)
        for x in map(symbol, series.names)
        for term in (k * x, k * x**2, k**2 * x**2)
    ]
    room = min(MAX_OWN_TERMS, series.freedom // 3 - len(series.names) - SPARE_ROWS)
    return terms if len(terms) <= room else []


def _with_parameters(series: Series, measured: Measurements) -> Series:
    values = [column[series.row] for column in measured.parameters.values()]
    names = (*series.names, *measured.parameters)
    return replace(series, names=names, values=np.vstack([series.values, *values]))
