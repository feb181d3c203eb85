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
NEGLIGIBLE = 1e-290
MAX_ROUNDS = 60


def perron_vectors(
    copying: Floats, group: Integers, weights: Floats, out: Floats
) -> NDArray[np.int8]:
    """Set `out[:, s]` to the equilibrium of site s, and return each site's `Status`.

    Site s has the matrix `copying[group[s]]` diag(`weights[:, s]`).
    """
    size = len(weights)
    leaving = (copying * (1 - np.eye(size))).sum(axis=1)
    outflow = (leaving[0, :, None] if len(copying) == 1 else leaving[group].T) * weights
    margin = MARGIN * np.maximum(outflow.max(axis=0), 1e-140)
    diagonal = np.ascontiguousarray(1 - weights + outflow)
    settled, tied = _solve(copying, group, weights, diagonal, margin, out)
    unique = np.where(tied, Status.NOT_UNIQUE, Status.CONVERGED)
    return np.where(settled, unique, Status.NOT_CONVERGED).astype(np.int8)


@kernel()
def _solve(
    copying: Floats, group: Integers, weights: Floats, diagonal: Floats, margin: Floats, out: Floats
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    size, sites = weights.shape
    lanes, steps = min(128 if size < 32 else 64, sites), 3 + size // 16
    # The spare column keeps the rows from competing for the same lines of the cache.
    lu, x, y = np.empty((size, size + 1, lanes)), np.empty((size, lanes)), np.empty((size, lanes))
    total, rise = np.empty(lanes), np.empty(lanes)
    settled, tied = np.empty(sites, np.bool_), np.empty(sites, np.bool_)
    for block in range(0, sites, lanes):
        first = min(block, sites - lanes)
        least, shift = margin[first:], -margin[first : first + lanes]
        x[:] = 1 / size
        for _ in range(MAX_ROUNDS):
            _fill(copying, group[first:], weights, diagonal, first, shift, lu)
            _factorise(lu, least)
            for _ in range(steps):
                _inverse_step(lu, x, y, total)
                x, y = y, x
            _least_ratio(y, x, rise)
            moving = False
            for s in range(lanes):
                shift[s] += rise[s] / total[s] - least[s]
                moving |= not total[s] * least[s] > 0.25
            if not moving:
                break
        for s in range(lanes):
            settled[first + s] = total[s] * least[s] > 0.25
        for i in range(size):
            for s in range(lanes):
                out[i, first + s] = x[i, s] if x[i, s] > NEGLIGIBLE else 0.0
                x[i, s] *= 1 + i
        # Where two equilibria tie, a step from a disturbed vector does not lead back.
        _inverse_step(lu, x, y, total)
        for s in range(lanes):
            apart = 0.0
            for i in range(size):
                apart += abs(y[i, s] - out[i, first + s])
            tied[first + s] = apart > TIE
    return settled, tied


@kernel()
def _fill(
    copying: Floats,
    group: Integers,
    weights: Floats,
    diagonal: Floats,
    first: int,
    shift: Floats,
    out: Floats,
) -> None:
    """σI - B, for the sites from `first` on."""
    size, _, lanes = out.shape
    for i in range(size):
        for j in range(size):
            entry, weight, own = out[i, j], weights[j, first:], diagonal[j, first:]
            if i == j:
                for s in range(lanes):
                    entry[s] = shift[s] - own[s]
            elif len(copying) == 1:
                chance = copying[0, i, j]
                for s in range(lanes):
                    entry[s] = chance * weight[s]
            else:
                for s in range(lanes):
                    entry[s] = copying[group[s], i, j] * weight[s]


@kernel(fastmath={"contract", "reassoc"})
def _factorise(lu: Floats, margin: Floats) -> None:
    """Doolittle's LU in place, with the signs dropped and the pivots inverted."""
    size, _, lanes = lu.shape
    for i in range(size):
        for j in range(size):
            entry = lu[i, j]
            depth = min(i, j)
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
def _least_ratio(before: Floats, after: Floats, least: Floats) -> None:
    least[:] = np.inf
    for i in range(len(before)):
        for s in range(len(least)):
            ratio = before[i, s] / after[i, s]
            least[s] = ratio if ratio < least[s] and before[i, s] > NEGLIGIBLE else least[s]
