"""Step 1 of IRAS on samples: the weight ζ of eq. (8), a ratio of two projected densities."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from eigensweep.arrays import Floats, as_vector
from eigensweep.jit import kernel

MAX_KNOTS = 64
LOOKUP_CELLS = 4096
BLOCK = 512
COPIES = 4  # of the sums, so that neighbouring values in one interval do not wait for each other


def density_ratio(data: ArrayLike, surrogates: ArrayLike) -> Floats:
    """ζ at each surrogate, given the values of g on the data and on the surrogates.

    Both densities are binned linearly on knots at the data's quantiles, so ζ is continuous in θ
    and suits any shape of distribution. A surrogate beyond the data gets no weight
    (Proposition 1). The weights' mean is the share of the data that lie within the surrogates'
    range: at 1 the projections match as in eq. (6), and at 0 nothing overlaps.

    Parameters
    ----------
    data, surrogates
        The values of g, as flat lists.

    Returns
    -------
    ndarray
        One weight for each surrogate.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.density_ratio([0, 0], [0, 0, 0.3, 2]).tolist()
    [2.0, 2.0, 0.0, 0.0]
    """
    return overwrite_with_ratio(as_vector(data, "data"), as_vector(surrogates, "surrogates"))


def overwrite_with_ratio(data: Floats, surrogates: Floats) -> Floats:
    """`density_ratio` without checks, into the surrogates' own array. The data get sorted."""
    data.sort()
    covered = _within_range(data, surrogates)
    scale = surrogates.size / data.size
    if covered.size == 0:
        return np.zeros_like(surrogates)
    if covered[0] == covered[-1]:
        matches = surrogates == covered[0]
        return matches * (scale * covered.size / max(matches.sum(), 1))
    _weigh_in_place(covered, surrogates, _ranks(covered.size, surrogates.size), scale)
    return surrogates


@lru_cache(maxsize=4096)
def _ranks(values: int, surrogates: int) -> Floats:
    """Where the knots lie among the sorted values: evenly spaced, if those are Gaussian."""
    count = min(int(2 * min(values, surrogates) ** (1 / 3)), MAX_KNOTS)
    reach = -ndtri(0.5 / values)
    levels = ndtr(np.linspace(-reach, reach, count))
    levels[0], levels[-1] = 0, 1
    return levels * (values - 1)


# The kernels use loops, as arithmetic on arrays takes seconds to compile.
@kernel()
def _within_range(data: Floats, surrogates: Floats) -> Floats:
    """The sorted data from the least surrogate to the greatest."""
    low, high, first, last = np.inf, -np.inf, 0, data.size
    for start in range(0, surrogates.size, BLOCK):
        for value in surrogates[start : start + BLOCK]:
            low, high = min(low, value), max(high, value)
        if low <= data[0] and data[-1] <= high:  # which many surrogates do long before their end
            break
    while first < last and data[first] < low:
        first += 1
    while first < last and data[last - 1] > high:
        last -= 1
    return data[first:last]


@kernel()
def _weigh_in_place(data: Floats, surrogates: Floats, ranks: Floats, scale: float) -> None:
    knots = _knots(data, ranks)
    intervals = np.empty(max(data.size, surrogates.size), np.uint8)
    heights, slopes = _bin(data, knots, intervals), np.empty(knots.size)
    for knot, mass in enumerate(_bin(surrogates, knots, intervals)):
        heights[knot] = scale * heights[knot] / mass if mass > 0 else 0.0
    for knot in range(knots.size - 1):
        slopes[knot] = (heights[knot + 1] - heights[knot]) / (knots[knot + 1] - knots[knot])
    for index in range(surrogates.size):
        knot, value = intervals[index], surrogates[index]
        weight = heights[knot] + slopes[knot] * (value - knots[knot])
        surrogates[index] = max(weight, 0.0) if value < knots[-1] else 0.0


@kernel(inline="always")
def _knots(values: Floats, ranks: Floats) -> Floats:
    """The distinct quantiles of sorted values, and one knot beyond each end."""
    knots, last, narrowest = np.empty(ranks.size + 2), 1, np.inf
    knots[1] = values[0]
    for rank in ranks:
        below, above = values[int(rank)], values[min(int(rank) + 1, values.size - 1)]
        quantile = below + (above - below) * (rank - int(rank))
        if quantile > knots[last]:
            narrowest = min(narrowest, quantile - knots[last])
            last += 1
            knots[last] = quantile
    # ζ falls to zero over a short margin. A step there would make the iteration jitter.
    knots[0] = np.nextafter(knots[1] - narrowest / 4, -np.inf)
    knots[last + 1] = np.nextafter(knots[last] + narrowest / 4, np.inf)
    return knots[: last + 2]


@kernel()
def _bin(values: Floats, knots: Floats, intervals: NDArray[np.uint8]) -> Floats:
    """The mass at each inner knot. Values are clipped to the knots, and their intervals noted."""
    last = knots.size - 1
    low, high = knots[0], knots[last]
    per_cell = (LOOKUP_CELLS - 1) / (high - low)
    # The interval in which each of many even cells begins, which spares a search per value.
    first_interval = np.zeros(LOOKUP_CELLS + 1, np.uint8)
    for knot in range(1, last):
        begin, end = int((knots[knot] - low) * per_cell), int((knots[knot + 1] - low) * per_cell)
        first_interval[begin + 1 : end + 1] = knot
    sums, cells = np.zeros((COPIES, last, 2)), np.empty(BLOCK, np.uint32)
    for first in range(0, values.size, BLOCK):
        block, noted = values[first : first + BLOCK], intervals[first : first + BLOCK]
        for index in range(block.size):
            block[index] = min(max(block[index], low), high)
            cells[index] = np.uint32((block[index] - low) * per_cell)
        for index in range(block.size):
            value, interval = block[index], np.uint64(first_interval[cells[index]])
            while value > knots[interval + np.uint64(1)]:
                interval += np.uint64(1)
            copy = np.uint64(index & (COPIES - 1))
            sums[copy, interval, 0] += 1.0
            sums[copy, interval, 1] += value - knots[interval]
            noted[index] = interval
    mass = np.zeros(knots.size)
    for own in sums:
        for knot in range(last):
            upper = own[knot, 1] / (knots[knot + 1] - knots[knot])
            mass[knot] += own[knot, 0] - upper
            mass[knot + 1] += upper
    mass[0] = mass[last] = 0.0
    return mass
