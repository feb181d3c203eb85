"""The top eigenpair by Lanczos's method, or by Arnoldi's where mutation is not reversible.

From a positive start, which overlaps with the Perron vector wherever that lies, the recurrence
cannot settle on a lower branch: the Ritz vector is p(A)v for a polynomial p that is at least as
large at the Perron value as at the Ritz value.

Large spaces are bound by memory, so they are solved in rounds of mixed-precision iterative
refinement. A round takes one step in double precision, which measures the true residual, and the
others in single precision. Their rounding enters the vector times their weights, which are as small
as the error that is left to correct.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from scipy.linalg.lapack import dstebz, dstein

from eigensweep.arrays import Floats
from eigensweep.quasispecies.sequences.model import Operator, aligned
from eigensweep.quasispecies.sequences.recurrence import RECYCLED, Recurrence, add_multiple
from eigensweep.quasispecies.sequences.space import SPARE_BYTES
from eigensweep.streams import stream

MAX_STEPS = 20_000
ROUNDING = 2e-15
# A residual spread thinly over many genotypes adds up in sums such as the mean distance.
SUMMED_SLACK = 10.0
# The vector's error is the residual over the gap, so a small gap tightens the tolerance.
GAP_SLACK = 100.0

SINGLE_SIZE = 2**15  # from here on, rounds in single precision pay
SINGLE_ROUNDING = 5e-7
SINGLE_GAP = 4e-5  # single precision would take too many rounds for a smaller one
SINGLE_SCALES = 1e-9, 1e9  # cubes of these are within its range
MAX_ROUNDS = 12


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
    steps: int = 0


@dataclass(frozen=True)
class _Stage:
    """What the tridiagonal matrix says after some steps."""

    value: float
    weights: Floats
    residual: float
    summed: float
    """The residual in the 1-norm, over its slack."""
    noise: float
    """What steps in single precision add to the residual."""
    second: float
    gap: float
    scale: float
    steps: int

    @property
    def expected_residual(self) -> float:
        """The true residual of the Ritz vector, unless rounding did more harm than it should."""
        return self.residual + self.noise + ROUNDING * self.scale

    def ritz(self, vector: Floats, *, converged: bool = True) -> Ritz:
        return Ritz(self.value, vector, self.second, self.gap, self.scale, converged, self.steps)


@dataclass(frozen=True)
class _Search:
    """When to stop. See `Krylov.solve`."""

    tolerance: float
    gap: float
    avoid: Ritz | None
    most_steps: int
    before: _Stage | None = None
    """The end of the last round, which knows more of the spectrum than a few new steps."""

    @property
    def avoided(self) -> Floats | None:
        return self.avoid.vector if self.avoid else None

    @property
    def spent(self) -> int:
        return self.before.steps if self.before else 0

    def stage(self, steps: Recurrence) -> _Stage:
        values, vectors, ends = _top_two(steps)
        residuals, count = steps.couplings[-1] * ends, len(steps.diagonal)
        value, scale = values[-1], max(abs(values[-1]), -min(steps.diagonal), 1e-300)
        gap, second = scale, value
        if values.size > 1:
            gap, second = value - values[0], min(value, values[0] + residuals[0])
        if self.avoid:
            scale = max(scale, self.avoid.scale)
        if self.before:
            scale, count = max(scale, self.before.scale), count + self.before.steps
            if values.size == 1 or self.before.gap < gap:
                gap, second = self.before.gap, self.before.second
        total = float(vectors[:, -1] @ [norm.total for norm in steps.norms[:-1]])
        weights = vectors[:, -1] * math.copysign(1, total)
        summed = residuals[-1] * steps.norms[-1].summed / (SUMMED_SLACK * max(1, abs(total)))
        noise = SINGLE_ROUNDING * scale * math.hypot(*weights[1:]) if steps.is_single else 0.0
        return _Stage(
            value, weights, residuals[-1], summed, noise, second, self.gap or gap, scale, count
        )

    def goal(self, now: _Stage) -> float:
        return self.tolerance * (now.scale if self.avoid else min(now.scale, GAP_SLACK * now.gap))

    def target(self, now: _Stage) -> float:
        return max(self.goal(now), ROUNDING * now.scale + now.noise)

    def is_met(self, now: _Stage) -> bool:
        error = now.residual if self.avoid else max(now.residual, now.summed)
        return error + now.noise <= self.goal(now)

    def is_done(self, now: _Stage) -> bool:
        # Rounding is relative to each entry, so a refinement can still lower the summed residual.
        left = max(now.residual, now.summed) if self.gap and not now.noise else now.residual
        return self.is_met(now) or left <= ROUNDING * now.scale + now.noise

    def run(self, steps: Recurrence) -> tuple[_Stage | None, bool]:
        """The best stage, and whether it is as good as is wanted or as rounding allows."""
        best, next_test, opening = None, 0, 0.0
        for step in range(len(steps.diagonal), self.most_steps - self.spent):
            if steps.is_full:
                break
            steps.advance()
            if not math.isfinite(steps.couplings[-1]):
                break
            exhausted = steps.is_full or steps.couplings[-1] <= 1e-8 * abs(steps.diagonal[0])
            if step < next_test and not exhausted:
                continue
            now = self.stage(steps)
            # Past the limit of rounding, a copy of the eigenvalue would start to grow. A known
            # small gap explains a rise too, by the root of the condition number.
            rise = 10 * math.sqrt(max(now.scale / self.gap, 1) if self.gap else 1)
            if best and best.residual < min(
                1e-12 * now.scale + 20 * best.noise, now.residual / rise
            ):
                return best, True
            if self.is_done(now):
                return now, True
            opening = max(opening, now.residual)
            best = best if best and best.residual < now.residual else now
            # A test costs as much as a small step, so skip those that cannot succeed yet.
            if step:
                gain = max(math.log(opening / now.residual) / step, 1 / 3) if now.residual else 1
                ahead = math.log(max(now.residual / self.target(now), 1)) / (3 * gain)
                next_test = step + 1 + int(min(ahead, 2 + step / 16))
        return best, False


class Krylov:
    """The memory for one solve at a time."""

    def __init__(self, size: int, symmetric: bool) -> None:
        kept = int(np.clip(SPARE_BYTES / (8 * size), 2 if symmetric else 8, 250))
        memory = aligned(1 + kept + RECYCLED, size)
        self.start, self.rows, self.result = memory[1], memory[1:], memory[0]
        # The same memory again, in rows half as long. The start has to outlast the rounds.
        spare: NDArray[Any] = self.rows[2:].view(np.float32)
        self.single_rows = as_strided(spare, (2 * len(spare), size), (spare.strides[0] // 2, 4))
        self._result_and_spare = memory[:3:2]

    @cached_property
    def noise(self) -> Floats:
        return stream(0, "second eigenvalue").standard_normal(self.start.size, np.float32)

    def solve(
        self,
        operator: Operator,
        tolerance: float,
        *,
        gap: float = 0,
        avoid: Ritz | None = None,
        hasty: bool = False,
    ) -> Ritz:
        """Begin at `start`, which only Arnoldi changes. The vector is valid until the next solve.

        A `gap` that is known replaces the estimate. With `avoid`, the value is the greatest
        orthogonal to its vector, and no vector is given. A `hasty` solve gives up early.
        """
        most = MAX_STEPS if operator.symmetric else MAX_STEPS // 6  # as its steps cost more
        search = _Search(tolerance, gap, avoid, most // 15 if hasty else most)
        if self._allows_single(operator) and (found := self._in_rounds(operator, search)):
            return found
        # A start that is nearly the answer would soon return in the later vectors, by rounding.
        warm = gap and operator.symmetric
        avoided = self.start / np.linalg.norm(self.start) if warm else search.avoided
        while True:
            steps = Recurrence(operator, self.rows, avoided)
            best, converged = search.run(steps)
            if best is None:
                return Ritz(math.nan, self.result, math.nan, math.nan, math.nan, converged=False)
            if not avoid:
                steps.combine(best.weights, self.result)
                self.result /= np.linalg.norm(self.result)
            if converged or not steps.is_full:
                return best.ritz(self.result, converged=converged)
            np.copyto(self.start, self.result)
            search = replace(search, before=replace(best, steps=search.spent + len(steps.diagonal)))

    def gap_within(self, operator: Operator, ritz: Ritz, overlap: float) -> float:
        """The gap that `start` shows, or 0 if it may have this `overlap` with a tied eigenvector.

        The k-th unit vector is pₖ(A) times the first, so that overlap is at most 1/√Σpₖ(λ)²: the
        Christoffel function. The search may take as many steps as the solve did.
        """
        steps = Recurrence(operator, self.rows, None if operator.symmetric else ritz.vector)
        length, values = steps.norms[0].length, [1.0]
        is_clear = ritz.gap > SINGLE_GAP * ritz.scale and _is_moderate(ritz.scale)
        if length > overlap and is_clear and self._allows_single(operator):
            steps = steps.in_single(self.single_rows)
        while math.hypot(*values) * overlap <= length:
            if len(values) > max(ritz.steps, 20) or steps.is_full or not values[-1] > 0:
                return 0.0
            steps.advance()
            value = (ritz.value - steps.diagonal[-1]) * values[-1]
            value -= steps.couplings[-2] * values[-2] if len(values) > 1 else 0.0
            value -= float(steps.overlaps[-1] @ values) if steps.overlaps else 0.0
            values.append(value / max(steps.couplings[-1], ROUNDING * ritz.scale))
        return max(ritz.value - _top_two(steps)[0][-1], 0.0) if steps.diagonal else math.inf

    def _allows_single(self, operator: Operator) -> bool:
        return self.start.size >= SINGLE_SIZE and operator.single_root is not None

    def _in_rounds(self, operator: Operator, search: _Search) -> Ritz | None:
        """The answer, or nothing if single precision is not up to it."""
        y, spare = self._result_and_spare
        correction = spare.view(np.float32)[: y.size]
        np.copyto(y, self.start)
        for _ in range(MAX_ROUNDS):
            exact = Recurrence(operator, self._result_and_spare, search.avoided)
            exact.advance()
            if not _is_moderate(abs(exact.diagonal[0]) + exact.couplings[0]):
                return None
            first, length = search.stage(exact), exact.norms[0].length
            if search.before and first.residual > 10 * search.before.expected_residual:
                return None
            if search.is_done(first):
                y /= length
                return first.ritz(y)
            single = exact.in_single(self.single_rows)
            last, converged = search.run(single)
            if last and not converged and search.spent + len(single.diagonal) >= search.most_steps:
                return last.ritz(y, converged=False)
            if not (last and (converged or single.is_full)):
                return None
            if last.gap <= SINGLE_GAP * last.scale and not search.avoid:
                return None
            single.combine(last.weights, correction, first=1)
            add_multiple(y, 1.0, correction, last.weights[0] / length)
            if search.before and search.is_met(last):  # the caller measures the true residual
                return last.ritz(y)
            search = replace(search, before=last)
        return None


def _is_moderate(scale: float) -> bool:
    return SINGLE_SCALES[0] < scale < SINGLE_SCALES[1]


def _top_two(steps: Recurrence) -> tuple[Floats, Floats, Floats]:
    """The greatest Ritz values, rising, their weights, and the moduli of the last weights."""
    main, off = np.array(steps.diagonal), np.array(steps.couplings[:-1])
    values: NDArray[Any]
    vectors: NDArray[Any]
    if steps.overlaps:
        values, vectors = np.linalg.eig(steps.hessenberg())
    elif main.size == 1:
        values, vectors = main, np.ones((1, 1))
    else:
        found = dstebz(main, off, 3, 0, 0, main.size - 1, main.size, 1e-300, "B")
        count, values, blocks, splits, _ = found
        values, vectors = values[:count], dstein(main, off, values[:count], blocks, splits)[0]
    order = np.argsort(values.real)[-2:]
    return values.real[order], vectors.real[:, order], np.abs(vectors[-1, order])
