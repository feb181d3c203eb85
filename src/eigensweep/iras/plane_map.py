"""IRAS in the model (10) as a map of one number, t = tan(angle to v¹), for many cells at once.

Any start spans a plane with v¹ that the iteration never leaves, whatever the dimension.
Throughout, a = σ² and b = σ̄². Cells advance in lanes, which the compiler vectorises, and a lane
takes the next cell when its own has settled. No cell's arithmetic depends on its lane.
"""

import math

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats
from eigensweep.jit import kernel

# The codes of Outcome; see `kernel` for why they are not imported.
CONVERGED, TWO_CYCLE, OTHER_FIXED_POINT, UNDECIDED = range(4)

LANES = 128
ROUND = 8
ORTHOGONAL = 1e17  # from here on the angle is π/2 in double precision
CYCLE_TOLERANCE = 1e-10
PROBE = 1e-40


@kernel(inline="always")
def _paper_step(a: Floats, b: Floats, now: Floats, after: Floats, scratch: Floats) -> None:
    """The dominant eigenvector of Σ⁻¹Σ̃, by the formula that does not cancel.

    Eq. (26) as printed is 0/0 at v¹. The matrix is scaled by σ²(1 + t²)². Two short loops run
    faster than one, whose long chain of dependent operations would stall the processor.
    """
    half, coupling = scratch[0], scratch[1]
    for lane in range(now.size):
        t, noise, surrogate = now[lane], a[lane], b[lane]
        square, gap = t * t, surrogate - noise
        coupling[lane] = t * ((1.0 - surrogate) * square - gap)
        # Half the difference of the diagonal entries, expanded so as to keep its digits at t = 0.
        middle = (1.0 - noise) * (1.0 + noise + surrogate)
        half[lane] = 0.5 * (noise * (1.0 - surrogate) + square * (middle + square * gap))
        after[lane] = math.sqrt(half[lane] ** 2 + noise * coupling[lane] ** 2)
    for lane in range(now.size):
        t, wide, near_v1 = now[lane], after[lane] + abs(half[lane]), half[lane] >= 0
        new = (a[lane] * coupling[lane] if near_v1 else wide) / (
            wide if near_v1 else coupling[lane]
        )
        # NaN is a tie between eigenvalues, in which θ is an eigenvector already.
        new = new if new == new else t
        new = new if abs(new) < ORTHOGONAL else ORTHOGONAL
        after[lane] = new if abs(t) < ORTHOGONAL else (0.0 if b[lane] > a[lane] else ORTHOGONAL)


@kernel(inline="always")
def _power_step(a: Floats, now: Floats, after: Floats) -> None:
    for lane in range(now.size):
        after[lane] = a[lane] * now[lane] if abs(now[lane]) < ORTHOGONAL else now[lane]


@kernel(inline="always")
def _verdict(t0: float, t1: float, tolerance: float) -> int:
    """What t0 is, given the next iterate."""
    size = abs(t0)
    converged = (size <= tolerance) & (abs(t1) <= size)
    # The map is odd, so t1 = -t0 closes a cycle. The test is relative to the size cubed, lest
    # slow convergence with multiplier -1 pass for one. Lopsided orbits repeat almost as well, but
    # they drift. The only true one runs between the axes.
    mirrored = (abs(t1 + t0) <= CYCLE_TOLERANCE * size * min(1.0, size * size)) & (size > 1e-5)
    moving = TWO_CYCLE if mirrored | (t0 == 0) else UNDECIDED
    return CONVERGED if converged else (OTHER_FIXED_POINT if t1 == t0 else moving)


@kernel(inline="always")
def _angle(t: float) -> float:
    return abs(t) if abs(t) < 1e-8 else math.atan(abs(t))


@kernel()
def measure_multipliers(noise: Floats, surrogate: Floats) -> Floats:
    """The factor by which one step scales a tiny angle, or NaN where the step leaves v¹."""
    factors = np.empty((noise.size, surrogate.size))
    a, probe, scratch = (
        np.empty(surrogate.size),
        np.empty(surrogate.size),
        np.empty((2, surrogate.size)),
    )
    for i in range(noise.size):
        after = factors[i]
        for j in range(surrogate.size):
            a[j], probe[j] = noise[i], PROBE * noise[i]
        _paper_step(a, surrogate, probe, after, scratch)
        for j in range(surrogate.size):
            after[j] = after[j] / probe[j] if abs(after[j]) < 1e-15 else np.nan
    return factors


@kernel()
def settle(
    noise: Floats,
    surrogate: Floats,
    starts: Floats,
    first: int,
    power: bool,
    max_iterations: int,
    tolerance: float,
    outcome: NDArray[np.int8],
    iterations: NDArray[np.int32],
    angle: Floats,
    nearest: Floats,
) -> None:
    """Fill the outputs for the cells from `first` on of the flattened grid of the three axes."""
    a, b = np.full(LANES, 0.5), np.full(LANES, 0.5)
    # Row k holds iterate `done + k` of each lane. One row more lets the last be judged.
    path = np.zeros((ROUND + 1, LANES))
    scratch = np.empty((2, LANES))
    cell = np.full(LANES, -1)
    done = np.zeros(LANES, np.int64)
    ready = np.ones(LANES, np.int64)
    pair, k = divmod(first, starts.size)
    i, j = divmod(pair, surrogate.size)
    taken = busy = 0
    while True:
        for lane in range(LANES):
            if not ready[lane]:
                continue
            index = cell[lane]
            if index >= 0:
                last = min(ROUND - 1, max_iterations + ROUND - done[lane])
                for row in range(last + 1):
                    t0, t1 = path[row, lane], path[row + 1, lane]
                    verdict = _verdict(t0, t1, tolerance)
                    if verdict != UNDECIDED:
                        break
                outcome[index] = verdict
                iterations[index] = done[lane] - ROUND + row
                if verdict == TWO_CYCLE:
                    angle[index] = _angle(max(abs(t0), abs(t1)))
                    nearest[index] = _angle(min(abs(t0), abs(t1)))
                else:
                    angle[index] = nearest[index] = _angle(t0)
                busy -= 1
            cell[lane], done[lane], path[ROUND, lane] = -1, 0, 0.0
            if taken < outcome.size:
                cell[lane], a[lane], b[lane] = taken, noise[i], surrogate[j]
                path[ROUND, lane] = starts[k] if abs(starts[k]) < ORTHOGONAL else ORTHOGONAL
                taken += 1
                busy += 1
                k += 1
                if k == starts.size:
                    k, j = 0, j + 1
                    if j == surrogate.size:
                        j, i = 0, i + 1
        if busy == 0:
            return
        for lane in range(LANES):
            path[0, lane] = path[ROUND, lane]
        for row in range(ROUND):
            if power:
                _power_step(a, path[row], path[row + 1])
            else:
                _paper_step(a, b, path[row], path[row + 1], scratch)
        # A cycle may show at one of its two points only, so the last two rows are judged.
        w, x, y = path[ROUND - 2], path[ROUND - 1], path[ROUND]
        for lane in range(LANES):
            done[lane] += ROUND
            ready[lane] = (
                (_verdict(w[lane], x[lane], tolerance) != UNDECIDED)
                | (_verdict(x[lane], y[lane], tolerance) != UNDECIDED)
                | (done[lane] > max_iterations)
            )
