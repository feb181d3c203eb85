"""IRAS in the model (10) as a map of one number, t = |tan(angle to v¹)|, for many cells at once.

Any start spans a plane with v¹ that the iteration never leaves, whatever the dimension.
Throughout, a = σ² and b = σ̄². A cell is a pair (a, b) with a start, and no cell's arithmetic
depends on the other cells.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats
from eigensweep.jit import kernel

# The codes of Outcome; see `kernel` for why they are not imported.
CONVERGED, TWO_CYCLE = range(2)

ORTHOGONAL = 1e17  # from here on the angle is π/2 in double precision
PROBE = 1e-40
LANES = 2048


class Attractors(NamedTuple):
    """For each pair, the fixed point of t that its orbits end at.

    Within `radius` of it, a step scales d + cubic × d³ by `rate`, where d is the distance. Starts
    outside `first` to `last` cannot get there within the allowed steps.
    """

    point: Floats
    rate: Floats
    cubic: Floats
    radius: Floats
    first: Floats
    last: Floats


class Ends(NamedTuple):
    """Arrays over (pair, start)."""

    outcome: NDArray[np.int8]
    iterations: NDArray[np.int32]
    reached: NDArray[np.bool_]
    angle: Floats
    nearest_angle: Floats


@kernel(inline="always")
def _paper_step(a: float, b: float, t: float) -> float:
    """The dominant eigenvector of Σ⁻¹Σ̃, with its sign, by the formula that does not cancel.

    Eq. (26) as printed is 0/0 at v¹. The matrix is scaled by σ²(1 + t²)².
    """
    square, gap = t * t, b - a
    coupling = t * ((1.0 - b) * square - gap)
    # Half the difference of the diagonal entries, expanded so as to keep its digits at t = 0.
    half = 0.5 * (a * (1.0 - b) + square * ((1.0 - a) * (1.0 + a + b) + square * gap))
    wide = math.sqrt(half * half + a * coupling * coupling) + abs(half)
    return (a * coupling if half >= 0 else wide) / (wide if half >= 0 else coupling)


@kernel()
def measure_multipliers(noise: Floats, surrogate: Floats) -> Floats:
    """The factor by which one step scales a tiny angle, or NaN where the step leaves v¹."""
    factors = np.empty((noise.size, surrogate.size))
    for i, a in enumerate(noise):
        for j, b in enumerate(surrogate):
            after = _paper_step(a, b, PROBE * a)
            factors[i, j] = after / (PROBE * a) if abs(after) < 1e-15 else np.nan
    return factors


@kernel()
def approach(
    noise: Floats, surrogate: Floats, starts: Floats, goals: Attractors, limit: int, ends: Ends
) -> None:
    """Step each cell until it is within the radius. `ends` gets the steps, and t as the angle.

    Cells advance in lanes, which the compiler vectorises. Those that have arrived idle until it
    pays to close the gaps and take new cells.
    """
    t, steps = ends.angle.ravel(), ends.iterations.ravel()
    lanes, cells = np.empty((6, LANES + starts.size)), np.empty(LANES + starts.size, np.uint32)
    a, b, low, high, now, taken = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4], lanes[5]
    pair = count = 0
    while count or pair < noise.size:
        while count < LANES and pair < noise.size:
            point, radius = goals.point[pair], goals.radius[pair]
            first, last = goals.first[pair], goals.last[pair]
            shared = noise[pair], surrogate[pair], point - radius, point + radius
            for k in range(starts.size):
                new = np.uint64(count + k)
                a[new], b[new], low[new], high[new] = shared
                cells[new], now[new] = pair * starts.size + k, starts[k]
                taken[new] = 0.0 if (first <= starts[k]) & (starts[k] <= last) else limit
            pair, count = pair + 1, count + starts.size
        moved = count
        while 2 * moved > count:
            moved = 0
            for lane in range(count):
                moves = _moves(now[lane], low[lane], high[lane], taken[lane], limit)
                after = abs(_paper_step(a[lane], b[lane], now[lane]))
                now[lane] = after if moves else now[lane]
                taken[lane] += 1.0 if moves else 0.0
                moved += moves
        kept = np.uint64(0)
        for lane in range(count):
            cell, at, done = cells[lane], now[lane], taken[lane]
            t[cell], steps[cell] = at, done
            a[kept], b[kept], low[kept], high[kept] = a[lane], b[lane], low[lane], high[lane]
            cells[kept], now[kept], taken[kept] = cell, at, done
            kept += np.uint64(_moves(at, low[lane], high[lane], done, limit))
        count = np.int64(kept).item()


@kernel(inline="always")
def _moves(t: float, low: float, high: float, taken: float, limit: int) -> bool:
    return ((t < low) | (t > high)) & (t > 0) & (taken < limit)


@kernel()
def finish(goals: Attractors, tolerances: Floats, limit: int, ends: Ends) -> None:
    """Count the steps from where `approach` stopped to the tolerance, and fill in `ends`.

    The map is linear there, so strides of 2ᵏ steps find the count as a binary search would.
    """
    size = ends.angle.shape[1]
    distance, steps, powers = np.empty(size), np.empty(size), np.empty(32)
    for pair, tolerance in enumerate(tolerances):
        point, radius, cubic = goals.point[pair], goals.radius[pair], goals.cubic[pair]
        t, taken = ends.angle[pair], ends.iterations[pair]
        for k in range(size):
            close = (point - radius <= t[k]) & (t[k] <= point + radius) | (t[k] == 0)
            distance[k] = _straightened(abs(t[k] - point), cubic) if close & (t[k] > 0) else 0.0
            steps[k] = taken[k] if close else limit + 1
        goal, farthest = _straightened(tolerance, cubic), _straightened(radius, cubic)
        powers[0], strides = goals.rate[pair], 0
        while farthest * powers[strides] > goal and 2**strides <= limit:
            powers[strides + 1] = powers[strides] ** 2
            strides += 1
        for stride in range(strides - 1, -1, -1):
            power, length = powers[stride], float(1 << stride)
            for k in range(size):
                short = distance[k] * power > goal
                distance[k] *= power if short else 1.0
                steps[k] += length if short else 0.0
        cycle, rate = math.atan(point), powers[0]
        for k in range(size):
            short = distance[k] > goal
            left = _straightened(distance[k] * (rate if short else 1.0), -cubic)
            reached = steps[k] + short <= limit
            # Where the data's variance along θ is σ̄², a step lands on v¹ even if that repels.
            cycles = (point > 0) & (t[k] > 0)
            ends.outcome[pair, k] = TWO_CYCLE if cycles else CONVERGED
            ends.reached[pair, k], taken[k] = reached, min(steps[k] + short, limit)
            t[k] = ends.nearest_angle[pair, k] = cycle if cycles else left * reached


@kernel(inline="always")
def _straightened(distance: float, cubic: float) -> float:
    """The coordinate in which the map is linear (the Koenigs function), to third order."""
    return distance * (1 + cubic * distance**2)
