"""The Perron vectors of many small matrices at once, by Noda's iteration.

A site's matrix is A = M diag(w), with its fittest letter at w = 1. The iteration works on the
M-matrix B = I - A, whose diagonal is a sum of small terms and no difference from 1, so equally fit
letters keep their digits at any mutation rate. Each round factorises B - σI, takes a few steps of
inverse iteration, and raises σ to the Collatz-Wielandt bound. That bound never passes B's least
eigenvalue, so every term stays positive and no other branch can attract.

Sites run along the last axis of every array, where the compiler fills its vector lanes with them.
"""

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import kernel
from eigensweep.linalg.status import Status

MARGIN = 1e-13  # σ stays this far below the bound, relative to a site's rate of mutation
TIE = 1e-4  # MARGIN over the smallest gap that rounding leaves meaningful
STEADY = 1e-13  # the relative change of every frequency in the last step
NEGLIGIBLE = 1e-290
MAX_ROUNDS = 60
ROWS = 8  # are eliminated together, while a column stays in the cache


def perron_vectors(
    copying: Floats, group: Integers, weights: Floats, out: Floats
) -> NDArray[np.int8]:
    """Set `out[:, s]` to the equilibrium of site s, and return each site's `Status`.

    Site s has the matrix `copying[group[s]]` diag(`weights[:, s]`).
    """
    size, count = weights.shape
    leaving = (copying * (1 - np.eye(size))).sum(axis=1)
    out[:], shift = 1 / size, np.zeros(count)
    status, sites = np.full(count, Status.NOT_CONVERGED, np.int8), np.arange(count)
    for _ in range(MAX_ROUNDS):
        sites = _round(copying, leaving, group, weights, sites, shift, out, status)
        if not sites.size:
            break
    return status


