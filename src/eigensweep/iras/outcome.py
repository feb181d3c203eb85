"""Where an iteration ends up."""

from enum import IntEnum


class Outcome(IntEnum):
    CONVERGED = 0
    """At v1, the invariant."""
    TWO_CYCLE = 1
    OTHER_FIXED_POINT = 2
    UNDECIDED = 3
