"""A claim, its check, and the verdict that follows."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike


class ClaimVerdict(IntEnum):
    CONFIRMED = 0
    SHARPENED = 1
    """It holds, and so does a stronger statement."""
    NOT_REPRODUCED = 2


@dataclass(frozen=True)
class Check:
    """A statement holds if its `measured` departure, a `quantity`, is within the tolerance.

    The check of a published claim may add what else is true: something `sharper` than it says,
    or something `instead` of it.
    """

    statement: str
    quantity: str
    measured: float
    tolerance: float
    sharper: Check | None = None
    instead: Check | None = None

    @property
    def holds(self) -> bool:
        return bool(self.measured <= self.tolerance)

    @property
    def verdict(self) -> ClaimVerdict:
        if not self.holds:
            return ClaimVerdict.NOT_REPRODUCED
        is_sharpened = self.sharper and self.sharper.holds
        return ClaimVerdict.SHARPENED if is_sharpened else ClaimVerdict.CONFIRMED


@dataclass(frozen=True)
class Claim:
    """`figure` names the default figure that shows it, if one does."""

    name: str
    figure: str
    examine: Callable[[np.random.Generator], Check]


def largest_error(found: ArrayLike, expected: ArrayLike) -> float:
    return float(np.abs(np.asarray(found) - np.asarray(expected)).max())
