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
from eigensweep.evolution.outcome import PathOutcome
from eigensweep.evolution.sums.solver import TINY, bisect, factorise
from eigensweep.linalg.irreducible import Iterate, irreducible_perron
from eigensweep.linalg.perron import perron_pair

TOLERANCE = 1e-13
SLACK = 1e-3  # far from the root, a Perron value needs few digits
LOG_RANGE = 650.0
MAX_INVERSE_STEPS = 60


class _UnsolvedError(Exception):
    pass


def perron_of_paths(
    flows: Flows, alpha: float, fitness: Floats, returns: Floats
) -> tuple[float, Floats, PathOutcome]:
    """λ, a multiple of x, and the outcome."""
    states, cycles = flows.cycles
    best = fitness.max()
    guess = np.zeros(flows.size)
    excess = 0.0  # λ - best, which may be far below the rounding of λ
    if states.size:
        top = fitness[states].max()
        equation = _Equation(cycles, alpha, top - fitness[states] + returns[states])
        try:
            excess, guess[states] = equation.solve()
        except _UnsolvedError:
            return math.nan, np.full(flows.size, np.nan), PathOutcome.NOT_CONVERGED
        excess = max(0.0, excess + (top - best))
    margin = excess + (best - fitness + returns)
    # Where the way back to the fittest state underflows, so does δ, and the guess solves nothing.
    if cycles is flows and margin.min() > TINY:
        outcome = PathOutcome.NOT_UNIQUE if np.isnan(guess).any() else PathOutcome.CONVERGED
        return best + excess, guess / (1 + margin), outcome
    balance = flows.matrix(alpha) - sparse.diags_array(margin / (1 + margin))
    pair = perron_pair(balance, start=guess if guess.max() > 0 else None, tolerance=100 * TOLERANCE)
    value = math.nan if math.isnan(pair.value) else best + excess
    return value, pair.vector / (1 + margin), PathOutcome(pair.status)


def _distance_from_one(matrix: sparse.csr_array, start: Floats) -> tuple[float, Floats]:
    """The Perron pair, with the value right to a small share of its distance from 1."""
    found = Iterate.of(matrix, start)
    while found.width > (wanted := max(TOLERANCE, SLACK * min(abs(found.value - 1), 1))):
        found = irreducible_perron(matrix, found.vector, max(TOLERANCE, wanted / 3))
        if found.width > wanted:
            return found.value if found.width <= 10 * TOLERANCE else math.nan, found.vector
    return found.value, found.vector


class _Equation:
    """Wy = sy on the cycles of a graph, for the unknown t ≥ 0 in δ = t + `handicap`."""

    def __init__(self, flows: Flows, alpha: float, handicap: Floats) -> None:
        self._flows, self._matrix, self._handicap = flows, flows.matrix(alpha), handicap
        self._vector = np.ones(flows.size)

    def solve(self) -> tuple[float, Floats]:
        """t and y, which is NaN if two solutions tie."""
        if not self._matrix.data.all():  # rates that underflow
            raise _UnsolvedError
        if self._flows.is_long and self._flows.is_thin:
            return self._by_pivots()
        try:
            return self._by_perron_values()
        except _UnsolvedError:
            if not self._flows.is_factorisable:
                raise
            return self._by_pivots()

    def _scaled(self, log_excess: float) -> sparse.csr_array:
        scaled = self._matrix.copy()
        factors = 1 + 1 / (math.exp(log_excess) + self._handicap)
        scaled.data *= np.repeat(factors, np.diff(scaled.indptr))
        return scaled

    def _by_perron_values(self) -> tuple[float, Floats]:
        log_value = cache(self._log_value)
        near = math.log(max(self._matrix.data.max(), 1e-250))
        stride = 3 * log_value(near)  # the slope lies between -1 and 0
        while log_value(near) * log_value(far := near + min(max(stride, -30), 30)) > 0:
            if far > LOG_RANGE:
                raise _UnsolvedError
            if far < -LOG_RANGE:
                return 0.0, self._vector
            near, stride = far, 3 * stride
        root = brentq(log_value, near, far, xtol=1e-15) if stride else near
        self._log_value(root)
        return math.exp(root), self._vector

    def _log_value(self, log_excess: float) -> float:
        """Of diag(1/s)W. Its vector is kept, to start from next time."""
        matrix = self._scaled(log_excess)
        if self._flows.components.any():
            pair = perron_pair(matrix, start=self._vector, tolerance=TOLERANCE)
            value, vector = pair.value, self._vector if pair.status else pair.vector
        else:
            value, vector = _distance_from_one(matrix, self._vector)
        if not value > 0:
            raise _UnsolvedError
        self._vector = vector
        return 0.0 if abs(value - 1) <= 2 * TOLERANCE else math.log(value)

    def _by_pivots(self) -> tuple[float, Floats]:
        """Bisection, then inverse iteration from two starts, which agree unless there is a tie."""
        _, root = bisect(self._flows, self._scaled, -LOG_RANGE, LOG_RANGE / 10, 1e-15)
        solve = factorise(self._flows, self._scaled(root) * (1 - 10 * TOLERANCE))
        if solve is None:
            raise _UnsolvedError
        vectors = np.linspace([1.0, 0.01], [0.01, 1.0], self._flows.size)
        for _ in range(MAX_INVERSE_STEPS):
            before, vectors = vectors, solve(vectors)
            if not np.isfinite(vectors).all():
                raise _UnsolvedError
            vectors /= vectors.sum(axis=0)
            if np.allclose(vectors, before, rtol=1e-11, atol=TINY):
                break
        unique = np.allclose(vectors[:, 0], vectors[:, 1], rtol=1e-8, atol=1e-15)
        return math.exp(root), vectors[:, 0] if unique else np.full(self._flows.size, np.nan)
