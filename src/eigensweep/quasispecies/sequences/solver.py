"""The equilibrium of a sequence landscape at one mutation rate."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.jit import kernel, map_threads
from eigensweep.linalg.status import SMALLEST_GAP, Status
from eigensweep.machine import machine_bytes
from eigensweep.progress import track
from eigensweep.quasispecies.protocol import ScanOptions
from eigensweep.quasispecies.sequences.census import Census, Count
from eigensweep.quasispecies.sequences.gaps import gap_to_rival, second_value
from eigensweep.quasispecies.sequences.krylov import GAP_SLACK, ROUNDING, SUMMED_SLACK, Krylov, Ritz
from eigensweep.quasispecies.sequences.model import Operator, SequenceModel
from eigensweep.quasispecies.sequences.rare import TIGHT, resolve_rare
from eigensweep.quasispecies.sequences.space import solver_bytes
from eigensweep.quasispecies.sequences.unmeasured import UnmeasuredBirths
from eigensweep.quasispecies.sequences.weak_mutation import WeakMutation

THREADED_SIZES = range(2**15, 2**23 + 1)  # Python holds up smaller ones, and memory larger ones
TOLERANCE = 1e-10
SLOW_TURNOVER = 1e-8
CLEAR_GAP = 1e-5  # the steps of one solve do not reliably measure a smaller one
MAX_ERROR = 1e-6  # frequencies that are less sure than this count as a tie
MAX_REFINEMENTS = 5
POWER = 3  # of the matrix, in Arnoldi's method
# As shares of the range of growth: the gap below which Krylov's methods are slow, and the
# pressure of mutation below which there is another way.
SLOW_GAP, WEAK_PRESSURE = 1e-3, 0.1


@dataclass(frozen=True)
class Equilibrium:
    """What is known at one rate. There is a `count` if `status` is CONVERGED."""

    value: float
    status: Status
    count: Count | None = None
    residual: float = math.nan
    error: float = math.nan
    """An estimate from above of the frequencies' absolute errors, summed."""
    rare_resolved: bool = False
    gap: float = math.nan


