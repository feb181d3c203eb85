"""Landscapes whose fitness depends on the Hamming distance from the master alone."""

from typing import Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, as_floats, as_vector
from eigensweep.errors import InputError
from eigensweep.linalg.dynamics import trajectory
from eigensweep.quasispecies.classes.model import Classes, class_matrix, log_class_sizes
from eigensweep.quasispecies.classes.scan import assumptions, log_genotype_frequency, scan_classes
from eigensweep.quasispecies.heredity import STATES, Heredity
from eigensweep.quasispecies.limits import ALPHABET_SIZE, CLASS_LENGTH, Convention, check_numbers
from eigensweep.quasispecies.mutation import Mutation
from eigensweep.quasispecies.protocol import (
    CourseOptions,
    Landscape,
    MasterColumn,
    ScanOptions,
    Transition,
    Types,
)
from eigensweep.quasispecies.search import locate
from eigensweep.quasispecies.summaries import class_variables, diversity_variables, growth_variable


class ClassLandscape(Classes, Landscape):
    """A landscape whose fitness depends on the Hamming distance from the master alone.

    Parameters
    ----------
    fitness
        `fitness[d]` holds for every sequence at distance d = 0, ..., length. In the "crow-kimura"
        convention it is a Malthusian growth rate, and may be negative.
    alphabet_size
        The number of letters at each site.
    mortality
        One death rate, or one for each distance.

    Examples
    --------
    >>> from eigensweep.quasispecies import ClassLandscape
    >>> ClassLandscape([10] + [1] * 1000, alphabet_size=4).length
    1000
    """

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
        """The master has fitness `peak`, and every other sequence `background`.

        Parameters
        ----------
        length
            The number of sites.
        peak, background
            The fitness of the master, and of every other sequence.
        alphabet_size
            The number of letters at each site.
        peak_mortality, background_mortality
            Their death rates.

        Returns
        -------
        ClassLandscape
            The landscape, by distance from the master.

        Examples
        --------
        >>> from eigensweep.quasispecies import landscapes
        >>> landscapes.single_peak(3).fitness.tolist()
        [10.0, 1.0, 1.0, 1.0]
        """
        check_numbers(
            peak=peak,
            background=background,
            peak_mortality=peak_mortality,
            background_mortality=background_mortality,
        )
        master = np.arange(CLASS_LENGTH.whole(length, "length") + 1) == 0
        mortality = np.where(master, peak_mortality, background_mortality)
        return cls(np.where(master, peak, background), alphabet_size, mortality)

    def equilibria(
        self, mutation_rate: ArrayLike, convention: Convention, options: ScanOptions
    ) -> xr.Dataset:
        options.refuse("classes", allowed=["resolve_rare"])
        result = scan_classes(self, mutation_rate, convention)
        log, frequency = log_genotype_frequency(self, result), result.class_frequency.to_numpy()
        entropy = -(frequency * np.where(frequency == 0, 0, log)).sum(axis=1)
        # On long sequences the effective number of genotypes is past the range of a double.
        with np.errstate(over="ignore", divide="ignore"):
            participation = 1 / (frequency * np.exp(log)).sum(axis=1)
        return result.assign(diversity_variables("mutation_rate", entropy, participation))

    def course(
        self, rate: float, times: Floats, convention: Convention, options: CourseOptions
    ) -> xr.Dataset:
        ScanOptions(distribution=options.distribution).refuse("classes", allowed=[])
        matrix = class_matrix(self, rate, convention)
        states = trajectory(matrix, self._start(options.start), times, discrete=options.discrete)
        rows, growth = zip(*states, strict=True)
        variables = class_variables("time", np.array(rows)) | growth_variable("time", growth)
        return xr.Dataset(variables, attrs={"assumptions": assumptions(self, convention)})

    def _start(self, start: str | ArrayLike) -> ArrayLike:
        if not isinstance(start, str):
            return start
        if start == "uniform":
            return np.exp(log_class_sizes(self) - log_class_sizes(self).max())
        if start == "master":
            return np.eye(1, self.fitness.size)[0]
        raise InputError(f"start: is {start!r}: give 'master', 'uniform' or class frequencies.")

    def transitions(self, scanned: xr.Dataset) -> list[Transition]:
        return locate(self, scanned)

    def contenders(self, scanned: xr.Dataset) -> tuple[NDArray[np.str_], Floats]:
        log = log_genotype_frequency(self, scanned)
        log -= log.max(axis=1, keepdims=True)
        classes = np.argsort(-log.round(8), axis=1, kind="stable")[:, :5]
        shares = np.exp(np.take_along_axis(log, classes, axis=1))
        return np.char.add("class ", classes.astype(str)), shares

    def standing(self, genotype: str, rate: float, convention: Convention) -> float:
        log = log_genotype_frequency(self, scan_classes(self, rate, convention))[0]
        return np.exp(log[int(genotype.removeprefix("class "))] - log.max())

    def types(self, rate: float) -> Types:
        flat = Classes(np.ones_like(self.fitness), self.alphabet_size, np.zeros_like(self.fitness))
        matrix = class_matrix(flat, rate, "eigen").tocsc()

        def mutate(frequencies: Floats) -> Floats:
            if self.length < 1000:  # where picking columns takes longer than using all
                return matrix @ frequencies
            occupied = np.flatnonzero(frequencies > 0)
            return matrix[:, occupied] @ frequencies[occupied]

        return Types(self.fitness, np.arange(self.fitness.size), self.fitness.shape, mutate)

    def heredity(self, rate: float) -> Heredity:
        mutation = Mutation(STATES.whole(self.alphabet_size, "alphabet_size"))
        distance = {letter: float(letter != "0") for letter in mutation.letters}
        sites = np.ones(self.length), [distance] * self.length, "0" * self.length
        return Heredity.by_letter(mutation, rate, *sites, self.fitness)

    def master_column(self, rate: float, convention: Convention) -> MasterColumn:
        column = class_matrix(self, rate, convention) @ self._start("master")
        exact_copy = 1 if convention == "crow-kimura" else (1 - rate) ** self.length
        own = self.fitness * exact_copy - self.mortality
        return MasterColumn(column, own[0] - own, np.arange(own.size))
