"""What the engine asks of a source of formulas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula, combine
from eigensweep.discovery.relation import Relation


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

    @property
    def formula(self) -> Formula:
        return combine(self.coefficients, self.terms)


class Proposer(Protocol):
    def propose(self, known: Sequence[Formula]) -> Iterable[Proposal]:
        """The best g of each size, and runners-up, that are no functions of the `known` laws."""

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        """The proposal, fitted to all the rows."""
