"""The one place where the significance level is spent."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self


@dataclass(frozen=True)
class Budget:
    """A significance level that `shares` tests divide equally: the Bonferroni correction."""

    significance: float = 0.05
    shares: int = 1

    def split(self, tests: int) -> Self:
        return replace(self, shares=self.shares * tests)

    def corrected(self, p_value: float) -> float:
        """The p-value of one test, as one of them all. It claims no more than the draws resolve."""
        return min(self.shares * max(p_value, 1 / (self.draws + 1)), 1.0)

    def admits(self, corrected: float) -> bool:
        return corrected <= self.significance

    @property
    def draws(self) -> int:
        """Enough null draws for a p-value of half the significance level."""
        return max(199, ceil(2 * self.shares / self.significance) - 1)
