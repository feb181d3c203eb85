"""How a path sum or an equilibrium came out."""

from enum import IntEnum

from eigensweep.errors import InputError


class PathOutcome(IntEnum):
    """How a path sum or an equilibrium came out. The first three are those of `linalg.Status`.

    Examples
    --------
    >>> from eigensweep.evolution import MutationGraph, PathOutcome, point_mutation
    >>> scan = MutationGraph.explore("AAA", [point_mutation("AC")]).scan(alpha=[1, 2])
    >>> [PathOutcome(code).name for code in scan.path_outcome.values]
    ['DIVERGES', 'CONVERGED']
    """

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

    outcome = PathOutcome.NOT_CONVERGED


class DivergenceError(PathSumError):
    """A sum over paths was asked for at or below the critical α.

    Examples
    --------
    >>> from eigensweep.evolution import MutationGraph, point_mutation
    >>> MutationGraph.explore("AAA", [point_mutation("AC")]).path_sums(alpha=1)
    Traceback (most recent call last):
    eigensweep.evolution.outcome.DivergenceError: alpha: ...
    """

    outcome = PathOutcome.DIVERGES


class PathOverflowError(PathSumError):
    outcome = PathOutcome.OVERFLOWS
