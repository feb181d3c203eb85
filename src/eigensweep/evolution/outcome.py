"""How a path sum or an equilibrium came out."""

from enum import IntEnum

from eigensweep.errors import InputError


class Outcome(IntEnum):
    """The first three are those of `quasispecies.Status`."""

    CONVERGED = 0
    NOT_UNIQUE = 1
    """Two equilibria tie. The eigenvalue is right; the rest is NaN."""
    NOT_CONVERGED = 2
    """The solver gave up. Everything is NaN."""
    DIVERGES = 3
    """α is at or below α_c. Sums and eigenvalues are inf; the rest is NaN."""
    OVERFLOWS = 4
    """The sum is finite, but above the largest double. Everything is NaN."""


class PathSumError(InputError):
    """A sum over paths that has no value as a double."""

    outcome = Outcome.NOT_CONVERGED


class DivergenceError(PathSumError):
    outcome = Outcome.DIVERGES


class PathOverflowError(PathSumError):
    outcome = Outcome.OVERFLOWS
