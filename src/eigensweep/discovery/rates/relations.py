"""Relations among columns and their rates that are no conservation laws of their own."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import sympy

from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import (
    Formula,
    gradient,
    rate_name,
    rates_among,
    symbol,
    variables_of,
)
from eigensweep.discovery.known import Known
from eigensweep.discovery.rates.columns import with_rates
from eigensweep.discovery.relation import Kind, Relation
from eigensweep.spelling import option

EXPLAINED = 0.15
"""The share of a rate's spread that must be left once the columns have explained what they can."""
NEWS = 1e-3
"""The share of its squared gradient by which a law must differ from a consequence of others."""
CLEARLY = 3
"""How many times its scatter the levels of a formula for one rate must differ."""
PROBED_ROWS = 1000


def without_consequences(
    laws: list[Relation], known: Sequence[Formula], view: Series
) -> list[Relation]:
    """Without those that only say that a law of the positions does not change in time."""
    static = [
        g
        for g in [*known, *(law.formula for law in laws)]
        if all(rate_name(name) in view.names for name in variables_of([g]))
        and not g.atoms(sympy.core.function.AppliedUndef)
    ]
    rows = view.stretches(PROBED_ROWS)
    given = Known([*static, *map(_time_derivative, static)], rows, view.spread)

    def is_news(g: Formula) -> bool:
        if g in static or not variables_of([g]) <= set(view.names):
            return True
        return given.independence(gradient(g, rows.names, rows.values, view.spread)) > NEWS

    return [law for law in laws if is_news(law.formula)] if static else laws


def is_of_one_column(variables: Collection[str]) -> bool:
    return len(variables) == 2 and bool(rates_among(variables))


def with_new_rates(series: Series) -> Series:
    """With the rates of smooth columns, but for any that is a sum of columns, as a speed is."""
    extended, count = with_rates(series), len(series.names)
    rows = extended.values[:, ~np.isnan(extended.values.sum(axis=0))]
    if rows.shape[1] < 10 * count:
        return extended
    rows = rows - rows.mean(axis=1, keepdims=True)
    columns, rates = rows[:count].T / (rows[:count].std(axis=1) + 1e-300), rows[count:].T
    left = (rates - columns @ np.linalg.lstsq(columns, rates)[0]).std(axis=0) / rates.std(axis=0)
    kept = np.flatnonzero(np.append([True] * count, left > EXPLAINED))
    names = tuple(extended.names[at] for at in kept)
    return replace(extended, names=names, values=extended.values[kept])


def unless_motion(law: Relation, series: Series) -> Relation:
    """For rates that nobody asked for: a lead in place of a law that only says how columns move.

    Every smooth system has equations of motion, and every sine wave an x² + (ẋ/ω)².
    """
    residuals, terms = law.residuals, law.estimate.terms
    rates = [symbol(name) for name in rates_among(series.names)]
    is_linear = all(t.is_polynomial(*rates) and sympy.total_degree(t, *rates) <= 1 for t in terms)
    # An equation of motion that lacks a term has somewhat different levels too.
    gives_a_rate = is_linear and len(law.formula.free_symbols.intersection(rates)) == 1
    if residuals.levels.std() > (CLEARLY if gives_a_rate else 1) * residuals.scatter:
        return law
    if is_linear or residuals.levels.size > 2:
        what = (
            "It holds rates, and has much the same level throughout, as an equation of motion does."
        )
    elif is_of_one_column(variables_of(terms)) and len(series.names) > 2:
        what = "It describes the course of one column, and relates it to no other."
    elif law.reason or len(terms) + len(law.estimate.constants) > len(variables_of(terms)) + 1:
        what = "It is a long formula with one level throughout, and such can trace any motion."
    else:
        return law
    remedy = f"Runs at other levels would make it a law, and so does {option('rates', True)}."
    return replace(law, kind=Kind.MOTION, reason=f"{what} {remedy}")


def _time_derivative(g: Formula) -> Formula:
    real = {variable: sympy.Dummy(real=True) for variable in g.free_symbols}
    slopes = (g.xreplace(real).diff(x) * symbol(rate_name(v.name)) for v, x in real.items())
    change = sympy.Add(*slopes).replace(sympy.sign, lambda u: u / abs(u))
    return change.xreplace({x: variable for variable, x in real.items()})
