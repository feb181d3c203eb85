"""How far an equilibrium can be trusted."""

from enum import IntEnum

# Rounding moves the vector by about 1e-16 over the relative gap, so a smaller gap is a tie.
SMALLEST_GAP = 1e-9


class Status(IntEnum):
    """How far an equilibrium can be trusted.

    Examples
    --------
    >>> from eigensweep.linalg import Status, perron_pair
    >>> Status(perron_pair([[1, 0], [0, 1]]).status).name
    'NOT_UNIQUE'
    """

    CONVERGED = 0
    NOT_UNIQUE = 1
    """Two equilibria tie, at least to rounding. Mean fitness is right; the rest is NaN."""
    NOT_CONVERGED = 2
    """Everything is NaN."""
