"""Step 1 of IRAS on samples: the weight ζ of eq. (8), a ratio of two projected densities."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from eigensweep.arrays import Floats, as_vector
from eigensweep.jit import kernel

MAX_KNOTS = 64
LOOKUP_CELLS = 4096


def density_ratio(data: ArrayLike, surrogates: ArrayLike) -> Floats:
    """ζ at each surrogate, given the values of g on the data and on the surrogates.

    Both densities are binned linearly on knots at the data's quantiles, so ζ is continuous in θ
    and suits any shape of distribution. A surrogate beyond the data gets no weight
    (Proposition 1). The weights' mean is the share of the data that lie within the surrogates'
    range: at 1 the projections match as in eq. (6), and at 0 nothing overlaps.
    """
    return overwrite_with_ratio(as_vector(data, "data"), as_vector(surrogates, "surrogates"))


def overwrite_with_ratio(data: Floats, surrogates: Floats) -> Floats:
    """`density_ratio` without checks, into the surrogates' own array."""
    covered = data[(data >= surrogates.min()) & (data <= surrogates.max())]
    scale = surrogates.size / data.size
    if covered.size == 0:
        return np.zeros_like(surrogates)
    if covered.min() == covered.max():
        matches = surrogates == covered[0]
        return matches * (scale * covered.size / max(matches.sum(), 1))
    knots = _knots(covered, min(covered.size, surrogates.size))
    data_mass, surrogate_mass = _bin_in_place(covered, knots), _bin_in_place(surrogates, knots)
    ratio = np.divide(data_mass, surrogate_mass, np.zeros(knots.size), where=surrogate_mass > 0)
    heights = scale * ratio
    _interpolate_in_place(surrogates, heights, np.diff(heights, append=heights[-1]))
    return surrogates


def _knots(values: Floats, samples: int) -> Floats:
    """Quantiles that are evenly spaced for a Gaussian, and one knot beyond each end."""
    count = int(np.clip(2 * samples ** (1 / 3), 2, MAX_KNOTS))
    reach = -ndtri(0.5 / values.size)
    levels = ndtr(np.linspace(-reach, reach, count))
    levels[0], levels[-1] = 0, 1
    inner = np.unique(np.quantile(values, levels))
    # ζ falls to zero over a short margin. A step there would make the iteration jitter.
    margin = np.diff(inner).min() / 4
    below, above = np.nextafter([inner[0] - margin, inner[-1] + margin], [-np.inf, np.inf])
    return np.concatenate([[below], inner, [above]])


@kernel()
def _bin_in_place(values: Floats, knots: Floats) -> Floats:
    """The mass at each knot. Each value becomes its position, counted in knots."""
    last = knots.size - 1
    low, high = knots[0], knots[last]
    per_cell = (LOOKUP_CELLS - 1) / (high - low)
    # The interval in which each of many even cells begins, which spares a search per value.
    first_interval = np.zeros(LOOKUP_CELLS + 1, np.uint8)
    for knot in range(1, last):
        first_interval[int((knots[knot] - low) * per_cell) + 1 :] = knot
    # Loops, as arithmetic on slices takes seconds to compile.
    per_interval, counts, moments = np.zeros(last + 1), np.zeros(last + 1), np.zeros(last + 1)
    for knot in range(last):
        per_interval[knot] = 1 / (knots[knot + 1] - knots[knot])
    one = np.uint64(1)
    for index in range(values.size):
        value = min(max(values[index], low), high)
        interval = np.uint64(first_interval[np.uint64((value - low) * per_cell)])
        while value > knots[interval + one]:
            interval += one
        share = (value - knots[interval]) * per_interval[interval]
        counts[interval] += 1.0
        moments[interval] += share
        values[index] = np.int64(interval) + share
    mass = np.zeros(knots.size)
    for knot in range(1, last):
        mass[knot] = counts[knot] - moments[knot] + moments[knot - 1]
    return mass


@kernel()
def _interpolate_in_place(positions: Floats, heights: Floats, slopes: Floats) -> None:
    for index in range(positions.size):
        knot = np.uint32(positions[index])
        positions[index] = max(heights[knot] + slopes[knot] * (positions[index] - knot), 0.0)
