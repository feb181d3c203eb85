"""The equilibrium of a sequence landscape at one mutation rate."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.jit import Answer, Task, kernel, map_threads
from eigensweep.linalg.perron import perron_pair
from eigensweep.linalg.status import SMALLEST_GAP, Status
from eigensweep.machine import machine_bytes
from eigensweep.progress import track
from eigensweep.quasispecies.sequences.census import Census, Count
from eigensweep.quasispecies.sequences.lanczos import (
    GAP_SLACK,
    ROUNDING,
    SUMMED_SLACK,
    Lanczos,
    Ritz,
)
from eigensweep.quasispecies.sequences.model import Operator, SequenceModel
from eigensweep.quasispecies.sequences.rare import TIGHT, resolve_rare
from eigensweep.quasispecies.sequences.space import solver_bytes
from eigensweep.streams import stream

THREADED_SIZES = range(2**15, 2**23 + 1)  # Python holds up smaller ones, and memory larger ones
TOLERANCE = 1e-10
SLOW_TURNOVER = 1e-8


@dataclass(frozen=True)
class Equilibrium:
    """What is known at one rate. There is a `count` if `status` is CONVERGED."""

    value: float
    status: Status
    count: Count | None = None
    residual: float = math.nan
    error: float = math.nan
    """An estimate of the frequencies' absolute errors, summed."""
    rare_resolved: bool = False
    gap: float = math.nan
    distribution: Floats | None = None


