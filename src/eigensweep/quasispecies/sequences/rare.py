"""Relative accuracy for rare genotypes, which an eigensolver leaves as noise.

Components well above the noise are right, and are held fixed. The others then solve a linear
system with a non-negative inverse, whose own noise is smaller by many orders. So the rare
genotypes are settled layer by layer, and relative errors add but never grow.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, bicgstab, cg

from eigensweep.arrays import Floats
from eigensweep.quasispecies.sequences.krylov import MAX_STEPS, Ritz
from eigensweep.quasispecies.sequences.model import Operator

TIGHT = 1e-14  # the tolerance of the eigenvector, and of each layer
LAYER_ERROR = 2e-7
MAX_LAYERS = 300
UNDERFLOW = 1e-300


def resolve_rare(operator: Operator, ritz: Ritz) -> bool:
    """Correct the vector in place, and tell whether every component is now right to 1e-6."""
    y = ritz.vector
    residual = np.linalg.norm(operator.product(y) - ritz.value * y)
    error = max(10 * TIGHT, float(residual + 1e-15 * ritz.scale) / ritz.gap)
    # A component is settled if it holds this share of its layer's norm.
    share = error / LAYER_ERROR
    unsettled = (y < share) & (operator.root > 0)
    if y.max() < share:
        return False
    loss = np.maximum(ritz.value - operator.own_growth(), 1e-3 * ritz.gap)
    for _ in range(MAX_LAYERS):
        inflow = operator.product(np.where(unsettled, 0, y)) * unsettled
        size = inflow.max()
        if size < UNDERFLOW:
            y[unsettled] = 0
            return True
        layer = _solve_layer(operator, ritz.value, unsettled, loss, inflow / size)
        if layer is None or layer.max() < share * np.linalg.norm(layer):
            return False
        np.copyto(y, size * layer, where=unsettled)
        unsettled &= layer < share * np.linalg.norm(layer)
        if not unsettled.any():
            return True
    return False


def _solve_layer(
    operator: Operator, value: float, unsettled: np.ndarray, loss: Floats, inflow: Floats
) -> Floats | None:
    def product(y: Floats) -> Floats:
        return (value * y - operator.product(y)) * unsettled

    shape = (inflow.size, inflow.size)
    system = LinearOperator(shape, product, dtype=np.float64)
    scaling = LinearOperator(shape, lambda y: y / loss, dtype=np.float64)
    solve = cg if operator.symmetric else bicgstab
    layer, failed = solve(system, inflow, rtol=TIGHT, maxiter=MAX_STEPS, M=scaling)
    return None if failed else layer
