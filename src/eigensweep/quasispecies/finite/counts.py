"""A population as a count of each type, at a cost that does not grow with its size."""

from functools import reduce

import numpy as np
from numpy.random import Generator

from eigensweep.arrays import Floats
from eigensweep.quasispecies.finite.generations import cross, multinomial, run_by_matrix, select
from eigensweep.quasispecies.finite.limits import AS_FIT
from eigensweep.quasispecies.heredity import Heredity
from eigensweep.quasispecies.protocol import Types

FEW_TYPES = 512  # up to here mutation is a matrix, and a whole run is one compiled loop


class Counts:
    """Each generation is one exact product and one multinomial draw."""

    def __init__(self, types: Types, size: int, recombination: float, log_scale: float = 0) -> None:
        self.types, self.size, self.recombination = types, size, recombination
        # One more type, which is lethal, takes the offspring with letters that no type has.
        self.fitness = np.append(types.fitness / (types.fitness.max() or 1), 0)
        self.log_scale = log_scale + np.log(types.fitness.max() or 1)
        self.distance = np.append(types.distance, 1).astype(np.int32)
        self.working_bytes = 60.0 * self.fitness.size
        self._matrix = None
        if self.fitness.size <= FEW_TYPES and not recombination:
            parents = np.eye(self.fitness.size)
            self._matrix = np.array([self._offspring(each, each.copy()) for each in parents])
        self.gains_from_threads = self._matrix is not None or self.fitness.size > 30_000

    def run(self, generations: int, generator: Generator, floor: float) -> Floats:
        """Log mean fitness, master frequency, mean distance and peak frequency by generation.

        The run ends early, and leaves NaN, once the last is at most `floor`.
        """
        course = np.full((generations + 1, 4), np.nan)
        counts = np.zeros(self.fitness.size, np.int64)
        founder = generator.choice(np.flatnonzero(self.distance == 0))  # codons make several
        counts[founder] = self.size
        state = counts, self.fitness, self.distance, AS_FIT * self.fitness[founder]
        if self._matrix is not None:
            run_by_matrix(*state, self._matrix, generator, floor * self.size, course)
        else:
            parents, expected = np.empty((2, counts.size))
            for record in course:
                select(*state, parents, record)
                if not record[0] or record[3] <= floor * self.size:
                    break
                multinomial(self._offspring(parents, expected), self.size, generator, counts)
        course[:, [0, 1, 3]] /= self.size
        with np.errstate(divide="ignore"):
            course[:, 0] = np.log(course[:, 0]) + self.log_scale
        return course

    def _offspring(self, parents: Floats, expected: Floats) -> Floats:
        listed = parents[:-1]
        if self.recombination:
            listed = cross(listed, np.array(self.types.shape), self.recombination)
        np.maximum(self.types.mutate(listed), 0, out=expected[:-1])
        lost = 1 - expected[:-1].sum()
        expected[-1] = lost if lost > 1e-13 else 0
        return expected


def listed_types(heredity: Heredity) -> tuple[Types, float]:
    """Every genotype of a short sequence, and the logarithm of the scale of their fitness."""
    length, states = heredity.effects.shape
    copying = np.broadcast_to(heredity.copying, (length, states, states))

    def mutate(frequencies: Floats) -> Floats:
        for matrix in copying:  # each site in turn moves from the front to the back
            frequencies = frequencies.reshape(states, -1).T @ matrix.T
        return frequencies.ravel()

    trait, distance = (
        reduce(np.add.outer, sites).ravel()
        for sites in (heredity.effects, heredity.is_mutant.astype(np.int32))
    )
    fitness, log_scale = heredity.relative_fitness(trait)
    return Types(fitness, distance, (states,) * length, mutate), log_scale
