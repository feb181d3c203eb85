"""Sums over paths on one graph, with what they share across values of α."""

import math
from functools import cached_property, lru_cache

import numpy as np
from scipy.optimize import brentq

from eigensweep.arrays import Floats
from eigensweep.evolution.flows import Flows
from eigensweep.evolution.limits import ALPHA
from eigensweep.evolution.outcome import DivergenceError, PathOverflowError
from eigensweep.evolution.sums.critical import RESOLUTION, critical_alpha
from eigensweep.evolution.sums.returns import Returns
from eigensweep.evolution.sums.solver import TINY, PathSolver
from eigensweep.evolution.sums.symmetry import Lumping, lump

CACHED_EDGES = 5_000_000


class Paths:
    """State 0 is the ancestor. `exits` are the edges that cross the cut-off."""

    def __init__(self, flows: Flows, exits: Flows) -> None:
        self.flows, self.exits = flows, exits
        remember = lru_cache(min(64, 1 + CACHED_EDGES // (1 + flows.source.size)))
        self.solver = remember(self._solver)
        self.returns = remember(self._returns)
        self._lumping = lru_cache(1)(self._lumped_around)

    @cached_property
    def critical_alpha(self) -> float:
        return critical_alpha(self.flows)

    @cached_property
    def returning(self) -> Returns:
        return Returns(self.flows)

    def check(self, alpha: float) -> None:
        """Raise DivergenceError unless the sums converge."""
        ALPHA.check(alpha, "alpha")
        if math.isfinite(self.critical_alpha) and alpha <= self.critical_alpha * (1 + RESOLUTION):
            raise DivergenceError(
                f"alpha: at {alpha} the sum over paths diverges: "
                f"give a value above the critical {self.critical_alpha:.12g}."
            )

    def sums_from(self, source: int, alpha: float, *, rare_too: bool = True) -> Floats:
        """Column `source` of (I - W)⁻¹. Without `rare_too`, it is right to 1e-14 of its sum."""
        self.check(alpha)
        lumping = self._lumping(source)
        solver = PathSolver(lumping.flows, alpha)
        start = np.zeros(lumping.flows.size)
        start[lumping.label[source]] = 1
        # If no state passes on more than it gets, then what is rare cannot grow to matter.
        fades = not rare_too and (lumping.sizes @ solver.matrix <= lumping.sizes).all()
        return solver.solve(start, negligible=1 / self.flows.size if fades else TINY)[lumping.label]

    def escaping(self, alpha: float, sums: Floats) -> float:
        """The paths that end in each state with these `sums`, taken one step across the cut-off."""
        rates = self.exits.count * np.exp(-alpha * self.exits.weights)[self.exits.kind]
        return float(rates @ sums[self.exits.source])

    def growth_alpha(self, inner: Paths) -> float:
        """The α at which as much crosses this cut-off as crosses that of `inner`."""

        def growth(alpha: float) -> float:
            try:
                far, near = (p.escaping(alpha, p.sums_from(0, alpha)) for p in (self, inner))
            except DivergenceError, PathOverflowError:
                return 1.0
            return (far - near) / (far + near) if far else -1.0

        low = max(0.0, self.critical_alpha)
        if growth(low) <= 0:
            return low
        high = low + 1 / self.flows.weights.max()
        while growth(high) > 0:
            high *= 2
        return brentq(growth, low, high, xtol=1e-300, rtol=RESOLUTION)

    def _lumped_around(self, source: int) -> Lumping:
        return lump(self.flows, np.arange(self.flows.size) == source)

    def _solver(self, alpha: float) -> PathSolver:
        self.check(alpha)
        return PathSolver(self.flows, alpha)

    def _returns(self, alpha: float) -> Floats:
        self.check(alpha)
        return self.returning.at(alpha)
