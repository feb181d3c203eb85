"""A law, with its evidence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.discovery.data.measurements import measurements_in
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    combine,
    rate_name,
    rounded,
    variables_of,
    written,
)
from eigensweep.discovery.expressions.network import Network
from eigensweep.discovery.expressions.typesetting import typeset
from eigensweep.discovery.rates.columns import with_rates
from eigensweep.discovery.relation import Constant, Drift, Kind
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.series.sources import as_table
from eigensweep.io.series.variables import records_of
from eigensweep.io.tables import Table
from eigensweep.names import find_column, folded

Clock = tuple[str | None, Sequence[str]]
"""The columns of the times and of the trajectories."""


class LawNetwork(Network):
    """A network that can be called on a table, as a law can."""

    def __call__(self, data: Any) -> Floats:
        return values_of(self.term, data)


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """g on some of the rows, and on a surrogate of each, for the diagnostic figure."""

    time: Floats
    trajectory: Floats
    value: Floats
    departure: Floats
    surrogate_departure: Floats
    broken: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Law:
    """g = Σ coefficient × term, which keeps to one level on each trajectory.

    A tightness is the spread of g about its levels on the data, over that on the surrogates:
    0 is exact, and 1 is no relation. "Plain" is the fit without the adversary. Leads are of this
    class too. Call one on a table to get g on each row.

    Attributes
    ----------
    expression, coefficients, errors, constants
        g in SymPy, its coefficients and their standard errors by term, and any inner constants.
    kind, empirical, reason
        What it is, whether its form is only a stand-in, and why it is that or no law.
    p_value, tightness, scatter, levels, broken_rows
        The evidence, g on each trajectory, and the rows that break it.

    Examples
    --------
    >>> from eigensweep import discover
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> (law,) = discover(orbits).laws
    >>> round(law.coefficients["x**2"] / law.coefficients["v**2"]), law.empirical
    (4, False)
    """

    terms: tuple[Formula, ...]
    coefficients: dict[str, float]
    errors: dict[str, float]
    """Standard errors. The leading coefficient is fixed, and has none."""
    kind: Kind
    p_value: float
    tightness: float
    held_out: bool
    """Whether both tightnesses were measured on rows that the coefficients were not fitted to."""
    plain_coefficients: dict[str, float]
    plain_tightness: float
    adversary: str
    scatter: float
    """The standard deviation of g about its levels, in g's own units."""
    levels: dict[str, float]
    rows_used: int
    broken_rows: tuple[Any, ...]
    """Labels from the table's index. For a file they are line numbers."""
    scores: dict[int, float]
    """The least distance from the data to a level set, for each number of terms."""
    trace: Trace = field(repr=False)
    network: LawNetwork | None = None
    """With `model="neural"`: the law's only term, or the network that its formula distils."""
    drift: Drift | None = None
    reason: str = ""
    """For a lead, why it is no law and what would settle it. For an empirical law, why it is so."""
    empirical: bool = False
    """Whether the data do not single out this form, so that it holds only over their range."""
    constants: dict[str, Constant] = field(default_factory=dict)
    """Those that were fitted inside the terms, each with its `value`, `error` and `term`."""
    clock: Clock = field(default=(None, ()), repr=False)

    @property
    def expression(self) -> Formula:
        return combine(self.coefficients.values(), self.terms)

    @property
    def variables(self) -> list[str]:
        return sorted(variables_of(self.terms))

    def __call__(self, data: Any) -> Floats:
        """g on each row, or NaN where a value is missing or outside a term's domain.

        The rate dx_dt is a column of that name if there is one, and is else derived from x.
        """
        return values_of(self.expression, data, self.clock)

    def __str__(self) -> str:
        text = ""
        for term, (name, value) in zip(self.terms, self.coefficients.items(), strict=True):
            size = rounded(abs(value), self.errors[name])
            is_bare = not term.is_Add or (size == "1" and value > 0)
            name = written(term) if is_bare else f"({written(term)})"
            product = f"{size}{name[1:]}" if name.startswith("1/") else f"{size}*{name}"
            text += f" {'-' if value < 0 else '+'} {name if size == '1' else product}"
        return text[3:] if text[1] == "+" else f"-{text[3:]}"

    def __repr__(self) -> str:
        return f"<Law {self}: {'empirical, ' * self.empirical}{self.kind}, p = {self.p_value:.2g}>"

    def latex(self) -> str:
        """The formula for mathematics mode, in which the columns' names stay text."""
        shown = [float(rounded(c, self.errors[name])) for name, c in self.coefficients.items()]
        return typeset(combine(shown, self.terms))

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$" + " (empirical)" * self.empirical


def values_of(g: Formula, data: Any, clock: Clock = (None, ())) -> Floats:
    """g on each row of a table, whose columns are found by name, or derived as rates."""
    if isinstance(data, pd.Series | Mapping):
        data = {name: np.atleast_1d(value) for name, value in data.items()}
    table, variables = as_table(data), sorted(variables_of([g]))
    frame, present = table.frame, set(map(folded, table.frame.columns))
    rates = [
        name for name in variables if re.fullmatch("d.+_dt", name) and folded(name) not in present
    ]
    columns = _derived(table, rates, clock) if rates else {}
    for name in set(variables) - set(rates):
        columns[name] = numbers_in(frame[find_column(frame.columns, name, "data")])
    return Features([g], variables)(np.array([columns[name] for name in variables]))[0]


def _derived(table: Table, rates: Sequence[str], clock: Clock) -> dict[str, Floats]:
    """The rates of columns, on each row of the table."""
    header, (time, trajectory) = table.frame.columns, clock
    columns = [find_column(header, rate[1:-3], "data") for rate in rates]
    runs = [name for name in trajectory if name in header] or None
    records = records_of(table, time=time, trajectory=runs, columns=columns)
    series = with_rates(measurements_in(records, ()).series, list(map(rate_name, columns)))
    derived = np.full((len(series.names), len(table.frame)), np.nan)
    derived[:, series.row] = series.values
    places = (series.names.index(rate_name(name)) for name in columns)
    return {rate: derived[at] for rate, at in zip(rates, places, strict=True)}
