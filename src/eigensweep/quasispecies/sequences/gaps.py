"""The second eigenvalue, which decides how far the Perron vector can be trusted.

A mixture of two nearly tied equilibria passes any test of the residual. So every solve is followed
by a search for a hidden rival, and where that is not ruled out, the gap is measured.
"""

import math
from collections.abc import Sequence
from functools import cache, reduce

import numpy as np
from scipy.sparse.linalg import ArpackError, LinearOperator, eigs

from eigensweep.arrays import Floats
from eigensweep.linalg.matrices import as_dense
from eigensweep.quasispecies.sequences.genotypes import middle
from eigensweep.quasispecies.sequences.krylov import SINGLE_SIZE, Krylov, Ritz
from eigensweep.quasispecies.sequences.model import Operator
from eigensweep.quasispecies.sequences.recurrence import add_multiple
from eigensweep.streams import stream

LEAST_SEPARATION = 0.1  # in sites: two equilibria differ by more in their mean distance
DENSE_SIZE = 100


def gap_to_rival(krylov: Krylov, operator: Operator, ritz: Ritz, shape: Sequence[int]) -> float:
    """The gap to any eigenvalue that a solve from scratch may hide. It is 0 if a tie is possible.

    Tied equilibria are non-negative vectors that hardly overlap, and an even start leaves about
    1/‖y‖₁ of each in the Ritz vector y, or more. Tilting y by the distance from its peak parts
    them.
    """
    y, start = ritz.vector, krylov.start
    overlap = LEAST_SEPARATION / abs(y.sum())
    peak, split = np.unravel_index(y.argmax(), shape), middle(shape)
    steps = [
        weight * (np.arange(size) != letter)
        for weight, size, letter in zip(_site_weights(), shape, peak, strict=False)
    ]
    front, back = (
        reduce(np.add.outer, part, np.zeros(1)) for part in (steps[:split], steps[split:])
    )
    np.add.outer(front.ravel(), back.ravel(), out=start.reshape(front.size, -1))
    start *= y
    add_multiple(start, -float(start @ y), y)
    return krylov.gap_within(operator, ritz, overlap)


def second_value(krylov: Krylov, operator: Operator, ritz: Ritz) -> float:
    """The greatest real part among the other eigenvalues, or NaN. `ritz.vector` is a copy."""
    viable, y = operator.root > 0, ritz.vector
    sterile = 0.0 if operator.diagonal is None else operator.diagonal
    floor = float(np.max(np.broadcast_to(sterile, y.size), where=~viable, initial=-math.inf))
    if np.count_nonzero(viable) == 1:
        return floor
    # Half of the start lies on the fittest, where the next peak would be.
    start = np.divide(operator.root, operator.root.max(), out=krylov.start)
    for _ in range(4):
        start *= start
    start += math.sqrt(start @ start / y.size) * viable
    start *= krylov.noise
    add_multiple(start, -float(start @ y), y)
    # A Rayleigh quotient's error is at most the residual, and mostly near its square.
    tolerance = 1e-5 * ritz.gap / ritz.scale if y.size >= SINGLE_SIZE else 0.0
    if not operator.symmetric:
        return max(_by_arpack(operator, ritz, start, max(tolerance / 100, 1e-13)), floor)
    found = krylov.solve(operator, max(tolerance, 1e-14), avoid=ritz)
    return max(found.value, floor) if found.converged else math.nan


def _by_arpack(operator: Operator, ritz: Ritz, start: Floats, tolerance: float) -> float:
    """The value may be complex. Wielandt's deflation moves the first below all others."""
    y = ritz.vector
    lift = 2 * ritz.scale - (0.0 if operator.diagonal is None else operator.diagonal.min())

    def product(x: Floats) -> Floats:
        x = np.ascontiguousarray(x.ravel())
        return operator.product(x) + lift * x - (ritz.value + lift) * (y @ x) * y

    deflated = LinearOperator((y.size, y.size), product, dtype=np.float64)
    if y.size <= DENSE_SIZE:
        return float(np.linalg.eigvals(as_dense(deflated)).real.max() - lift)
    try:
        found = eigs(deflated, 1, which="LR", v0=start, ncv=30, tol=tolerance, maxiter=1000)
    except ArpackError:
        return math.nan
    return float(found[0][0].real - lift)


@cache
def _site_weights() -> Floats:
    """Uneven, so that no symmetry of a landscape can hide a rival."""
    return stream(0, "site weights").uniform(1, 2, 64)
