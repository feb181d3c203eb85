"""The top eigenpair of the symmetric form, by Lanczos's recurrence.

From a positive start, which overlaps with the Perron vector wherever that lies, the recurrence
cannot settle on a lower branch: the Ritz vector is p(A)v for a polynomial p that is at least as
large at the Perron value as at the Ritz value.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dstebz, dstein

from eigensweep.arrays import Floats
from eigensweep.jit import kernel
from eigensweep.quasispecies.sequence_model import Operator, aligned
from eigensweep.quasispecies.space import SPARE_BYTES

MAX_STEPS = 20_000
ROUNDING = 2e-15
PART = 4096  # a million terms round less when they are summed in parts
# A residual spread thinly over many genotypes adds up in sums such as the mean distance.
SUMMED_SLACK = 30.0
# The vector's error is the residual over the gap, so a small gap tightens the tolerance.
GAP_SLACK = 100.0

Sums = tuple[float, float]


@dataclass(frozen=True)
class Ritz:
    """An eigenvalue of A and its unit vector, if `converged`."""

    value: float
    vector: Floats
    second: float
    """An estimate from above of the next eigenvalue that the start overlaps with."""
    gap: float
    scale: float
    """The size of A, which residuals are relative to."""
    converged: bool


@dataclass(frozen=True)
class _Stage:
    """What the tridiagonal matrix says after some steps."""

    value: float
    weights: Floats
    residual: float
    second: float
    gap: float
    scale: float

    @classmethod
    def of(cls, diagonal: list[float], norms: list[float], known_gap: float) -> "_Stage":
        values, vectors = _top_two(diagonal, norms)
        residuals = norms[-1] * np.abs(vectors[-1])
        scale = max(abs(values[-1]), -min(diagonal), 1e-300)
        gap = known_gap or (values[-1] - values[0] if values.size > 1 else scale)
        second = min(values[-1], values[0] + residuals[0]) if values.size > 1 else values[0]
        return cls(values[-1], vectors[:, -1], residuals[-1], second, gap, scale)

    @property
    def near(self) -> bool:
        """Whether the end may be a step away."""
        return self.weights.size < 10 or self.residual < 1e-6 * self.scale


class Lanczos:
    """The memory for one solve at a time. Vectors that do not fit in it are computed twice."""

    def __init__(self, size: int, kept: int | None = None) -> None:
        self.kept = kept or int(np.clip(SPARE_BYTES / (8 * size), 2, 250))
        self.rows = aligned(self.kept + 3, size)
        self.result = aligned(1, size)[0]

    def row(self, step: int) -> Floats:
        return self.rows[step if step < self.kept else self.kept + step % 3]

    def solve(
        self, operator: Operator, tolerance: float, *, gap: float = 0, avoid: Floats | None = None
    ) -> Ritz:
        """Start from `row(0)`. The vector is valid until the next solve.

        A `gap` that is known replaces the estimate. With `avoid`, a unit vector, the value is the
        greatest orthogonal to it, and no vector is formed.
        """
        start = self.row(0)
        norm, total = _norm_and_sum(start)
        norms, totals, diagonal = [norm], [total / norm], list[float]()
        best, next_test = None, 0
        for step in range(MAX_STEPS):
            summed, total = self._step(operator, step, diagonal, norms)
            totals.append(total / (norms[-1] or 1))
            if avoid is not None:
                _add_multiple(self.row(step + 1), -float(avoid @ self.row(step + 1)), avoid)
                norms[-1] = _norm_and_sum(self.row(step + 1))[0]
            if step < next_test and norms[-1] > 1e-8 * abs(diagonal[0]):
                continue
            now = _Stage.of(diagonal, norms, gap)
            # Past the limit of rounding, a copy of the eigenvalue would start to grow.
            if best and best.residual < min(1e-12 * now.scale, now.residual / 10):
                break
            best = best if best and best.residual < now.residual else now
            spread = max(1.0, abs(float(now.weights @ totals[:-1]))) if avoid is None else math.inf
            thin = abs(now.weights[-1]) * summed / (SUMMED_SLACK * spread)
            goal = tolerance * min(now.scale, GAP_SLACK * now.gap)
            if max(now.residual, thin) <= goal or now.residual <= ROUNDING * now.scale:
                best = now
                break
            # In a small space, a test costs more than several steps.
            next_test = step + 1 + (0 if now.near else max(min(3, 2**15 // start.size), step // 32))
        assert best is not None
        if avoid is None:
            sign = math.copysign(1, best.weights @ totals[: best.weights.size])
            self._combine(operator, sign * best.weights, diagonal, norms)
        converged = step < MAX_STEPS - 1
        return Ritz(best.value, self.result, best.second, best.gap, best.scale, converged)

    def _step(self, op: Operator, step: int, diagonal: list[float], norms: list[float]) -> Sums:
        """Write the next vector, unnormalised, and return Σ|x| and Σx. A replay adds nothing."""
        old, now, new = self.row(max(step - 1, 0)), self.row(step), self.row(step + 1)
        norm = norms[step]
        op.mutate(new, op.root, now)
        if first_time := step == len(diagonal):
            diagonal.append(_quadratic_form(new, now, op.root, op.diagonal) / norm**2)
        back = norm / norms[step - 1] if step else 0.0
        squares, summed, total = _recur(
            new, now, old, op.root, op.diagonal, 1 / norm, diagonal[step] / norm, back
        )
        if first_time:
            norms.append(math.sqrt(squares))
        return summed, total

    def _combine(
        self, operator: Operator, weights: Floats, diagonal: list[float], norms: list[float]
    ) -> None:
        stored = min(weights.size, self.kept)
        weights = weights / norms[: weights.size]
        np.matmul(weights[:stored], self.rows[:stored], out=self.result)
        for step in range(stored, weights.size):
            self._step(operator, step - 1, diagonal, norms)
            _add_multiple(self.result, weights[step], self.row(step))


def _top_two(diagonal: list[float], norms: list[float]) -> tuple[Floats, Floats]:
    """The greatest eigenvalues of the tridiagonal matrix, rising, and their vectors."""
    size = len(diagonal)
    if size == 1:
        return np.array(diagonal), np.ones((1, 1))
    main, off = np.array(diagonal), np.array(norms[1:-1])
    count, values, blocks, splits, _ = dstebz(main, off, 3, 0, 0, size - 1, size, 1e-300, "B")
    vectors, _ = dstein(main, off, values[:count], blocks, splits)
    order = np.argsort(values[:count])
    return values[order], vectors[:, order]


@kernel(fastmath={"reassoc", "contract"})
def _quadratic_form(mutated: Floats, y: Floats, root: Floats, diagonal: Floats | None) -> float:
    total = 0.0
    for first in range(0, y.size, PART):
        part = 0.0
        for i in range(np.uint64(first), np.uint64(min(first + PART, y.size))):
            image = root[i] * mutated[i]
            if diagonal is not None:
                image += diagonal[i] * y[i]
            part += y[i] * image
        total += part
    return total


@kernel(fastmath={"reassoc", "contract"})
def _recur(
    new: Floats,
    now: Floats,
    old: Floats,
    root: Floats,
    diagonal: Floats | None,
    of_image: float,
    of_now: float,
    of_old: float,
) -> tuple[float, float, float]:
    """Turn `new` from M(root·now) into the next vector, and return Σx², Σ|x| and Σx."""
    squares = summed = total = 0.0
    # Backwards: the pass before ends in the cache at the back, and the next starts at the front.
    for first in range((new.size - 1) // PART * PART, -1, -PART):
        part = 0.0
        for i in range(np.uint64(first), np.uint64(min(first + PART, new.size))):
            image = root[i] * new[i]
            if diagonal is not None:
                image += diagonal[i] * now[i]
            value = of_image * image - of_now * now[i] - of_old * old[i]
            new[i] = value
            part += value * value
            summed += abs(value)
            total += value
        squares += part
    return squares, summed, total


@kernel(fastmath={"reassoc", "contract"})
def _norm_and_sum(y: Floats) -> Sums:
    squares = total = 0.0
    for first in range(0, y.size, PART):
        part = 0.0
        for i in range(np.uint64(first), np.uint64(min(first + PART, y.size))):
            part += y[i] * y[i]
            total += y[i]
        squares += part
    return math.sqrt(squares), total


@kernel()
def _add_multiple(into: Floats, factor: float, term: Floats) -> None:
    for i in range(into.size):
        into[i] += factor * term[i]
