"""Where an iteration ends up."""

from enum import IntEnum


class Outcome(IntEnum):
    """Where an iteration ends up: the codes in the variable `outcome`.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.Outcome(1).name
    'TWO_CYCLE'
    """

    CONVERGED = 0
    """At v1, the invariant."""
    TWO_CYCLE = 1
    """Flipping between two directions."""
    OTHER_FIXED_POINT = 2
    """At rest elsewhere."""
    UNDECIDED = 3
    """Still moving, in a degenerate case that analysis does not cover."""