class SequenceSolver:
    """Solves one model at any rate, from any thread. Each answer depends on its rate alone."""

    def __init__(self, model: SequenceModel, options: ScanOptions) -> None:
        self.model, self.options = model, options
        self.census = Census(model.landscape, options.commonest, options.distribution)
        self._local = threading.local()

    @property
    def krylov(self) -> Krylov:
        if not hasattr(self._local, "krylov"):
            self._local.krylov = Krylov(self.model.size, self.model.symmetric)
        return self._local.krylov

    def map[Task, Answer](
        self, work: Callable[[Task], Answer], tasks: Sequence[Task]
    ) -> list[Answer]:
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
        slow = self.is_weak(rate)
        if slow and (found := self._with_weak_mutation(rate)):
            return found
        hasty = not slow and self.model.pressure(rate) < WEAK_PRESSURE * self._range
        found = self.finish(operator, self.from_scratch(operator, TOLERANCE, hasty=hasty))
        if hasty and found.status != Status.CONVERGED:
            again = self._with_weak_mutation(rate)
            if again and again.status <= min(found.status, Status.NOT_UNIQUE):
                return again
            return self.finish(operator, self.from_scratch(operator, TOLERANCE))
        return found

    def is_weak(self, rate: float) -> bool:
        """Whether mutation is too weak to part the fittest genotypes, for Krylov's methods."""
        room = SLOW_GAP * self._range - self.model.pressure(rate)
        return rate == 0 or (room > 0 and float(np.ptp(self._two_fittest)) < room)

    @cached_property
    def _range(self) -> float:
        copies = 1e-300 if self.model.convention == "crow-kimura" else self.model.unit
        return max(float(np.ptp(self.model.growth)), copies)

    @cached_property
    def _two_fittest(self) -> Floats:
        return np.partition(self.model.growth, -2)[-2:].copy()

    def from_scratch(self, operator: Operator, tolerance: float, *, hasty: bool = False) -> Ritz:
        """From an even start. A neighbouring solution could sit on another branch."""
        # A genotype that hardly reproduces can still win, by outliving the others.
        by_fitness = operator.diagonal is None and operator.unit > 0
        np.copyto(self.krylov.start, operator.root if by_fitness else operator.root > 0)
        tolerance = TIGHT if self.options.resolve_rare else tolerance
        if operator.symmetric or not by_fitness or self.model.convention != "eigen":
            return self.krylov.solve(operator, tolerance, hasty=hasty)
        # Arnoldi's steps cost more the more there are, and a power of the matrix needs fewer.
        found = self.krylov.solve(operator.power(POWER), tolerance, hasty=hasty)
        value, second = np.maximum([found.value, found.value - found.gap], 0.0) ** (1 / POWER)
        steps = POWER * found.steps
        return Ritz(value, found.vector, second, value - second, value, found.converged, steps)

    def _with_weak_mutation(self, rate: float) -> Equilibrium | None:
        weak = WeakMutation(self.model, rate)
        if not weak.applies:
            return None
        excess = weak.excess(lambda operator: self.from_scratch(operator, TOLERANCE / 100).value)
        if math.isnan(excess):
            return None
        operator = weak.at(excess)
        ritz = self.from_scratch(operator, TOLERANCE / 100)
        sensitivity = weak.sensitivity(excess, ritz.vector) * (1 + abs(ritz.value - 1) / ROUNDING)
        y = ritz.vector / np.sqrt(excess + weak.deficit)
        found = self.finish(operator, ritz, rounding=ROUNDING * sensitivity)
        if self.options.spectral_gap and found.status != Status.NOT_CONVERGED:
            top = Ritz(excess, y / np.linalg.norm(y), excess, 0.0, weak.pressure, converged=True)
            gap = excess - second_value(self.krylov, weak.shifted(), top)
            return replace(found, gap=max(gap, 0.0) * self.model.unit)
        return found

    def finish(
        self, operator: Operator, ritz: Ritz, *, alone: bool = False, rounding: float = ROUNDING
    ) -> Equilibrium:
        """Look for ties, unless the eigenvalue is known to be `alone`. Then refine, and count."""
        if not ritz.converged:
            return Equilibrium(math.nan, Status.NOT_CONVERGED)
        if sterile := self._win_for_the_sterile(operator, ritz):
            return sterile
        gap, wanted = math.nan, self.options.spectral_gap and operator.unit > 0
        alone = alone or self._outgrows_the_rest(operator, ritz)
        if not (alone or wanted) and ritz.gap > CLEAR_GAP * ritz.scale:
            hidden = gap_to_rival(self.krylov, operator, ritz, self.model.landscape.state_shape)
            ritz = replace(ritz, gap=min(ritz.gap, hidden))
        measures_gap = wanted or ritz.gap <= CLEAR_GAP * ritz.scale
        for refinement in range(MAX_REFINEMENTS + 1):
            if measures_gap and not gap > (CLEAR_GAP * ritz.scale if refinement < 2 else 0):
                ritz = replace(ritz, vector=ritz.vector.copy())
                gap = ritz.value - second_value(self.krylov, operator, ritz)
                if math.isnan(gap):
                    return Equilibrium(math.nan, Status.NOT_CONVERGED)
                ritz = replace(ritz, gap=min(abs(gap), 2 * ritz.scale))
            tie = Equilibrium(
                operator.value(ritz.value), Status.NOT_UNIQUE, gap=abs(gap) * operator.unit
            )
            if ritz.gap <= SMALLEST_GAP * ritz.scale:
                return tie
            found, excess = self.measure(operator, ritz, rounding)
            if excess <= 2 or refinement == MAX_REFINEMENTS:
                break
            np.copyto(self.krylov.start, ritz.vector)
            ritz = self.krylov.solve(
                operator, TOLERANCE / min(excess, 1e3) ** (1 + refinement), gap=ritz.gap
            )
        if not found.residual < 10 * TOLERANCE or gap < -1e3 * SMALLEST_GAP * ritz.scale:
            return Equilibrium(math.nan, Status.NOT_CONVERGED)
        if gap < 0 or not found.error <= MAX_ERROR:
            tied = ritz.gap * ROUNDING < CLEAR_GAP * ritz.scale * rounding
            return tie if tied else Equilibrium(math.nan, Status.NOT_CONVERGED)
        if self.options.resolve_rare and resolve_rare(operator, ritz):
            found = replace(self.measure(operator, ritz, rounding)[0], rare_resolved=True)
        return replace(found, gap=gap * operator.unit)

    def _outgrows_the_rest(self, operator: Operator, ritz: Ritz) -> bool:
        """That rules out a tie, as no other eigenvalue exceeds the second greatest growth."""
        if self.model.convention != "eigen" or not (operator.symmetric and operator.unit):
            return False
        margin = operator.value(ritz.value) - self._two_fittest[0]
        return margin > CLEAR_GAP / 10 * operator.unit * ritz.scale

    def measure(
        self, operator: Operator, ritz: Ritz, rounding: float = ROUNDING
    ) -> tuple[Equilibrium, float]:
        """The population, by one true product, and its residual as a multiple of the tolerance."""
        y, population = ritz.vector, self.krylov.start
        operator.mutate(population, operator.root, y)
        from_births = self.model.convention == "eigen" or operator.unit == 0
        squared, summed = _residuals_and_population(
            population,
            y,
            operator.root,
            operator.diagonal,
            operator.weights,
            ritz.value,
            ritz.scale,
            from_births,
        )
        if operator.yields is not None:
            population *= operator.yields
        goal = max(TOLERANCE * min(ritz.scale, GAP_SLACK * ritz.gap), ROUNDING * ritz.scale)
        value = operator.value(ritz.value)
        error = 2 * (summed + rounding * ritz.scale) / ritz.gap
        count = self._count(operator, value, population)
        found = Equilibrium(value, Status.CONVERGED, count, squared / ritz.scale, error)
        return found, max(squared, summed / SUMMED_SLACK) / goal

    def _count(self, operator: Operator, value: float, population: Floats) -> Count:
        model, unmeasured = self.model, np.zeros(0)
        if model.unmeasured_classes:
            births = UnmeasuredBirths(model.landscape, operator.rate)(model.fitness * population)
            unmeasured = births / max(value + model.mortality.max(), 1e-300)
        return self.census(population, unmeasured)

    def _win_for_the_sterile(self, operator: Operator, ritz: Ritz) -> Equilibrium | None:
        """The answer if genotypes that never reproduce outlive all others."""
        if operator.diagonal is None or operator.root.all():
            return None
        sterile = np.where(operator.root == 0, operator.diagonal, -np.inf)
        lead = (sterile.max() - ritz.value) / (SMALLEST_GAP * ritz.scale)
        if lead < -1:
            return None
        found = self._fittest_wins(operator, sterile)
        return found if lead > 1 else Equilibrium(found.value, Status.NOT_UNIQUE)

    def _fittest_wins(self, operator: Operator, growth: Floats) -> Equilibrium:
        second, best = np.partition(growth, -2)[-2:]
        gap = operator.unit * (best - second) if np.isfinite(second) else math.nan
        value, fittest = operator.value(best), (growth == best).astype(float)
        if np.count_nonzero(self.model.landscape.by_genotype(fittest)) > 1:
            return Equilibrium(value, Status.NOT_UNIQUE, gap=gap)
        count = self._count(operator, value, fittest)
        return Equilibrium(value, Status.CONVERGED, count, 0.0, 0.0, True, gap)


@kernel(fastmath={"reassoc", "contract"})
def _residuals_and_population(
    mutated: Floats,
    y: Floats,
    root: Floats,
    diagonal: Floats | None,
    weights: Floats | None,
    value: float,
    scale: float,
    from_births: bool,
) -> tuple[float, float]:
    """‖Ay - λy‖/‖y‖ in the 2-norm and a weighted 1-norm. M(root·y) turns into x.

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
        weight = 1.0 if weights is None else weights[i]
        summed += weight * abs(residual)
        y_squares += y[i] * y[i]
        y_summed += weight * abs(y[i])
        x = born * (1 / turnover) if from_births else y[i]
        if diagonal is not None and turnover < SLOW_TURNOVER * scale and root[i] > 0:
            x = y[i] / root[i]
        mutated[i] = x if x > 0 else 0.0
    return math.sqrt(squares / y_squares), summed / y_summed
