"""Landscapes with a fitness for every sequence."""

from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats
from eigensweep.errors import check_kind
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.heredity import Heredity
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.protocol import (
    CourseOptions,
    Landscape,
    MasterColumn,
    ScanOptions,
    Transition,
    Types,
    check_scan,
)
from eigensweep.quasispecies.search import locate
from eigensweep.quasispecies.sequences.dynamics import course, master_column
from eigensweep.quasispecies.sequences.genotypes import Genotypes, distances, space_of
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.operator import copying
from eigensweep.quasispecies.sequences.scan import scan_sequences


class SequenceLandscape(Genotypes, Landscape):
    """A landscape with a fitness for every sequence.

    Parameters
    ----------
    fitness
        An array with one axis per site, as long as that site's number of letters. Zero is lethal.
    mortality
        One death rate, or an array like `fitness`.
    site_rates
        A factor on the mutation rate, for all sites or for each. A site with one letter never
        mutates.
    substitution
        The spectrum: entry (i, j) is the rate at which letter j of the whole alphabet becomes i.
        It is scaled as a whole, as in `Mutation`. By default all changes are as likely.
    alphabets
        The letters of each site. By default 0, 1, ...
    full_alphabet
        The letters that every site can mutate to, or their number. Those that a site's axis lacks
        are lethal. By default a site has its own letters only.
    codons
        The letters are amino acids, and their codons mutate. `substitution` is then over ACGT.
    missing
        True for the genotypes that were not measured.

    Examples
    --------
    >>> from eigensweep.quasispecies import SequenceLandscape, scan
    >>> fitness = [[1.0, 0.5], [0.5, 0.9]]
    >>> two = SequenceLandscape(fitness, alphabets=["AG", "CT"], full_alphabet="ACGT")
    >>> scan(two, 0.01).most_frequent.item()
    'AC'
    """

    @classmethod
    def from_classes(cls, classes: ClassLandscape, **options: Any) -> Self:
        """The same landscape on the full space, with the master all zeros."""
        check_kind(classes, ClassLandscape, "classes", "a ClassLandscape")
        shape = space_of(classes.length, classes.alphabet_size)
        distance = distances(shape, [0] * classes.length).reshape(shape)
        deaths = classes.mortality
        return cls(
            classes.fitness[distance], deaths[distance] if np.ptp(deaths) else deaths[0], **options
        )

    @classmethod
    def single_peak(cls, length: int, *heights: float, **options: Any) -> Self:
        """`ClassLandscape.single_peak` on the full space."""
        return cls.from_classes(ClassLandscape.single_peak(length, *heights, **options))

    def equilibria(
        self, mutation_rate: ArrayLike, convention: Convention, options: ScanOptions
    ) -> xr.Dataset:
        return scan_sequences(SequenceModel(self, convention), mutation_rate, options)

    def course(
        self, rate: float, times: Floats, convention: Convention, options: CourseOptions
    ) -> xr.Dataset:
        return course(SequenceModel(self, convention), rate, times, options)

    def transitions(self, scanned: xr.Dataset) -> list[Transition]:
        check_scan(str(np.asarray(getattr(scanned, "master", ""))) == self.genotype(self.master))
        return locate(self, scanned)

    def contenders(self, scanned: xr.Dataset) -> tuple[NDArray[np.str_], Floats]:
        return scanned.commonest.values, scanned.commonest_frequency.values

    def standing(self, genotype: str, rate: float, convention: Convention) -> float:
        options = ScanOptions(distribution=True, resolve_rare=False)
        frequencies = self.equilibria(rate, convention, options).distribution.values[0]
        each = frequencies if self.multiplicity is None else frequencies / self.multiplicity
        return each[self.index(genotype)] / each.max()

    def types(self, rate: float) -> Types:
        fitness = self.by_state(self.fitness)
        product, ones = copying(self.varying, rate), np.ones(fitness.size)

        def mutate(frequencies: Floats) -> Floats:
            out = np.empty(fitness.size)
            product(out, ones, np.ascontiguousarray(frequencies, dtype=float))
            return out

        return Types(fitness, self.by_state(self.distances()), self.state_shape, mutate)

    def heredity(self, rate: float) -> Heredity:
        """The trait is the flat index. A last, lethal state stands for all unmeasured letters."""
        states = max(site.states.size + site.loses for site in self.sites)
        chances = np.zeros((self.length, states, states))
        letters = np.full((self.length, states), -np.inf)
        for site, matrix, spelt in zip(self.sites, chances, letters, strict=True):
            kept = site.states.size
            matrix[:kept, :kept], spelt[:kept] = site.copying(rate), site.spelling[site.states]
            matrix[-1, :kept] += site.loses * (1 - matrix[:, :kept].sum(axis=0))
        strides = np.array(self.fitness.strides)[:, None] // self.fitness.itemsize
        is_mutant = letters != np.array(self.master_letters)[:, None]
        return Heredity(chances, letters * strides, is_mutant, self.fitness.ravel())

    def master_column(self, rate: float, convention: Convention) -> MasterColumn:
        return master_column(SequenceModel(self, convention), rate)
