"""How far an equilibrium can be trusted."""

from enum import IntEnum


class Status(IntEnum):
    CONVERGED = 0
    NOT_UNIQUE = 1
    """Two equilibria tie, at least to rounding. Mean fitness is right; the rest is NaN."""
    NOT_CONVERGED = 2
    """Everything is NaN."""
