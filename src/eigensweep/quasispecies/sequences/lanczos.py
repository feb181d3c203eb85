"""The top eigenpair of the symmetric form, by Lanczos's method.

From a positive start, which overlaps with the Perron vector wherever that lies, the recurrence
cannot settle on a lower branch: the Ritz vector is p(A)v for a polynomial p that is at least as
large at the Perron value as at the Ritz value.

Large spaces are bound by memory, so they are solved in rounds. A round takes one step in double
precision, which measures the true residual, and the others in single precision. Their rounding
enters the vector times their weights, which are as small as the error that is left to correct.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from scipy.linalg.lapack import dstebz, dstein

from eigensweep.arrays import Floats
from eigensweep.quasispecies.sequences.model import Operator, aligned
from eigensweep.quasispecies.sequences.recurrence import RECYCLED, Recurrence, add_multiple
from eigensweep.quasispecies.sequences.space import SPARE_BYTES

MAX_STEPS = 20_000
ROUNDING = 2e-15
# A residual spread thinly over many genotypes adds up in sums such as the mean distance.
SUMMED_SLACK = 30.0
# The vector's error is the residual over the gap, so a small gap tightens the tolerance.
GAP_SLACK = 100.0

ROUGH_SIZE = 2**15  # from here on, rounds in single precision pay
ROUGH_ROUNDING = 5e-7
ROUGH_GAP = 4e-5  # single precision would take too many rounds for a smaller one
ROUGH_SCALES = 1e-9, 1e9  # cubes of these are within its range
MAX_ROUNDS = 8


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
    thin: float
    """The residual in the 1-norm, over its slack."""
    noise: float
    """What steps in single precision add to the residual."""
    second: float
    gap: float
    scale: float

    @property
    def promise(self) -> float:
        """The true residual of the Ritz vector, unless rounding did more harm than it should."""
        return self.residual + self.noise + ROUNDING * self.scale

    def ritz(self, vector: Floats, *, converged: bool = True) -> Ritz:
        return Ritz(self.value, vector, self.second, self.gap, self.scale, converged)


@dataclass(frozen=True)
class _Search:
    """When to stop. See `Lanczos.solve`."""

    tolerance: float
    gap: float
    avoid: Floats | None
    before: _Stage | None = None
    """The end of the last round, which knows more of the spectrum than a few new steps."""

    def stage(self, steps: Recurrence) -> _Stage:
        values, vectors = _top_two(steps.diagonal, steps.couplings[:-1])
        residuals = steps.couplings[-1] * np.abs(vectors[-1])
        value, scale = values[-1], max(abs(values[-1]), -min(steps.diagonal), 1e-300)
        gap, second = scale, value
        if values.size > 1:
            gap, second = value - values[0], min(value, values[0] + residuals[0])
        if self.before:
            scale = max(scale, self.before.scale)
            if values.size == 1 or self.before.gap < gap:
                gap, second = self.before.gap, self.before.second
        total = float(vectors[:, -1] @ [size.total for size in steps.sizes[:-1]])
        weights = vectors[:, -1] * math.copysign(1, total)
        thin = residuals[-1] * steps.sizes[-1].summed / (SUMMED_SLACK * max(1, abs(total)))
        noise = ROUGH_ROUNDING * scale * math.hypot(*weights[1:]) if steps.is_rough else 0.0
        return _Stage(value, weights, residuals[-1], thin, noise, second, self.gap or gap, scale)

    def is_done(self, now: _Stage) -> bool:
        error = max(now.residual, now.thin) if self.avoid is None else now.residual
        goal = self.tolerance * min(now.scale, GAP_SLACK * now.gap)
        return error + now.noise <= goal or now.residual <= ROUNDING * now.scale + now.noise

    def run(self, steps: Recurrence) -> tuple[_Stage | None, bool]:
        """The best stage, and whether it is as good as is wanted or as rounding allows."""
        best, next_test = None, 0
        for step in range(len(steps.diagonal), MAX_STEPS):
            steps.advance(self.avoid)
            if not math.isfinite(steps.couplings[-1]):
                break
            if step < next_test and steps.couplings[-1] > 1e-8 * abs(steps.diagonal[0]):
                continue
            now = self.stage(steps)
            # Past the limit of rounding, a copy of the eigenvalue would start to grow.
            if best and best.residual < min(1e-12 * now.scale + 20 * best.noise, now.residual / 10):
                return best, True
            if self.is_done(now):
                return now, True
            best = best if best and best.residual < now.residual else now
            if step >= 10 and now.residual > 1e-6 * now.scale + 100 * now.noise:
                # In a small space, a test costs more than several steps.
                next_test = step + 1 + max(min(3, 2**15 // steps.rows[0].size), step // 32)
        return best, False


class Lanczos:
    """The memory for one solve at a time."""

    def __init__(self, size: int) -> None:
        kept = int(np.clip(SPARE_BYTES / (8 * size), 2, 250))
        self.rows = aligned(kept + RECYCLED, size)
        self.start, self.result = self.rows[0], aligned(1, size)[0]
        # The same memory again, in rows half as long. The start has to outlast the rounds.
        spare: NDArray[Any] = self.rows[2:].view(np.float32)
        self.rough_rows = as_strided(spare, (2 * len(spare), size), (spare.strides[0] // 2, 4))

    def solve(
        self, operator: Operator, tolerance: float, *, gap: float = 0, avoid: Floats | None = None
    ) -> Ritz:
        """Begin at `start`, which is left as it is. The vector is valid until the next solve.

        A `gap` that is known replaces the estimate. With `avoid`, a unit vector, the value is the
        greatest orthogonal to it, and no vector is formed.
        """
        search = _Search(tolerance, gap, avoid)
        large = avoid is None and self.start.size >= ROUGH_SIZE
        if large and (found := self._in_rounds(operator, search)):
            return found
        steps = Recurrence(operator, self.rows)
        best, converged = search.run(steps)
        if best is None:
            return Ritz(math.nan, self.result, math.nan, math.nan, math.nan, converged=False)
        if avoid is None:
            steps.combine(best.weights, self.result)
        return best.ritz(self.result, converged=converged)

    def _in_rounds(self, operator: Operator, search: _Search) -> Ritz | None:
        """The answer, or nothing if single precision is not up to it."""
        y, spare = self.result, self.rows[1]
        correction = spare.view(np.float32)[: y.size]
        np.copyto(y, self.start)
        for _ in range(MAX_ROUNDS):
            exact = Recurrence(operator, [y, spare])
            exact.advance()
            if not ROUGH_SCALES[0] < abs(exact.diagonal[0]) + exact.couplings[0] < ROUGH_SCALES[1]:
                return None
            first, length = search.stage(exact), exact.sizes[0].length
            if search.before and first.residual > 10 * search.before.promise:
                return None
            if search.is_done(first):
                y /= length
                return first.ritz(y)
            rough = exact.rounded(self.rough_rows)
            last, converged = search.run(rough)
            if not (last and converged and last.gap > ROUGH_GAP * last.scale):
                return None
            rough.combine(last.weights, correction, first=1)
            add_multiple(y, 1.0, correction, last.weights[0] / length)
            search = replace(search, before=last)
        return None


def _top_two(diagonal: list[float], couplings: list[float]) -> tuple[Floats, Floats]:
    """The greatest eigenvalues of the tridiagonal matrix, rising, and their vectors."""
    size = len(diagonal)
    if size == 1:
        return np.array(diagonal), np.ones((1, 1))
    main, off = np.array(diagonal), np.array(couplings)
    count, values, blocks, splits, _ = dstebz(main, off, 3, 0, 0, size - 1, size, 1e-300, "B")
    vectors, _ = dstein(main, off, values[:count], blocks, splits)
    order = np.argsort(values[:count])
    return values[order], vectors[:, order]
