"""The Perron vector of an irreducible matrix, proved component by component.

For a positive x, the least and the greatest of (Ax)ᵢ/xᵢ enclose the Perron value (Collatz and
Wielandt). Every method here works until that bracket closes. Each solves for a correction factor
on the present x, so that rare components gain digits as common ones do.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, MatrixRankWarning, eigs, spsolve

from eigensweep.arrays import Floats
from eigensweep.linalg.matrices import Matrix, as_dense, identity_like

DENSE_SIZE = 200
FLOOR = 1e-290  # components below it are as good as zero, and prove nothing
MAX_POWER_STEPS = 200
MAX_KRYLOV_ROUNDS = 30
MAX_INVERSE_STEPS = 1000


@dataclass(frozen=True)
class Iterate:
    """A positive vector that sums to 1, with its image and its Collatz-Wielandt bounds."""

    vector: Floats
    image: Floats
    lower: float
    upper: float

    @classmethod
    def of(cls, matrix: Matrix, vector: Floats) -> Iterate:
        vector = np.maximum(vector / vector.sum(), FLOOR)
        image = matrix @ vector
        ratio = image / vector
        return cls(
            vector, image, ratio.min(where=vector > 1e9 * FLOOR, initial=np.inf), ratio.max()
        )

    @property
    def value(self) -> float:
        return float(self.image.sum())

    @property
    def width(self) -> float:
        return (self.upper - self.lower) / self.upper if self.upper > 0 else 0.0


def irreducible_perron(matrix: Matrix, start: Floats, tolerance: float) -> Iterate:
    """The best estimate that was reached. Its `width` tells whether it meets the tolerance."""
    found = _power_steps(matrix, Iterate.of(matrix, start), tolerance)
    if matrix.shape[0] <= DENSE_SIZE:
        return _inverse_steps(as_dense(matrix), found, tolerance)
    for _ in range(MAX_KRYLOV_ROUNDS):
        if found.width <= tolerance:
            break
        try:
            found = _power_steps(matrix, _krylov_step(matrix, found, tolerance), tolerance)
        except ArpackError:
            break
    if isinstance(matrix, LinearOperator):
        return found
    # Krylov methods fail on long chains and cycles, and those are cheap to factorise.
    return _inverse_steps(matrix, found, tolerance)


def _power_steps(matrix: Matrix, found: Iterate, tolerance: float) -> Iterate:
    """For as long as they pay. A little of x is kept, which damps a periodic matrix."""
    history = [found.width]
    while found.width > tolerance and len(history) < MAX_POWER_STEPS:
        found = Iterate.of(matrix, found.image + found.value / 16 * found.vector)
        history.append(found.width)
        if len(history) > 12 and found.width > history[-12] / 10:
            break
    return found


def _krylov_step(matrix: Matrix, found: Iterate, tolerance: float) -> Iterate:
    scale = found.vector

    def balanced(factor: Floats) -> Floats:
        return matrix @ (scale * factor.ravel()) / scale / found.value

    operator = LinearOperator(matrix.shape, balanced, dtype=np.float64)
    start, residual = np.ones(scale.size), max(tolerance / 100, 1e-14)
    _, vectors = eigs(operator, 1, which="LR", v0=start, tol=residual, maxiter=300)
    factor = np.abs(vectors[:, 0])
    return Iterate.of(matrix, scale * np.maximum(factor, 1e-15 * factor.max()))


def _inverse_steps(matrix: Matrix, found: Iterate, tolerance: float) -> Iterate:
    """Noda's iteration: inverse iteration, shifted to the upper bound."""
    solve = spsolve if sparse.issparse(matrix) else np.linalg.solve
    for _ in range(MAX_INVERSE_STEPS):
        if found.width <= tolerance:
            break
        scale = found.vector
        balanced = (
            sparse.diags_array(1 / scale) @ (matrix @ sparse.diags_array(scale)) / found.upper
        )
        with warnings.catch_warnings(action="ignore", category=MatrixRankWarning):
            factor = solve((1 + 1e-14) * identity_like(matrix) - balanced, np.ones(scale.size))
        if not np.isfinite(factor).all():
            break
        found = Iterate.of(matrix, scale * np.abs(factor))
    return found
