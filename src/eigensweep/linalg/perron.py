"""The Perron pair of any non-negative matrix, and what Perron and Frobenius say about it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, spsolve

from eigensweep.arrays import Floats, Integers, as_vector
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE, Interval
from eigensweep.linalg.irreducible import DENSE_SIZE, Iterate, irreducible_perron
from eigensweep.linalg.matrices import Matrix, as_dense, as_non_negative
from eigensweep.linalg.status import Status

TOLERANCE = Interval(1e-14, 1e-2, "[]", "it is the relative width of the bracket on the value")

Structure = Literal["primitive", "periodic", "reducible", "unknown"]


@dataclass(frozen=True)
class PerronPair:
    """What `perron_pair` finds.

    Attributes
    ----------
    value, vector
        A x = `value` x, with x = `vector` ≥ 0 summing to 1. The vector is NaN unless `status` is
        CONVERGED.
    lower, upper
        A proved bracket on the value.
    status
        How far the pair can be trusted.
    structure, period
        "primitive", "periodic" or "reducible", and the period of the dominant states. They are
        "unknown" and 0 for a large operator, whose entries cannot be seen.

    Examples
    --------
    >>> from eigensweep.linalg import perron_pair
    >>> pair = perron_pair([[0, 1], [4, 0]])
    >>> pair.structure, pair.period
    ('periodic', 2)
    """

    value: float
    vector: Floats
    lower: float
    upper: float
    status: Status
    structure: Structure
    period: int


def perron_pair(
    matrix: Matrix, *, start: ArrayLike | None = None, tolerance: float = 1e-12
) -> PerronPair:
    """The eigenvalue of largest real part, and its non-negative eigenvector.

    Parameters
    ----------
    matrix
        Dense, sparse or a `LinearOperator`. Entry (i, j) leads from j to i. The diagonal of an
        explicit matrix may be negative. A large operator has to be irreducible, or it may come back
        as NOT_CONVERGED.
    start
        A guess at the vector. It only saves time: the bracket rules out any other eigenvector.
    tolerance
        The relative width of the Collatz-Wielandt bracket on the value.

    Returns
    -------
    PerronPair
        The pair, its bracket, and the structure of the matrix.

    Examples
    --------
    >>> from eigensweep.linalg import perron_pair
    >>> pair = perron_pair([[2, 1], [1, 2]])
    >>> round(pair.value, 9), pair.vector.round(9).tolist()
    (3.0, [0.5, 0.5])
    """
    TOLERANCE.check(tolerance, "tolerance")
    matrix, shift = as_non_negative(matrix)
    size = matrix.shape[0]
    guess = np.ones(size) if start is None else as_vector(start, "start", NON_NEGATIVE)
    if guess.size != size or not guess.any():
        raise InputError(f"start: give {size} numbers, not all zero.")
    guess = np.where(guess > 0, guess, 1e-8 * guess.max())
    if isinstance(matrix, LinearOperator):
        if size > DENSE_SIZE:
            found = irreducible_perron(matrix, guess, tolerance)
            return _pair(found, found.vector, _status(found, tolerance), "unknown", 0, shift)
        return perron_pair(as_dense(matrix), start=guess, tolerance=tolerance)
    if not sparse.issparse(matrix) and matrix.all():
        found = irreducible_perron(matrix, guess, tolerance)
        return _pair(found, found.vector, _status(found, tolerance), "primitive", 1, shift)
    return _by_components(matrix, guess, tolerance, shift)


def row_sum_bounds(matrix: Matrix) -> tuple[float, float]:
    """Kozyrev's eq. (1): the least and the greatest row sum, which enclose the Perron value.

    Parameters
    ----------
    matrix
        Dense, sparse or a `LinearOperator`. Entry (i, j) leads from j to i. The diagonal of an
        explicit matrix may be negative.

    Returns
    -------
    tuple of float
        The lower and the upper bound.

    Examples
    --------
    >>> from eigensweep.linalg import row_sum_bounds
    >>> row_sum_bounds([[1, 2], [3, 4]])
    (3.0, 7.0)
    """
    matrix, shift = as_non_negative(matrix)
    sums = matrix @ np.ones(matrix.shape[0]) - shift
    return float(sums.min()), float(sums.max())


def limit_projection(matrix: Matrix) -> tuple[Floats, Floats]:
    """(x, y) with y·x = 1, such that (A/r)ᵏ tends to the projection `np.outer(x, y)`.

    For a periodic matrix it is the limit of the powers' average. With a negative diagonal it is
    the limit of exp((A - r)t).

    Parameters
    ----------
    matrix
        Dense, sparse or a `LinearOperator`. Entry (i, j) leads from j to i. The diagonal of an
        explicit matrix may be negative.

    Returns
    -------
    tuple of numpy.ndarray
        The right and the left Perron vector.

    Examples
    --------
    >>> from eigensweep.linalg import limit_projection
    >>> x, y = limit_projection([[0.9, 0.3], [0.1, 0.7]])
    >>> x.round(9).tolist(), y.round(9).tolist()
    ([0.75, 0.25], [1.0, 1.0])
    """
    matrix, _ = as_non_negative(matrix)
    right, left = perron_pair(matrix), perron_pair(matrix.T)
    if Status.NOT_CONVERGED in (right.status, left.status):
        raise InputError("matrix: its Perron vectors did not converge: rescale its entries.")
    overlap = right.vector @ left.vector
    if not overlap > 0 or right.value == 0:
        raise InputError(
            "matrix: its Perron value is zero or not simple, so the powers have no limit of rank "
            "one: treat its irreducible parts one by one."
        )
    return right.vector, left.vector / overlap


def _status(found: Iterate, tolerance: float) -> Status:
    return Status.CONVERGED if found.width <= tolerance else Status.NOT_CONVERGED


def _pair(
    found: Iterate, vector: Floats, status: Status, structure: Structure, period: int, shift: float
) -> PerronPair:
    value = math.nan if status == Status.NOT_CONVERGED else found.value - shift
    vector = vector / vector.sum() if status == Status.CONVERGED else np.full(vector.size, np.nan)
    lower, upper = min(found.lower, found.value) - shift, max(found.upper, found.value) - shift
    return PerronPair(value, vector, float(lower), float(upper), status, structure, period)


def _by_components(matrix: Matrix, guess: Floats, tolerance: float, shift: float) -> PerronPair:
    """The vector lives on the last of the dominant components, and on all that it feeds."""
    flows = sparse.csr_array(matrix.T)
    count, label = csgraph.connected_components(flows, connection="strong")
    solved, values = _solve_components(matrix, label, guess, tolerance)
    dominant = values >= values.max() * (1 - 4 * tolerance)
    last = np.flatnonzero(dominant & ~_feeds_another(flows, label, dominant))
    states = np.flatnonzero(label == last[0])
    found = solved.get(last[0]) or Iterate.of(values[last[:1], None], np.ones(1))
    status = max(_status(each, tolerance) for each in (found, *solved.values()))
    if status == Status.CONVERGED and last.size > 1:
        status = Status.NOT_UNIQUE
    vector = np.zeros(label.size)
    vector[states] = found.vector
    fed = np.setdiff1d(csgraph.breadth_first_order(flows, states[0])[0], states)
    if fed.size and status == Status.CONVERGED:
        rows = sparse.csr_array(flows.T)[fed]
        vector[fed] = _downstream(rows[:, fed], rows @ vector, found.value)
    period = _period(flows[states][:, states])
    structure: Structure = "reducible" if count > 1 else "periodic" if period > 1 else "primitive"
    return _pair(found, vector, status, structure, period, shift)


def _solve_components(
    matrix: Matrix, label: Integers, guess: Floats, tolerance: float
) -> tuple[dict[int, Iterate], Floats]:
    """The components of several states that might dominate, and a Perron value for each."""
    values, ceiling = np.zeros((2, label.max() + 1))
    np.maximum.at(values, label, matrix.diagonal())
    np.maximum.at(ceiling, label, matrix.sum(axis=0))
    sizes = np.bincount(label)
    members, ends = np.argsort(label, kind="stable"), np.cumsum(sizes)
    solved, best = {}, values.max()
    for component in sorted(np.flatnonzero(sizes > 1).tolist(), key=lambda each: -ceiling[each]):
        if ceiling[component] < best * (1 - 4 * tolerance):
            break
        states = members[ends[component] - sizes[component] : ends[component]]
        block = matrix if sizes.size == 1 else matrix[states][:, states]
        solved[component] = irreducible_perron(block, guess[states], tolerance)
        values[component] = solved[component].value
        best = max(best, values[component])
    return solved, values


def _feeds_another(flows: Matrix, label: Integers, dominant: np.ndarray) -> np.ndarray:
    """For each component, whether a path leads from it into a dominant one other than itself."""
    feeds = np.zeros(dominant.size, dtype=bool)
    if dominant.sum() > 1:
        steps = csgraph.dijkstra(
            flows.T, indices=np.flatnonzero(dominant[label]), unweighted=True, min_only=True
        )
        source, target = flows.nonzero()
        feeds[label[source[(label[source] != label[target]) & np.isfinite(steps[target])]]] = True
    return feeds


def _downstream(block: Matrix, inflow: Floats, value: float) -> Floats:
    """Solve (r - B)x = inflow: by sums of positive terms if they settle, or else directly."""
    loss = value - block.diagonal()
    between = block - sparse.diags_array(block.diagonal())
    term = total = inflow / loss
    for _ in range(300):
        term = between @ term / loss
        total = total + term
        if (term <= 1e-17 * total).all():
            return total
    return np.abs(spsolve(sparse.csc_array(sparse.diags_array(loss) - between), inflow))


def _period(flows: Matrix) -> int:
    """The greatest common divisor of the cycles' lengths, in an irreducible matrix."""
    if flows.nnz == 0 or flows.diagonal().any():
        return 1
    depth = csgraph.dijkstra(flows, indices=0, unweighted=True).astype(np.int64)
    source, target = flows.nonzero()
    return int(np.gcd.reduce(depth[source] + 1 - depth[target]))
