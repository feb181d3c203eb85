"""Lanczos's recurrence, or Arnoldi's without symmetry, in double or single precision."""

import math
from typing import NamedTuple

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.jit import kernel
from eigensweep.quasispecies.sequences.model import Operator

PART = 4096  # a million terms round less when they are summed in parts
ARNOLDI_STEPS = 100
RECYCLED = 3  # the last rows take turns for the vectors that are not kept


class Norms(NamedTuple):
    """A vector's 2-norm, and Σ|x| and Σx once it is divided by that."""

    length: float
    summed: float
    total: float

    @classmethod
    def of(cls, squares: float, summed: float, total: float) -> Norms:
        length = math.sqrt(squares)
        return cls(length, summed / (length or 1), total / (length or 1))


class Recurrence:
    """The vectors, unnormalised, and the tridiagonal matrix. The first row holds the start.

    All are kept orthogonal to the unit vector `avoid`.
    Vectors that do not fit in the rows are computed twice. Without symmetry all have to fit, and
    what is left of each in the later ones is taken out, and makes the matrix upper Hessenberg.
    """

    def __init__(
        self,
        operator: Operator,
        rows: Floats,
        avoid: Floats | None = None,
        start: Norms | None = None,
    ) -> None:
        self.operator, self.rows = operator, rows
        self.avoid = None if avoid is None else avoid.astype(rows.dtype, copy=False)
        self.kept = max(2, len(rows) - RECYCLED)
        self.diagonal: list[float] = []
        self.couplings: list[float] = []
        self.overlaps: list[Floats] = []
        self.norms = [start or Norms.of(*_sums(rows[0]))]

    @property
    def is_single(self) -> bool:
        return self.rows[0].itemsize == 4

    @property
    def is_full(self) -> bool:
        return not self.operator.symmetric and len(self.norms) >= min(self.kept, ARNOLDI_STEPS)

    def hessenberg(self) -> Floats:
        couplings = self.couplings[:-1]
        matrix = np.diag(self.diagonal) + np.diag(couplings, 1) + np.diag(couplings, -1)
        for column, overlaps in enumerate(self.overlaps):
            matrix[: column + 1, column] += overlaps
        return matrix

    def row(self, step: int) -> Floats:
        return self.rows[step if step < self.kept else self.kept + step % RECYCLED]

    def advance(self) -> None:
        step = len(self.diagonal)
        sums, new = self._step(step), self.row(step + 1)
        if not self.operator.symmetric:
            known = self.rows[: step + 1]
            lengths = np.array([norm.length for norm in self.norms], new.dtype)
            self.overlaps.append(known @ new / lengths)
            sums = _subtract(new, new.dtype.type(1), self.overlaps[-1] / lengths @ known)
        self.norms.append(Norms.of(*sums))
        self.couplings.append(self.norms[-1].length)

    def in_single(self, rows: Floats) -> Recurrence:
        """The same after one step, to go on in the precision of these rows."""
        norms = [norm._replace(length=1.0) for norm in self.norms]
        for step, norm in enumerate(self.norms):
            _scale(rows[step], 1 / norm.length, self.row(step))
        single = Recurrence(self.operator.single, rows, self.avoid, norms[0])
        single.diagonal, single.couplings, single.norms = [*self.diagonal], [*self.couplings], norms
        single.overlaps = [*self.overlaps]
        return single

    def combine(self, weights: Floats, out: Floats, first: int = 0) -> None:
        """out = the sum of the unit vectors from `first` on, with their weights."""
        stored = min(weights.size, self.kept)
        weights = weights / [norm.length for norm in self.norms[: weights.size]]
        np.matmul(weights[first:stored].astype(out.dtype), self.rows[first:stored], out=out)
        for step in range(stored, weights.size):
            self._step(step - 1)
            add_multiple(out, weights[step], self.row(step))

    def _step(self, step: int) -> tuple[float, float, float]:
        """Write the next vector, and return its sums. A replay adds nothing to the matrix."""
        op, length = self.operator, self.norms[step].length
        old, now, new = self.row(max(step - 1, 0)), self.row(step), self.row(step + 1)
        op.mutate(new, op.root, now)
        if step == len(self.diagonal):
            self.diagonal.append(_quadratic_form(new, now, op.root, op.diagonal) / length**2)
        back = self.couplings[step - 1] / self.norms[step - 1].length if step else 0.0
        factors = np.array([1 / length, self.diagonal[step] / length, back], new.dtype)
        sums = _recur(new, now, old, op.root, op.diagonal, factors)
        return sums if self.avoid is None else _subtract(new, np.dot(self.avoid, new), self.avoid)


@kernel(fastmath={"reassoc", "contract"})
def _quadratic_form(mutated: Floats, y: Floats, root: Floats, diagonal: Floats | None) -> float:
    total = 0.0
    for first in range(0, y.size, PART):
        part = y.dtype.type(0)
        for i in range(np.uint64(first), np.uint64(min(first + PART, y.size))):
            image = root[i] * mutated[i]
            if diagonal is not None:
                image += diagonal[i] * y[i]
            part += y[i] * image
        total += part
    return total


@kernel(fastmath={"reassoc", "contract"})
def _recur(
    new: Floats, now: Floats, old: Floats, root: Floats, diagonal: Floats | None, factors: Floats
) -> tuple[float, float, float]:
    """Turn `new` from M(root·now) into the next vector, and return Σx², Σ|x| and Σx."""
    of_image, of_now, of_old = factors
    all_squares = all_summed = all_total = 0.0
    # Backwards: the pass before ends in the cache at the back, and the next starts at the front.
    for first in range((new.size - 1) // PART * PART, -1, -PART):
        squares = summed = total = new.dtype.type(0)
        for i in range(np.uint64(first), np.uint64(min(first + PART, new.size))):
            image = root[i] * new[i]
            if diagonal is not None:
                image += diagonal[i] * now[i]
            value = of_image * image - of_now * now[i] - of_old * old[i]
            new[i] = value
            squares += value * value
            summed += abs(value)
            total += value
        all_squares += squares
        all_summed += summed
        all_total += total
    return all_squares, all_summed, all_total


@kernel(fastmath={"reassoc", "contract"})
def _subtract(y: Floats, factor: float, term: Floats) -> tuple[float, float, float]:
    """y -= factor·term, and its sums."""
    all_squares = all_summed = all_total = 0.0
    for first in range(0, y.size, PART):
        squares = summed = total = y.dtype.type(0)
        for i in range(np.uint64(first), np.uint64(min(first + PART, y.size))):
            value = y[i] - factor * term[i]
            y[i] = value
            squares += value * value
            summed += abs(value)
            total += value
        all_squares += squares
        all_summed += summed
        all_total += total
    return all_squares, all_summed, all_total


@kernel(fastmath={"reassoc", "contract"})
def _sums(y: Floats) -> tuple[float, float, float]:
    all_squares = summed = total = 0.0
    for first in range(0, y.size, PART):
        squares = 0.0
        for i in range(np.uint64(first), np.uint64(min(first + PART, y.size))):
            squares += y[i] * y[i]
            summed += abs(y[i])
            total += y[i]
        all_squares += squares
    return all_squares, summed, total


@kernel()
def _scale(out: Floats, factor: float, y: Floats) -> None:
    for i in range(out.size):
        out[i] = factor * y[i]


@kernel()
def add_multiple(into: Floats, factor: float, term: Floats, own: float = 1.0) -> None:
    for i in range(into.size):
        into[i] = own * into[i] + factor * term[i]
