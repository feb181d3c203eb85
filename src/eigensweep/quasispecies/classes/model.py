"""Fitness by Hamming class, and the model's matrix on the classes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaln

from eigensweep.arrays import Floats
from eigensweep.linalg.matrices import Matrix
from eigensweep.quasispecies.classes.band import mutation_band
from eigensweep.quasispecies.classes.band_perron import Extended
from eigensweep.quasispecies.conventions import check_fitness, split_matrix
from eigensweep.quasispecies.limits import Convention, check_class_rates, usual_reach
from eigensweep.quasispecies.mutation import check_rates


@dataclass(eq=False)
class Classes:
    fitness: Floats
    alphabet_size: int
    mortality: Floats

    @property
    def length(self) -> int:
        return self.fitness.size - 1

    def check_rates(self, mutation_rate: ArrayLike, convention: Convention) -> Floats:
        """The rates as a vector, if the model and the class solver take them."""
        check_fitness(self.fitness, convention)
        rates = check_rates(mutation_rate, 1.0, convention)
        check_class_rates(self.length, rates.tolist(), convention)
        return rates


def log_class_sizes(landscape: Classes) -> Floats:
    distance = np.arange(landscape.length + 1)
    log_factorial = gammaln(distance + 1.0)
    log_binomial = log_factorial[-1] - log_factorial - log_factorial[::-1]
    return log_binomial + distance * math.log(landscape.alphabet_size - 1)


def class_matrix(landscape: Classes, rate: float, convention: Convention) -> Matrix:
    """The model's sparse matrix on the classes, without jumps that are rarer than 1e-30."""
    rate = landscape.check_rates(rate, convention).item()
    length, letters = landscape.length, landscape.alphabet_size
    exact_copy = 0 if convention == "crow-kimura" else math.exp(length * math.log1p(-rate))
    weight, diagonal = split_matrix(landscape.fitness, landscape.mortality, exact_copy, convention)
    if convention == "crow-kimura":
        distance = np.arange(length + 1)
        onward, back = rate * (length - distance), rate * distance / (letters - 1)
        bands = [onward[:-1], diagonal - onward - back, back[1:]]
        return sparse.diags_array(bands, offsets=[-1, 0, 1], format="csr")
    if rate == 0:
        return sparse.diags_array(weight + diagonal, format="csr")
    reach = usual_reach(length, rate)
    band = Extended(*mutation_band(length, letters, rate, weight, reach, reach)).plain()
    band[:, reach] += diagonal
    offsets = reach - np.arange(2 * reach + 1)
    return sparse.dia_array((band.T, offsets), shape=(length + 1, length + 1)).tocsr()
