"""What the engine asks of a source of formulas."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import Protocol

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula, combine, variables_of
from eigensweep.discovery.relation import Relation

EXACT = 1e-10
"""Scores below this differ by rounding alone."""
AS_GOOD = 1.25
"""Scores within this factor do not decide between two forms."""
LOOSE = 0.25
"""No g with a score beyond this can be tight."""
ROWS = 100
"""No model is right, so a description length counts no more independent rows than these."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A g = Σ coefficient × term, before any test."""

    terms: tuple[Formula, ...]
    coefficients: Floats
    score: float
    """The mean squared Sampson distance of the rows, in what g adds to the known laws."""
    length: float
    """The nats that name these terms among all that could have been offered."""
    constants: int = 0
    """How many constants inside the terms were fitted."""
    surcharge: float = 0.0
    """For terms that are less plain than others, in units of the price of a term."""
    is_flexible: bool = False
    """Whether it follows any function, as a network does, so that its form means nothing."""
    drifts: bool = False
    """Whether g follows a moving set point, and `score` is for the errors of predicting it."""
    confirm: Callable[[], tuple[float, float]] | None = None
    """For a search that held rows out: g's p-values on them, against spectra and against paces."""
    rivals: tuple[Proposal, ...] | None = None
    """If its proposer found it better than all earlier offers: the forms that it hardly beats."""

    @cached_property
    def formula(self) -> Formula:
        return combine(self.coefficients, self.terms)

    @cached_property
    def variables(self) -> set[str]:
        return variables_of(self.terms)

    @property
    def is_quadratic(self) -> bool:
        return all(part.is_polynomial() and sympy.total_degree(part) <= 2 for part in self.parts)

    @cached_property
    def parts(self) -> frozenset[Formula]:
        """The terms, with any that is a sum taken apart."""
        return frozenset(part for term in self.terms for part in sympy.Add.make_args(term))

    @property
    def is_power_law(self) -> bool:
        """Whether it can be spelt as a sum of logarithms."""
        factors = (factor for part in self.parts for factor in sympy.Mul.make_args(part))
        is_short = len(self.parts) <= 2 and all(f.as_base_exp()[0].is_Symbol for f in factors)
        return is_short or self.has_logs

    @property
    def wholeness(self) -> float:
        """The chance that three or more exponents come this near to small whole numbers."""
        if not self.has_logs or self.coefficients.size < 3:
            return 1.0
        exponents = np.abs(self.coefficients) / np.abs(self.coefficients).min()
        miss = np.abs(exponents - np.round(exponents).clip(max=4)).max()
        return float(min(2 * miss, 1) ** (exponents.size - 1))

    @property
    def is_series(self) -> bool:
        """Whether it holds four powers of one variable, or three functions of the same variables
        that are not all polynomials."""
        for variables in {frozenset(part.free_symbols) for part in self.parts}:
            own = [part for part in self.parts if part.free_symbols == variables]
            is_polynomial = all(part.is_polynomial() for part in own)
            if len(own) > 2 + is_polynomial and (len(variables) == 1 or not is_polynomial):
                return True
        return False

    @property
    def is_linear(self) -> bool:
        return all(part.is_Symbol for part in self.parts)

    @property
    def has_logs(self) -> bool:
        """Whether it is a sum of logarithms."""
        return all(part.func is sympy.log for part in self.parts)

    @property
    def has_pole(self) -> bool:
        """Whether it holds a logarithm or a negative power."""
        terms = sympy.Tuple(*self.terms)
        return bool(terms.has(sympy.log)) or any(p.exp.is_negative for p in terms.atoms(sympy.Pow))

    @property
    def size(self) -> int:
        return len(self.parts) + self.constants

    @property
    def rank(self) -> float:
        """Lower is better. Each term or constant has to halve the score."""
        return log(self.score + EXACT) + log(2) * (self.size + self.surcharge)

    @property
    def description_length(self) -> float:
        """Of the formula and of the rows about it, in nats. A term costs a tenth of the score."""
        return ROWS / 2 * log(self.score + EXACT) + self.length + self.size / 2 * log(ROWS)


class Proposer(Protocol):
    def propose(self, known: Sequence[Formula]) -> Iterable[Proposal]:
        """The best g of each size, and runners-up, that are no functions of the `known` laws."""

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        """The proposal, fitted to all the rows. The engine adds the verdict."""
