"""The critical α, at which the spectral radius of W is 1."""

import math
from functools import cache

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator

from eigensweep.arrays import Floats
from eigensweep.evolution.flows import Flows
from eigensweep.evolution.outcome import PathSumError
from eigensweep.evolution.sums.solver import bisect, factorise
from eigensweep.evolution.sums.symmetry import lump
from eigensweep.linalg.perron import perron_pair

RESOLUTION = 1e-13


def critical_alpha(flows: Flows) -> float:
    """Sums over paths converge exactly above this α. Without cycles it is -inf."""
    states, cycles = flows.cycles
    if not states.size:
        return -math.inf
    # Lumping keeps the spectral radius, whether it goes by sources or by targets.
    core = lump(lump(cycles).flows.reversed()).flows
    if core.size > 1 and core.is_thin:
        return _by_pivots(core)
    try:
        return _by_radius(core)
    except PathSumError:
        if not core.is_factorisable:
            raise
        return _by_pivots(core)


def _by_pivots(flows: Flows) -> float:
    weights = flows.weights[flows.kind]
    highest = math.log(flows.matrix(0).sum(axis=1).max()) / weights.min()
    low, high = bisect(flows, flows.matrix, 0.0, highest, RESOLUTION / 10 / weights.max())
    return high if low else 0.0


def _by_radius(flows: Flows) -> float:
    vector = None

    @cache
    def log_radius(alpha: float) -> float:
        nonlocal vector
        radius, vector = _radius(flows, flows.matrix(alpha), vector)
        return 0.0 if abs(radius - 1) < RESOLUTION else math.log(max(radius, 1e-300))

    weights = flows.weights[flows.kind]
    low, high = log_radius(0.0) / weights.max(), log_radius(0.0) / weights.min()
    if low == high or log_radius(low) <= 0:
        return float(low)
    if log_radius(high) >= 0:
        return float(high)
    return brentq(log_radius, low, high, xtol=1e-300, rtol=RESOLUTION)


def _radius(
    flows: Flows, matrix: sparse.csr_array, start: Floats | None
) -> tuple[float, Floats | None]:
    """The spectral radius, and a vector to start from at the next α."""
    matrix = _symmetrised(matrix)
    if flows.is_long and flows.is_factorisable and not flows.components.any():
        bound = min(matrix.sum(axis=0).max(), matrix.sum(axis=1).max()) * (1 + 1e-9)
        inverse = LinearOperator(matrix.shape, factorise(flows, matrix / bound), dtype=np.float64)
        pair = perron_pair(inverse, start=start, tolerance=1e-11)
        radius = bound * (1 - 1 / pair.value)
    else:
        pair = perron_pair(matrix, start=start)
        radius = pair.value
    if math.isnan(radius):
        raise PathSumError("the critical α of this graph did not converge: lower the cut-off.")
    return float(radius), None if pair.status else pair.vector


def _symmetrised(matrix: sparse.csr_array) -> sparse.csr_array:
    """√(W∘Wᵀ), which has W's eigenvalues if W meets Kolmogorov's criterion for reversibility."""
    back = sparse.csr_array(matrix.T)
    paired = np.array_equal(matrix.indptr, back.indptr) and np.array_equal(
        matrix.indices, back.indices
    )
    if not paired or not matrix.data.all() or np.array_equal(matrix.data, back.data):
        return matrix
    reached, parent = csgraph.breadth_first_order(matrix, 0)
    if reached.size < parent.size:
        return matrix
    pattern = matrix.indices, matrix.indptr
    tilt = sparse.csr_array((np.log(matrix.data) - np.log(back.data), *pattern), matrix.shape)
    parent[0] = 0
    height = tilt[np.arange(parent.size), parent]
    while parent.any():  # add up the tilts on the way to the root, in doubling strides
        height, parent = height + height[parent], parent[parent]
    rise = np.repeat(height, np.diff(matrix.indptr)) - height[matrix.indices]
    if np.abs(rise - tilt.data).max() > 1e-14 * (1 + np.abs(height).max()):
        return matrix
    return sparse.csr_array((np.sqrt(matrix.data) * np.sqrt(back.data), *pattern), matrix.shape)
