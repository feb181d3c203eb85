"""Eigen's dynamics, Kozyrev's eq. (3), for any matrix with no negative entry off the diagonal.

dx/dt = Ax - (ΣAx)x is solved by exp(At)x₀, normalised. That is summed as a Taylor series of
non-negative terms, so a type that takes over from a share of 1e-30 does so at the right time.
"""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector, labelled
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.linalg.matrices import Matrix, as_non_negative
from eigensweep.progress import track

GROWTH_PER_STEP = 200.0  # in e-folds: long steps waste few terms, and this one cannot overflow
MAX_PRODUCTS = 10**7


def eigen_dynamics(
    matrix: Matrix, start: ArrayLike, time: ArrayLike, *, discrete: bool = False
) -> xr.Dataset:
    """Eigen's dynamics, dx/dt = Ax - (ΣAx)x, for any matrix.

    Parameters
    ----------
    matrix
        Dense, sparse or a `LinearOperator`. Entry (i, j) leads from j to i. The diagonal of an
        explicit matrix may be negative.
    start
        The frequencies at time 0, in any unit.
    time
        The rising times that are stored.
    discrete
        Count generations, x ← Ax/ΣAx.

    Returns
    -------
    xarray.Dataset
        `frequency` over (time, state), and `mean_fitness`, ΣAx.

    Examples
    --------
    >>> from eigensweep.linalg import eigen_dynamics
    >>> course = eigen_dynamics([[3, 0], [0, 1]], [1, 1], [1], discrete=True)
    >>> course.frequency.values.tolist()
    [[0.75, 0.25]]
    """
    times = as_times(time, discrete)
    frequencies, growth = zip(*trajectory(matrix, start, times, discrete=discrete), strict=True)
    return xr.Dataset(
        {
            "frequency": labelled("time state", frequencies, "frequency of the state"),
            "mean_fitness": labelled("time", growth, "mean fitness, net of mortality"),
        },
        {"time": labelled("time", times, "generation" if discrete else "time")},
    )


def trajectory(
    matrix: Matrix, start: ArrayLike, time: ArrayLike, *, discrete: bool = False, shift: float = 0.0
) -> Iterator[tuple[Floats, float]]:
    """Yield the frequencies and the mean fitness at each of the rising times, from time 0.

    `matrix` is dense, sparse or a non-negative `LinearOperator`. An operator A with a negative
    diagonal is given as A + `shift`·I. With `discrete`, x ← Ax/ΣAx once in each generation.
    """
    matrix, own_shift = as_non_negative(matrix)
    shift += own_shift
    if discrete and shift:
        raise InputError(
            "mortality: exceeds the exact copies of some type, whose frequency would turn "
            "negative in discrete time: lower it, or use continuous time."
        )
    population = as_vector(start, "start", NON_NEGATIVE)
    if population.size != matrix.shape[0] or not population.any():
        raise InputError(f"start: give {matrix.shape[0]} frequencies, not all zero.")
    population /= population.sum()
    advance = _generations if discrete else _flow
    for span in track(np.diff(as_times(time, discrete), prepend=0), "times"):
        population = advance(matrix, population, span)
        yield population, float((matrix @ population).sum() - shift)


def as_times(time: ArrayLike, discrete: bool) -> Floats:
    times = as_vector(time, "time", NON_NEGATIVE)
    if (np.diff(times) < 0).any():
        raise InputError("time: does not rise: sort it.")
    if discrete and (times % 1).any():
        raise InputError("time: counts generations in discrete time: give whole numbers.")
    return times


def _generations(matrix: Matrix, population: Floats, count: float) -> Floats:
    for generation in range(int(count)):
        _check_effort(generation)
        offspring = matrix @ population
        if not offspring.any():
            raise InputError("start: leaves no offspring: include a type that persists.")
        before, population = population, offspring / offspring.sum()
        if _at_rest(before, population, 1e-15):
            break
    return population


def _flow(matrix: Matrix, population: Floats, span: float) -> Floats:
    products = 0
    while span > 0:
        growth = (matrix @ population).sum()
        if growth == 0:
            break
        step = min(span, GROWTH_PER_STEP / growth)
        before = population
        population, terms = _exponential(matrix, population, step)
        if _at_rest(before, population, 1e-13):
            break
        span, products = span - step, products + terms
        _check_effort(products)
    return population


def _exponential(matrix: Matrix, population: Floats, step: float) -> tuple[Floats, int]:
    """exp(A·step)x, normalised, and the number of terms that it took."""
    term, total, order = population, population.copy(), 0
    while order % 4 or (term > 1e-17 * total).any():
        order += 1
        _check_effort(order)
        term = matrix @ term * (step / order)
        total += term
        if (size := total.sum()) > 1e100:
            term, total = term / size, total / size
    return total / total.sum(), order


def _at_rest(before: Floats, after: Floats, tolerance: float) -> bool:
    """In every component, as the rarest type may be the one that is about to take over."""
    return bool((np.abs(after - before) <= tolerance * before + 1e-305).all())


def _check_effort(products: int) -> None:
    if products > MAX_PRODUCTS:
        raise InputError(
            f"time: the population still moves after {MAX_PRODUCTS:,} products with the matrix: "
            "ask for earlier times, or take the limit from the Perron vector."
        )
