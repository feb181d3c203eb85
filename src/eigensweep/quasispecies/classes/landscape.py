"""Landscapes whose fitness depends on the Hamming distance from the master alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_floats, as_vector
from eigensweep.errors import InputError
from eigensweep.quasispecies.limits import ALPHABET_SIZE, CLASS_LENGTH, check_numbers


@dataclass(init=False, eq=False)
class ClassLandscape:
    """`fitness[d]` and `mortality[d]` hold for every sequence at distance d = 0, ..., length.

    One mortality may stand for all classes. In the "crow-kimura" convention, fitness is a
    Malthusian growth rate and may be negative.
    """

    fitness: Floats
    alphabet_size: int
    mortality: Floats

    def __init__(
        self, fitness: ArrayLike, alphabet_size: int = 2, mortality: ArrayLike = 0.0
    ) -> None:
        self.fitness = as_vector(fitness, "fitness")
        CLASS_LENGTH.check(self.length, "fitness: its length less one")
        self.alphabet_size = ALPHABET_SIZE.whole(alphabet_size, "alphabet_size")
        deaths = as_floats(mortality, "mortality")
        if deaths.shape not in ((), self.fitness.shape):
            raise InputError(
                f"mortality: has shape {deaths.shape}: give one number, or {self.fitness.size}."
            )
        self.mortality = np.full(self.fitness.shape, deaths)

    @property
    def length(self) -> int:
        return self.fitness.size - 1

    @classmethod
    def single_peak(
        cls,
        length: int,
        peak: float = 10.0,
        background: float = 1.0,
        *,
        alphabet_size: int = 2,
        peak_mortality: float = 0.0,
        background_mortality: float = 0.0,
    ) -> Self:
        """The master has fitness `peak`, and every other sequence `background`."""
        check_numbers(
            peak=peak,
            background=background,
            peak_mortality=peak_mortality,
            background_mortality=background_mortality,
        )
        master = np.arange(CLASS_LENGTH.whole(length, "length") + 1) == 0
        mortality = np.where(master, peak_mortality, background_mortality)
        return cls(np.where(master, peak, background), alphabet_size, mortality)
