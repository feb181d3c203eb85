"""The Perron pair of the path-sum matrix Q, from sparse matrices alone.

Q = (I - W)⁻¹ - I + diag(f - r), with fitness f and returning paths r. Put δ = λ - f + r and
y = (1 + δ)x. Then Qx = λx turns into Wy = sy with s = δ/(1 + δ), entry by entry. So λ is where
the Perron value of diag(1/s)W is 1, and no path has to be summed on the way.
"""

import math
from functools import cache

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from eigensweep.arrays import Floats
from eigensweep.evolution.flows import Flows
from eigensweep.evolution.outcome import Outcome
from eigensweep.quasispecies.irreducible import irreducible_perron
from eigensweep.quasispecies.perron import perron_pair

TOLERANCE = 1e-13
LOG_RANGE = 650.0


class _UnsolvedError(Exception):
    pass


def perron_of_paths(
    flows: Flows, alpha: float, fitness: Floats, returns: Floats
) -> tuple[float, Floats, Outcome]:
    """λ, a multiple of x, and the outcome."""
    states, cycles = flows.cycles
    best = fitness.max()
    guess = np.zeros(flows.size)
    excess = 0.0  # λ - best, which may be far below the rounding of λ
    if states.size:
        top = fitness[states].max()
        try:
            excess, guess[states] = _on_cycles(
                cycles, alpha, top - fitness[states] + returns[states]
            )
        except _UnsolvedError:
            return math.nan, np.full(flows.size, np.nan), Outcome.NOT_CONVERGED
        excess = max(0.0, excess + (top - best))
    margin = excess + (best - fitness + returns)
    if cycles is flows:
        return best + excess, guess / (1 + margin), Outcome.CONVERGED
    balance = flows.matrix(alpha) - sparse.diags_array(margin / (1 + margin))
    pair = perron_pair(balance, start=guess if guess.any() else None, tolerance=100 * TOLERANCE)
    value = math.nan if math.isnan(pair.value) else best + excess
    return value, pair.vector / (1 + margin), Outcome(pair.status)


def _on_cycles(flows: Flows, alpha: float, handicap: Floats) -> tuple[float, Floats]:
    """The t ≥ 0 at which δ = t + `handicap` solves the equation, and y."""
    matrix = flows.matrix(alpha)
    rows = np.repeat(np.arange(flows.size), np.diff(matrix.indptr))
    vector = np.ones(flows.size)

    @cache
    def log_value(log_excess: float) -> float:
        nonlocal vector
        scaled = matrix.copy()
        scaled.data *= (1 + 1 / (math.exp(log_excess) + handicap))[rows]
        value, vector = _perron(scaled, vector, irreducible=not flows.components.any())
        return 0.0 if abs(value - 1) <= 2 * TOLERANCE else math.log(value)

    near = math.log(max(matrix.data.max(), 1e-250))
    stride = 3 * log_value(near)  # the slope lies between -1 and 0
    while log_value(near) * log_value(far := near + min(max(stride, -30), 30)) > 0:
        if abs(far) > LOG_RANGE:
            if far > 0:
                raise _UnsolvedError
            return 0.0, vector
        near, stride = far, 3 * stride
    root = brentq(log_value, near, far, xtol=1e-15) if stride else near
    log_value.__wrapped__(root)
    return math.exp(root), vector


def _perron(matrix: sparse.csr_array, start: Floats, *, irreducible: bool) -> tuple[float, Floats]:
    if irreducible:
        found = irreducible_perron(matrix, start, TOLERANCE)
        value, vector = (found.value if found.width <= 10 * TOLERANCE else math.nan), found.vector
    else:
        pair = perron_pair(matrix, start=start, tolerance=TOLERANCE)
        value, vector = pair.value, start if pair.status else pair.vector
    if not value > 0:
        raise _UnsolvedError
    return value, vector
