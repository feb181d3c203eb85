"""What the user chose for a search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from eigensweep.discovery.evidence.budget import Budget
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import Formula


@dataclass(frozen=True)
class Options:
    terms: Sequence[Formula] = ()
    surrogates: Surrogates = field(default_factory=Surrogates)
    budget: Budget = field(default_factory=Budget)
    seed: int = 0
    templates: Sequence[Formula] = ()
    """The user's terms that hold constants to be fitted."""

    def shared(self, searches: int) -> Self:
        """For one of several searches that share the significance level."""
        return replace(self, budget=self.budget.split(searches))
