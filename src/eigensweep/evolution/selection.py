"""Mutation with selection: the matrix of eqs. (6) and (7), its Perron vector and its dynamics."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.evolution.equilibrium import perron_of_paths
from eigensweep.evolution.limits import BETA
from eigensweep.evolution.outcome import PathOutcome, PathSumError
from eigensweep.evolution.sums.paths import Paths
from eigensweep.evolution.sums.symmetry import Lumping, lump


@dataclass(frozen=True)
class Quasispecies:
    """The Perron pair of Q, as `MutationGraph.quasispecies` gives it.

    Attributes
    ----------
    eigenvalue : float
        The growth rate. It is inf where the paths diverge.
    frequency : numpy.ndarray
        It follows the graph's states, and sums to 1. NaN unless the outcome is CONVERGED.
    outcome : PathOutcome
        How the solve ended.

    Examples
    --------
    >>> from eigensweep.evolution import MutationGraph, point_mutation
    >>> graph = MutationGraph.explore("AA", [point_mutation("AC")])
    >>> found = graph.quasispecies(alpha=4, beta=2, risk=lambda text: text.count("A"))
    >>> graph.states[found.frequency.argmax()]
    'CC'
    """

    eigenvalue: float
    frequency: Floats
    outcome: PathOutcome

    @property
    def effective_states(self) -> float:
        return float(effective_states(self.frequency))


def effective_states(frequency: Floats) -> Floats:
    """The participation ratio 1/Σx²: 1 on a single state, and n when spread evenly over n."""
    return 1 / np.sum(frequency**2, axis=-1)


class Selection:
    """A graph's paths, with a risk R for each state."""

    def __init__(self, paths: Paths, risk: Floats, *, keep_returns: bool = False) -> None:
        self.paths, self.risk, self._keep_returns = paths, risk, keep_returns

    def matrix(self, alpha: float, beta: float) -> LinearOperator:
        fitness, returns = self._fitness(beta), self._returns(alpha)
        solver = self.paths.solver(alpha)

        def offspring(population: Floats) -> Floats:
            population = np.asarray(population, dtype=np.float64).ravel()
            if population.min() < 0:
                return offspring(np.maximum(population, 0)) - offspring(np.maximum(-population, 0))
            mutants = solver.solve(solver.matrix @ population) - returns * population
            return np.maximum(mutants, 0) + fitness * population

        return LinearOperator(solver.matrix.shape, offspring, dtype=np.float64)

    def quasispecies(self, alpha: float, beta: float) -> Quasispecies:
        fitness = self._fitness(beta)
        try:
            returns = self._returns(alpha)
        except PathSumError as error:
            value = math.inf if error.outcome == PathOutcome.DIVERGES else math.nan
            return Quasispecies(value, np.full(fitness.size, np.nan), error.outcome)
        lumping = self._lumping
        value, vector, outcome = perron_of_paths(
            lumping.flows, alpha, fitness[lumping.member], returns[lumping.member]
        )
        frequency = vector[lumping.label]
        return Quasispecies(float(value), frequency / frequency.sum(), outcome)

    @cached_property
    def _lumping(self) -> Lumping:
        flows = self.paths.flows
        if flows.components.any():  # lumping would hide a tie between separate equilibria
            return Lumping.of_single_states(flows)
        alike = [] if self._keep_returns else [self.paths.returning.alike]
        return lump(flows, self.risk, *alike)

    def _returns(self, alpha: float) -> Floats:
        self.paths.check(alpha)
        return np.zeros(self.risk.size) if self._keep_returns else self.paths.returns(alpha)

    def _fitness(self, beta: float) -> Floats:
        BETA.check(beta, "beta")
        lethal = np.isinf(self.risk)
        exponent = -beta * np.where(lethal, 0, self.risk)
        if exponent.max() > 600:
            raise InputError(
                f"risk: exp(-βR) overflows at β = {beta:g} and R = {self.risk.min():g}: "
                "lower beta, or scale the risk."
            )
        return np.where(lethal, 0, np.exp(exponent))
