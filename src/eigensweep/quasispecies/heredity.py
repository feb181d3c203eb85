"""A landscape as one individual meets it, site by site."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats
from eigensweep.intervals import Interval
from eigensweep.quasispecies.mutation import Mutation

STATES = Interval(1, 1000, "[]", "an individual has that many letters at a site")

TraitFitness = Floats | Callable[[Floats], Floats] | None
"""A table for a trait of whole numbers, a function of the trait, or else exp(trait)."""


@dataclass(frozen=True)
class Heredity:
    """Sites that mutate independently, and a fitness that depends on the sum of their effects."""

    copying: Floats
    """The chances (site, to, from), or one such matrix that serves every site."""
    effects: Floats
    """What each (site, state) adds to the trait. A state with -inf is lethal."""
    is_mutant: NDArray[np.bool_]
    """Whether a (site, state) spells another letter than the master has there."""
    fitness: TraitFitness

    @classmethod
    def by_letter(
        cls,
        mutation: Mutation,
        rate: float,
        site_rates: Floats,
        effects: Sequence[Mapping[str, float]],
        master: Sequence[str],
        fitness: TraitFitness = None,
    ) -> Self:
        """From each site's effects by letter. Letters that a site does not list are lethal."""
        copying = mutation.copying(rate * (site_rates if np.ptp(site_rates) else site_rates[0]))
        table = [[site.get(letter, -math.inf) for letter in mutation.letters] for site in effects]
        is_mutant = np.not_equal.outer(np.array(list(master)), np.array(mutation.letters))
        return cls(copying, np.array(table, np.float64), is_mutant, fitness)

    def relative_fitness(self, trait: Floats) -> tuple[Floats, float]:
        """The fitness of each value of the trait over a scale, and that scale's logarithm."""
        if self.fitness is None:
            scale = float(trait.max())
            return np.exp(trait - (scale if scale > -math.inf else 0)), scale
        if trait.min() == -math.inf:
            fitness, viable = np.zeros(trait.size), trait > -math.inf
            if viable.any():
                fitness[viable] = self.relative_fitness(trait[viable])[0]
            return fitness, 0.0
        if callable(self.fitness):
            return self.fitness(trait), 0.0
        return self.fitness[trait.astype(np.int64)], 0.0
