"""A matrix acting on projective space, in the chart y = (1, x).

Split A into the number A₁, the row A₂, the column A₃ and the rest A₄. For a positive matrix, both
the map and the flow tend to the Perron vector, divided by its first component.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import expm

from eigensweep.arrays import Floats, as_vector
from eigensweep.errors import InputError
from eigensweep.intervals import Interval
from eigensweep.linalg.dynamics import MAX_PRODUCTS, as_times
from eigensweep.linalg.matrices import Matrix, as_dense, as_square

DENSE_ROWS = Interval(1, 10_000, "[]", "the flow is dense, so use eigen_dynamics")
STEPS = Interval(0, MAX_PRODUCTS, "[]", "take the limit from the Perron vector")


def projective_map(matrix: Matrix, x: ArrayLike, steps: int = 1) -> Floats:
    """x ↦ (A₃ + A₄x)/(A₁ + A₂x), applied `steps` times.

    Parameters
    ----------
    matrix
        Any square matrix, with one more row than x has entries.
    x
        The first point, in the chart (1, x).
    steps
        How often the map is applied.

    Returns
    -------
    numpy.ndarray
        The last point. It is infinite or NaN outside the chart.

    Examples
    --------
    >>> from eigensweep.linalg import projective_map
    >>> projective_map([[2, 0], [0, 1]], 1.0, steps=2).tolist()
    [0.25]
    """
    matrix = as_square(matrix)
    y = _lifted(matrix, x)
    for _ in range(STEPS.whole(steps, "steps")):
        y = _rescaled(matrix @ y)
    return _in_chart(y)


def riccati_flow(matrix: Matrix, x: ArrayLike, time: ArrayLike) -> Floats:
    """The solution of dx/dt = A₃ + A₄x - xA₁ - xA₂x, with one row for each of the rising times.

    It is exp(At)(1, x) in the chart, so it continues through infinity where the equation blows up.
    The exponential is dense; `eigen_dynamics` follows large non-negative matrices.

    Parameters
    ----------
    matrix
        Any square matrix, with one more row than x has entries.
    x
        The first point, in the chart (1, x).
    time
        The rising times that are stored.

    Returns
    -------
    numpy.ndarray
        x over (time, entry).

    Examples
    --------
    >>> from eigensweep.linalg import riccati_flow
    >>> riccati_flow([[0, 1], [1, 0]], 0.0, [1]).round(4).tolist()  # tanh t
    [[0.7616]]
    """
    matrix = as_square(matrix)
    DENSE_ROWS.check(matrix.shape[0], "matrix: its size")
    matrix = as_dense(matrix)
    y, rows = _lifted(matrix, x), []
    for span in np.diff(as_times(time, discrete=False), prepend=0):
        # Squaring a rescaled power reaches any time without overflow.
        halvings = math.ceil(math.log2(max(span * np.abs(matrix).sum(axis=0).max() / 8, 1)))
        power = expm(matrix * (span / 2**halvings))
        for _ in range(halvings):
            power = _rescaled(power @ power)
        y = _rescaled(power @ y)
        rows.append(_in_chart(y))
    return np.array(rows)


def _lifted(matrix: Matrix, x: ArrayLike) -> Floats:
    y = np.append(1.0, as_vector(x, "x"))
    if y.size != matrix.shape[0]:
        raise InputError(f"x: has {y.size - 1} components: give {matrix.shape[0] - 1}.")
    return y


def _rescaled(array: Floats) -> Floats:
    if not array.any():
        raise InputError("x: is sent to zero, which is no point of the space: start elsewhere.")
    return array / np.abs(array).max()


def _in_chart(y: Floats) -> Floats:
    """Points outside the chart, where the first component vanishes, are infinite or NaN."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return y[1:] / y[0]