@kernel()
def _round(
    copying: Floats,
    leaving: Floats,
    group: Integers,
    weights: Floats,
    sites: Integers,
    bound: Floats,
    vectors: Floats,
    status: NDArray[np.int8],
) -> Integers:
    """Improve the `bound` and `vectors` of these sites, and return those that need more."""
    size = len(weights)
    lanes, steps = min(128 if size < 32 else 64, -(-sites.size // 8) * 8), max(4 + size // 12, 7)
    # The spare column keeps the rows from competing for the same lines of the cache.
    work = _aligned((size + 7) * (size + 1) * lanes).reshape(size + 7, size + 1, lanes)
    lu, x, y, weight = work[:size], work[-1, :size], work[-2, :size], work[-3, :size]
    margin, total, spare, apart = work[-4, 0], work[-4, 1], work[-5, 0], work[-5, 1]
    least, most, diagonal = work[-6, 0], work[-6, 1], work[-7, :size]
    groups, left, remaining = np.empty(lanes, np.int64), np.empty_like(sites), 0
    for first in range(0, sites.size, lanes):
        for s in range(lanes):
            site = sites[min(first + s, sites.size - 1)]
            groups[s], fastest = group[site], 1e-140
            for i in range(size):
                x[i, s], weight[i, s] = vectors[i, site], weights[i, site]
                outflow = leaving[groups[s], i] * weight[i, s]
                diagonal[i, s], fastest = (
                    1 - weight[i, s] + outflow - bound[site],
                    max(fastest, outflow),
                )
            margin[s] = MARGIN * fastest
        _fill(copying, groups, weight, diagonal, margin, lu)
        _factorise(lu, margin)
        for _ in range(steps):
            _inverse_step(lu, x, y, total)
            x, y = y, x
        _ratios(y, x, least, most)
        _disturb(lu, x, y, spare, apart)
        for s in range(min(lanes, sites.size - first)):
            site, closeness = sites[first + s], total[s] * margin[s]
            bound[site] += least[s] / total[s] - margin[s]
            for i in range(size):
                vectors[i, site] = x[i, s] if x[i, s] > NEGLIGIBLE else 0.0
            if closeness > 0.25 or (most[s] - least[s] < STEADY and apart[s] < 0.01):
                status[site] = apart[s] * closeness > TIE  # NOT_UNIQUE, or else CONVERGED
            else:
                left[remaining], remaining = site, remaining + 1
    return left[:remaining]


@kernel()
def _aligned(count: int) -> Floats:
    memory = np.empty(count + 8)
    first = (64 - np.int64(memory.ctypes.data) % 64) // 8
    return memory[first : first + count]


@kernel()
def _fill(
    copying: Floats,
    groups: Integers,
    weights: Floats,
    diagonal: Floats,
    margin: Floats,
    out: Floats,
) -> None:
    """σI - B."""
    size, _, lanes = out.shape
    for i in range(size):
        for j in range(size):
            if i == j:
                for s in range(lanes):
                    out[i, j, s] = -diagonal[j, s] - margin[s]
            elif len(copying) == 1:
                chance = copying[0, i, j]
                for s in range(lanes):
                    out[i, j, s] = chance * weights[j, s]
            else:
                for s in range(lanes):
                    out[i, j, s] = copying[groups[s], i, j] * weights[j, s]


@kernel(fastmath={"contract", "reassoc"})
def _factorise(lu: Floats, margin: Floats) -> None:
    """Doolittle's LU in place, with the signs dropped and the pivots inverted."""
    size, _, lanes = lu.shape
    for top in range(0, size, ROWS):
        for j in range(size):
            for i in range(top, min(top + ROWS, size)):
                entry, depth = lu[i, j], min(i, j)
                for m in range(0, depth - 3, 4):
                    for s in range(lanes):
                        entry[s] += (
                            lu[i, m, s] * lu[m, j, s]
                            + lu[i, m + 1, s] * lu[m + 1, j, s]
                            + lu[i, m + 2, s] * lu[m + 2, j, s]
                            + lu[i, m + 3, s] * lu[m + 3, j, s]
                        )
                for m in range(depth - depth % 4, depth):
                    for s in range(lanes):
                        entry[s] += lu[i, m, s] * lu[m, j, s]
                if j < i:
                    for s in range(lanes):
                        entry[s] *= lu[j, j, s]
                elif j == i:
                    for s in range(lanes):
                        entry[s] = 1 / max(-entry[s], margin[s] / 2)


@kernel(fastmath={"contract"})
def _inverse_step(lu: Floats, x: Floats, y: Floats, total: Floats) -> None:
    """Solve (B - σI)·total·y = x, with y summing to 1."""
    size, lanes = x.shape
    for i in range(size):
        for s in range(lanes):
            y[i, s] = x[i, s]
        for j in range(i):
            for s in range(lanes):
                y[i, s] += lu[i, j, s] * y[j, s]
    total[:] = 0
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            for s in range(lanes):
                y[i, s] += lu[i, j, s] * y[j, s]
        for s in range(lanes):
            y[i, s] *= lu[i, i, s]
            total[s] += y[i, s]
    for i in range(size):
        for s in range(lanes):
            y[i, s] /= total[s]


@kernel()
def _ratios(before: Floats, after: Floats, least: Floats, most: Floats) -> None:
    least[:], most[:] = np.inf, 0
    for i in range(len(before)):
        for s in range(len(least)):
            ratio = before[i, s] / after[i, s] if before[i, s] > NEGLIGIBLE else 1.0
            least[s], most[s] = min(least[s], ratio), max(most[s], ratio)


@kernel()
def _disturb(lu: Floats, x: Floats, y: Floats, spare: Floats, apart: Floats) -> None:
    """How far from x a step leads from a disturbed x: about the shift's error over the gap."""
    size, lanes = x.shape
    for i in range(size):
        for s in range(lanes):
            y[i, s] = x[i, s] * (1 + i)
    _inverse_step(lu, y, y, spare)
    apart[:] = 0
    for i in range(size):
        for s in range(lanes):
            apart[s] += abs(y[i, s] - x[i, s])
