"""A claim, its evidence, and the verdict that follows from them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike


class Verdict(IntEnum):
    CONFIRMED = 0
    SHARPENED = 1
    """It holds, and so does a stronger statement."""
    NOT_REPRODUCED = 2


@dataclass(frozen=True)
class Check:
    """A statement holds if its `measured` departure, a `quantity`, is within the tolerance."""

    statement: str
    quantity: str
    measured: float
    tolerance: float

    @property
    def holds(self) -> bool:
        return bool(self.measured <= self.tolerance)


@dataclass(frozen=True)
class Evidence:
    """The published claim, and perhaps what else is true: more than it says, or in its place."""

    claim: Check
    sharper: Check | None = None
    instead: Check | None = None

    @property
    def verdict(self) -> Verdict:
        if not self.claim.holds:
            return Verdict.NOT_REPRODUCED
        return Verdict.SHARPENED if self.sharper and self.sharper.holds else Verdict.CONFIRMED


@dataclass(frozen=True)
class Claim:
    """`figure` names the default figure that shows it, if one does."""

    name: str
    figure: str
    examine: Callable[[np.random.Generator], Evidence]


def largest_error(found: ArrayLike, expected: ArrayLike) -> float:
    return float(np.abs(np.asarray(found) - np.asarray(expected)).max())
