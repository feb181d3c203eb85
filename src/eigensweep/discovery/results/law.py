"""A law, with its evidence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import (
    PLAIN_NAME,
    Features,
    Formula,
    combine,
    variables_of,
    written,
)
from eigensweep.discovery.expressions.network import Network
from eigensweep.discovery.relation import Drift, Kind
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.series.sources import as_table
from eigensweep.names import find_column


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
    0 is exact, and 1 is no relation. "Plain" is the fit without the adversary.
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

    @property
    def expression(self) -> Formula:
        return combine(self.coefficients.values(), self.terms)

    @property
    def variables(self) -> list[str]:
        return sorted(variables_of(self.terms))

    def __call__(self, data: Any) -> Floats:
        """g on each row, or NaN where a value is missing or outside a term's domain."""
        return values_of(self.expression, data)

    def __str__(self) -> str:
        text = ""
        for term, (name, value) in zip(self.terms, self.coefficients.items(), strict=True):
            size = rounded(abs(value), self.errors[name])
            name = f"({written(term)})" if term.is_Add else written(term)
            product = f"{size}{name[1:]}" if name.startswith("1/") else f"{size}*{name}"
            text += f" {'-' if value < 0 else '+'} {name if size == '1' else product}"
        return text[3:] if text[1] == "+" else f"-{text[3:]}"

    def __repr__(self) -> str:
        return f"<Law {self}: {'empirical, ' * self.empirical}{self.kind}, p = {self.p_value:.2g}>"

    def latex(self) -> str:
        """The formula for mathematics mode, in which the columns' names stay text."""
        names = {sympy.Symbol(name): _latex_name(name) for name in self.variables}
        shown = [float(rounded(c, self.errors[name])) for name, c in self.coefficients.items()]
        return sympy.latex(combine(shown, self.terms), symbol_names=names, ln_notation=True)

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$" + " (empirical)" * self.empirical


def values_of(g: Formula, data: Any) -> Floats:
    """g on each row of a table, whose columns are found by name."""
    if isinstance(data, pd.Series | Mapping):
        data = {name: np.atleast_1d(value) for name, value in data.items()}
    frame, variables = as_table(data).frame, sorted(variables_of([g]))
    columns = [find_column(frame.columns, name, "data") for name in variables]
    values = np.array([numbers_in(frame[name]) for name in columns])
    return Features([g], variables)(values)[0]


def rounded(value: float, error: float) -> str:
    """To the second digit of the error, with three to ten significant digits."""
    digits = 2 + np.log10(abs(value) / error) if error > 0 and value else 10
    return f"{value:.{int(np.clip(digits, 3, 10))}g}"


_LATEX = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}


def _latex_name(name: str) -> str:
    if name.isascii() and name.isalnum() and name[0].isalpha():
        known = sympy.latex(sympy.Symbol(name))
        return rf"\mathrm{{{name}}}" if known == name and len(name) > 1 else known
    text = rf"\text{{{name.translate(str.maketrans(_LATEX))}}}"
    return text if re.fullmatch(PLAIN_NAME, name) else f"({text})"
