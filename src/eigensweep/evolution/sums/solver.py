"""Sums over all paths, as solutions of x = b + Wx."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from eigensweep.arrays import Floats
from eigensweep.evolution.flows import Flows, Indices
from eigensweep.evolution.outcome import DivergenceError, PathOverflowError, PathSumError
from eigensweep.jit import kernel

Solve = Callable[[Floats], Floats]

TINY = 1e-280  # entries below it are as good as zero
TOLERANCE = 1e-14
STALLED_TOLERANCE = 1e-12  # rounding, in a state with very many sources
MAX_ROUNDS = 40


class PathSolver:
    """(I - W)⁻¹b for b ≥ 0 at one α above α_c, with every entry right to its own size.

    Thin graphs are factorised. Others get Gauss-Seidel sweeps, of which a graph without cycles
    needs one, and Krylov steps when those slow down.
    """

    def __init__(self, flows: Flows, alpha: float) -> None:
        self.flows, self.alpha = flows, alpha
        self.matrix = flows.matrix(alpha)
        self._direct: Solve | None = None

    def solve(self, inflow: Floats, *, negligible: float = TINY) -> Floats:
        """Entries below `negligible` are right to 1e-14 of that, which saves time."""
        cyclic = self.flows.cycles[0].size > 0
        if self._direct is None and not (cyclic and self.flows.is_thin):
            if (found := self._iterate(inflow, negligible)) is not None:
                return self._finite(found)
            if not self.flows.is_factorisable:
                raise PathSumError(
                    f"alpha: at {self.alpha} the sum over paths did not settle: move away from "
                    "the critical point, or lower the cut-off."
                )
        self._direct = self._direct or factorise(self.flows, self.matrix)
        if self._direct is None:
            raise DivergenceError(f"alpha: at {self.alpha} the sum over paths diverges: raise it.")
        return self._finite(self._direct(inflow))

    def _finite(self, sums: Floats) -> Floats:
        if not sums.max() < 1e300:
            raise PathOverflowError(
                f"alpha: at {self.alpha} the sum over paths is finite, but above 1e300: "
                "raise alpha, or lower the cut-off."
            )
        return sums

    def _sweep(self, inflow: Floats, sums: Floats, negligible: float = TINY) -> float:
        rows = self.matrix.indptr, self.matrix.indices, self.matrix.data
        return _sweep(*rows, self.flows.downstream_order, inflow, sums, negligible)

    def _iterate(self, inflow: Floats, negligible: float) -> Floats | None:
        sums, best = np.zeros(inflow.size), math.inf
        for _ in range(MAX_ROUNDS):
            changes = [self._sweep(inflow, sums, negligible)]
            while changes[-1] > TOLERANCE and (len(changes) < 8 or changes[-1] < changes[-4] / 5):
                changes.append(self._sweep(inflow, sums, negligible))
            stalled = best / 2 < changes[-1] <= STALLED_TOLERANCE
            if changes[-1] <= TOLERANCE or stalled or not sums.max() < 1e300:
                return sums
            best = min(best, changes[-1])
            sums = self._krylov_step(inflow, sums, negligible)
        return None

    def _krylov_step(self, inflow: Floats, sums: Floats, negligible: float) -> Floats:
        """Solve for what further sweeps would add, in units of each entry's present size."""
        scale, nothing = sums + negligible, np.zeros(sums.size)

        def unswept(factor: Floats) -> Floats:
            moved = factor * scale
            self._sweep(nothing, moved)
            return factor - moved / scale

        swept = sums.copy()
        self._sweep(inflow, swept)
        operator = LinearOperator(self.matrix.shape, unswept, dtype=np.float64)
        with np.errstate(all="ignore"):
            missing = (swept - sums) / scale
            size = np.abs(missing).max() or 1.0
            factor, _ = bicgstab(
                operator, missing / size, rtol=1e-13, atol=TOLERANCE / size, maxiter=300
            )
            improved = sums + size * factor * scale
        return np.where(improved > 0, improved, swept) if np.isfinite(improved).all() else swept


def factorise(flows: Flows, matrix: sparse.csr_array) -> Solve | None:
    """A solver for (I - `matrix`)x = b, or None if the matrix's powers have no finite sum.

    They have one exactly when I - `matrix` is a non-singular M-matrix, and so LU without pivoting
    meets only positive pivots. Solving then adds positive terms, so small entries keep their
    digits.
    """
    order = flows.layers[0]
    system = sparse.csc_array(sparse.eye_array(flows.size) - matrix[order][:, order])
    try:
        factors = splu(
            system,
            permc_spec="NATURAL" if flows.is_thin else "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            panel_size=1 if flows.is_thin else None,
            options={"SymmetricMode": True, "Equil": False},
        )
    except RuntimeError:  # a pivot of exactly zero
        return None
    if (factors.perm_r != factors.perm_c).any() or not (factors.U.diagonal() > 0).all():
        return None
    position = np.argsort(order)
    return lambda inflow: factors.solve(inflow[order])[position]


def bisect(
    flows: Flows, matrix: Callable[[float], sparse.csr_array], low: float, high: float, width: float
) -> tuple[float, float]:
    """Narrow the range in which the spectral radius of a falling `matrix(x)` passes 1.

    This needs no eigenvector, which on a long chain may not fit in doubles.
    """
    while high - low > width and low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if factorise(flows, matrix(middle)) else (middle, high)
    return low, high


@kernel(fastmath={"reassoc", "contract"})
def _sweep(
    starts: Indices,
    source: Indices,
    rate: Floats,
    order: Indices,
    inflow: Floats,
    sums: Floats,
    negligible: float,
) -> float:
    """Update `sums` in place, and return the greatest relative change."""
    change = 0.0
    for state in order:
        total = inflow[state]
        for edge in range(np.uint64(starts[state]), np.uint64(starts[state + 1])):
            total += rate[edge] * sums[np.uint32(source[edge])]
        if abs(total) < 1e-300:  # subnormal numbers are a hundred times slower
            total = 0.0
        change = max(change, abs(total - sums[state]) / (abs(total) + negligible))
        sums[state] = total
    return change