class SequenceSolver:
    """Solves one model at any rate, from any thread. Each answer depends on its rate alone."""

    def __init__(
        self,
        model: SequenceModel,
        *,
        commonest: int = 1,
        rare: bool = False,
        gap: bool = False,
        distribution: bool = False,
    ) -> None:
        self.model, self.census = model, Census(model.landscape, commonest)
        self.rare, self.wants_gap, self.wants_distribution = rare, gap, distribution
        self._local = threading.local()

    @property
    def lanczos(self) -> Lanczos:
        if not hasattr(self._local, "lanczos"):
            self._local.lanczos = Lanczos(self.model.size)
        return self._local.lanczos

    def map(self, work: Callable[[Task], Answer], tasks: Sequence[Task]) -> list[Answer]:
        """`work` on each task, on several threads where that pays."""
        if self.model.size in THREADED_SIZES:
            # Each thread has its own vectors. Half of the memory is left to everything else.
            room = int(machine_bytes() / 2 / solver_bytes(self.model.size))
            return map_threads(work, tasks, "rates", room)
        return [work(task) for task in track(tasks, "rates")]

    def __call__(self, rate: float) -> Equilibrium:
        operator = self.model.at(rate)
        if rate == 0:
            return self._fittest_wins(operator, operator.own_growth())
        if not self.model.symmetric:
            return self._without_symmetry(operator)
        return self.finish(operator, self.from_scratch(operator, TOLERANCE))

    def from_scratch(self, operator: Operator, tolerance: float) -> Ritz:
        """Lanczos from a positive start. A neighbouring solution could sit on another branch."""
        start = self.lanczos.start
        even, peaks, boost, mean = self._starts
        if operator.diagonal is None:
            np.multiply(operator.root, even, out=start)
        else:  # a genotype that hardly reproduces can still win, by outliving the others
            np.multiply(operator.root > 0, start.size**-0.5, out=start)
        # Where the fittest can hold their own, it saves steps to begin mostly with them.
        if operator.exact_copy > 1.1 * mean:
            start[peaks] += boost
        return self.lanczos.solve(operator, TIGHT if self.rare else tolerance)

    @cached_property
    def _starts(self) -> tuple[float, np.ndarray, Floats, float]:
        """What scales the roots to 1, the fittest and their boost, and the mean weight."""
        weight = self.model.root**2
        mean = weight.mean()
        peaks = np.flatnonzero(weight > (mean + 1) / 2)
        return weight.sum() ** -0.5, peaks, 30 * ((weight[peaks] - mean) / (1 - mean)) ** 20, mean

    def finish(self, operator: Operator, ritz: Ritz) -> Equilibrium:
        """Look for ties, settle the rare genotypes if that is wanted, and count."""
        if not ritz.converged:
            return Equilibrium(math.nan, Status.NOT_CONVERGED)
        sterile = self._sterile_growth(operator)
        if sterile is not None and ritz.value - sterile.max() <= SMALLEST_GAP * ritz.scale:
            # Genotypes that never reproduce outlive all others.
            found = self._fittest_wins(operator, sterile)
            tied = ritz.value - sterile.max() >= -SMALLEST_GAP * ritz.scale
            return Equilibrium(found.value, Status.NOT_UNIQUE) if tied else found
        gap = math.nan
        if self.wants_gap or ritz.gap < 1e-7 * ritz.scale or self._has_twin(ritz.vector):
            gap = ritz.value - self._second_value(operator, ritz, sterile)
            ritz = replace(ritz, gap=ritz.gap if math.isnan(gap) else min(gap, 2 * ritz.scale))
        if ritz.gap <= SMALLEST_GAP * ritz.scale:
            value = operator.value(ritz.value)
            return Equilibrium(value, Status.NOT_UNIQUE, gap=max(gap, 0) * operator.unit)
        resolved = self.rare and resolve_rare(operator, ritz)
        found, excess = self.measure(operator, ritz)
        if not found.residual < 10 * TOLERANCE:
            return Equilibrium(math.nan, Status.NOT_CONVERGED)
        if excess > 100:  # the value is sure, but the gap is too small to pin the vector down
            return Equilibrium(found.value, Status.NOT_UNIQUE, gap=gap * operator.unit)
        return replace(found, rare_resolved=resolved, gap=gap * operator.unit)

    def measure(self, operator: Operator, ritz: Ritz) -> tuple[Equilibrium, float]:
        """The population, by one true product, and its residual as a multiple of the tolerance."""
        y, population = ritz.vector, self.lanczos.start
        operator.mutate(population, operator.root, y)
        from_births = self.model.convention == "eigen"
        squared, summed = _residuals_and_population(
            population, y, operator.root, operator.diagonal, ritz.value, ritz.scale, from_births
        )
        goal = max(TOLERANCE * min(ritz.scale, GAP_SLACK * ritz.gap), ROUNDING * ritz.scale)
        found = self._counted(operator.value(ritz.value), population, squared / ritz.scale)
        error = max(summed, ROUNDING * ritz.scale) / ritz.gap
        return replace(found, error=error), max(squared, summed / SUMMED_SLACK) / goal

    def _counted(self, value: float, population: Floats, residual: float) -> Equilibrium:
        count = self.census(population)
        distribution = population / count.total if self.wants_distribution else None
        return Equilibrium(value, Status.CONVERGED, count, residual, distribution=distribution)

    def _fittest_wins(self, operator: Operator, growth: Floats) -> Equilibrium:
        second, best = np.partition(growth, -2)[-2:]
        gap = operator.unit * (best - second) if np.isfinite(second) else math.nan
        if best == second:
            return Equilibrium(operator.value(best), Status.NOT_UNIQUE, gap=gap)
        found = self._counted(operator.value(best), (growth == best).astype(float), 0.0)
        return replace(found, error=0.0, rare_resolved=True, gap=gap)

    def _without_symmetry(self, operator: Operator) -> Equilibrium:
        matrix, shift = operator.non_negative()
        pair = perron_pair(matrix)
        if pair.status != Status.CONVERGED:
            return Equilibrium(pair.value - shift, pair.status)
        residual = np.linalg.norm(matrix @ pair.vector / pair.value - pair.vector)
        found = self._counted(
            pair.value - shift, pair.vector, float(residual / np.linalg.norm(pair.vector))
        )
        return replace(found, error=(pair.upper - pair.lower) / pair.value, rare_resolved=True)

    def _sterile_growth(self, operator: Operator) -> Floats | None:
        """The growth of lethal genotypes, with -inf for the others, if it can matter."""
        if operator.diagonal is None or operator.root.all():
            return None
        return np.where(operator.root == 0, operator.diagonal, -np.inf)

    def _has_twin(self, y: Floats) -> bool:
        """Whether the heaviest genotype shares the population with another just as fit.

        Lanczos cannot tell two such peaks apart if mutation hardly joins them.
        """
        heaviest = y.argmax()
        fitness = self.model.growth
        own, slack = fitness[heaviest], 1e-9 * abs(fitness[heaviest])
        alike = np.flatnonzero((fitness >= own - slack) & (fitness <= own + slack))
        return bool(np.count_nonzero(y[alike] > 1e-6 * y[heaviest]) > 1)

    def _second_value(self, operator: Operator, ritz: Ritz, sterile: Floats | None) -> float:
        viable = operator.root > 0
        floor = sterile.max() if sterile is not None else -math.inf if viable.all() else 0.0
        if np.count_nonzero(viable) == 1:
            return floor
        start = self.lanczos.start
        stream(0, "second eigenvalue").standard_normal(out=start)
        start *= viable
        start -= (start @ ritz.vector) * ritz.vector
        found = self.lanczos.solve(operator, TOLERANCE, gap=ritz.scale, avoid=ritz.vector)
        return max(found.value, floor) if found.converged else math.nan


@kernel(fastmath={"reassoc", "contract"})
def _residuals_and_population(
    mutated: Floats,
    y: Floats,
    root: Floats,
    diagonal: Floats | None,
    value: float,
    scale: float,
    from_births: bool,
) -> tuple[float, float]:
    """‖Ay - λy‖/‖y‖ in the 2-norm and the 1-norm. `mutated` turns from M(root·y) into x.

    Frequencies come `from_births` where the roots differ, as y/root fails for lethal genotypes.
    Births fail in turn for a winner that is almost never replaced.
    """
    squares = summed = y_squares = y_summed = 0.0
    for i in range(y.size):
        turnover, born = value, mutated[i]
        if diagonal is not None:
            turnover -= diagonal[i]
        residual = root[i] * born - turnover * y[i]
        squares += residual * residual
        summed += abs(residual)
        y_squares += y[i] * y[i]
        y_summed += abs(y[i])
        x = born * (1 / turnover) if from_births else y[i]
        if diagonal is not None and turnover < SLOW_TURNOVER * scale and root[i] > 0:
            x = y[i] / root[i]
        mutated[i] = x if x > 0 else 0.0
    return math.sqrt(squares / y_squares), summed / y_summed
