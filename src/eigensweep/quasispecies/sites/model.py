"""Fitness and mutation at each site, and the equilibrium of each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, Integers, as_floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.limits import FECUNDITY, FITNESS
from eigensweep.quasispecies.mutation import AMINO_ACIDS, Mutation, as_site_rates
from eigensweep.quasispecies.sites.perron import perron_vectors

MAX_LETTERS = 256


class Sites:
    """The arrays behind `IndependentSites`, which describes the arguments.

    A *state* is what mutates: a letter or, with codons, a codon.
    """

    fitness: Floats
    """(site, letter), with zeros for the letters that were given no column."""
    spelling: Integers
    """The letter that each state spells."""
    wildtype: Integers | None
    master: Integers
    """The fittest letter of each site. Of several, the wild type's, or else the first."""
    assumed = ""
    """What a reader assumed of the measurements, for the results to repeat."""

    def __init__(
        self,
        fitness: ArrayLike,
        *,
        alphabet: Sequence[str] | None = None,
        full_alphabet: Sequence[str] | None = None,
        site_rates: ArrayLike = 1.0,
        substitution: ArrayLike | None = None,
        codons: bool = False,
        wildtype: Sequence[str] | None = None,
        positions: ArrayLike | None = None,
        fecundity: float | None = None,
    ) -> None:
        given = as_floats(fitness, "fitness", FITNESS)
        if given.ndim != 2 or not 2 <= given.shape[1] <= MAX_LETTERS:
            raise InputError(
                f"fitness: has shape {given.shape}: give a row for each site, and a column for "
                f"each of 2 to {MAX_LETTERS} letters."
            )
        length, count = given.shape
        if isinstance(fitness, pd.DataFrame):
            alphabet = list(fitness.columns) if alphabet is None else alphabet
            positions = list(fitness.index) if positions is None else positions
        unnamed = AMINO_ACIDS if codons else range(count)
        letters = tuple(map(str, unnamed if alphabet is None else alphabet))
        if not len(letters) == len(set(letters)) == count:
            raise InputError(f"alphabet: give {count} different letters, one for each column.")
        self.mutation = Mutation(full_alphabet or letters, substitution, codons=codons)
        if strange := set(letters) - set(self.mutation.letters):
            remedy = "amino acids in one letter" if codons else "letters of full_alphabet"
            raise InputError(f"alphabet: has {min(strange)!r}: give {remedy}.")
        self.alphabet = tuple(dict.fromkeys([*letters, *map(str, self.mutation.letters)]))
        self.spelling = np.array([self.alphabet.index(each) for each in self.mutation.letters])
        self.fitness = np.pad(given, ((0, 0), (0, len(self.alphabet) - count)))
        self.site_rates = as_site_rates(site_rates, length)
        self.fastest = float(self.mutation.fastest * self.site_rates.max())
        self.positions = np.arange(1, length + 1) if positions is None else np.array(positions)
        if self.positions.shape != (length,):
            raise InputError(f"positions: give {length:,}, one for each site.")
        if not (alive := given.any(axis=1)).all():
            raise InputError(
                f"fitness: is zero for every letter at site {self.positions[alive.argmin()]}, so "
                "nothing reproduces: give one of them a fitness, or leave the site out."
            )
        self.master = self.fitness.argmax(axis=1)
        self.wildtype = None if wildtype is None else self.letters_of(wildtype, "wildtype")
        if self.wildtype is not None:
            as_fit = self.fitness[np.arange(length), self.wildtype] == self.fitness.max(axis=1)
            self.master = np.where(as_fit, self.wildtype, self.master)
        if fecundity is not None:
            FECUNDITY.check(fecundity, "fecundity")
        self.fecundity = fecundity

    @property
    def length(self) -> int:
        """The number of sites."""
        return len(self.fitness)

    @cached_property
    def log_master_fitness(self) -> float:
        return float(np.log(self.fitness.max(axis=1)).sum())

    @cached_property
    def weights(self) -> Floats:
        """(state, site): fitness relative to the site's fittest letter."""
        return np.ascontiguousarray((self.fitness.T / self.fitness.max(axis=1))[self.spelling])

    @cached_property
    def costs(self) -> Floats:
        return 1 - self.weights

    @cached_property
    def _speeds(self) -> tuple[Floats, Integers]:
        return np.unique(self.site_rates, return_inverse=True)

    @property
    def deleterious_sites(self) -> float:
        """The master's rate of deleterious mutation, U, over the mutation rate.

        Each of its letters counts with the state that has the least such rate.
        """
        fittest = self.weights == 1
        harm = self.mutation.generator.T @ ~fittest
        return float(self.site_rates @ harm.min(axis=0, where=fittest, initial=np.inf))

    def genotype(self, letters: Integers) -> str:
        """The name of the genotype with these letters, given by their place in the alphabet."""
        if any(len(letter) != 1 for letter in self.alphabet):
            return "-".join(np.array(self.alphabet)[letters])
        return np.array(self.alphabet)[letters].view(f"U{self.length}").item()

    def letters_of(self, genotype: Sequence[str], place: str) -> Integers:
        """The inverse of `genotype`. `place` starts the message if it is none."""
        if isinstance(genotype, str) and any(len(letter) != 1 for letter in self.alphabet):
            genotype = genotype.split("-")
        codes = {letter: code for code, letter in enumerate(self.alphabet)}
        letters = [codes.get(str(each)) for each in genotype]
        if len(letters) != self.length or None in letters:
            raise InputError(
                f"{place}: {str(genotype)[:40]!r} is not in the landscape: give one of "
                f"{', '.join(self.alphabet)} for each of the {self.length:,} sites."
            )
        return np.array(letters)

    def by_letter(self, states: Floats) -> Floats:
        """Frequencies over (..., state, site), summed over the states of each letter."""
        spells = self.spelling == np.arange(len(self.alphabet))[:, None]
        return states if np.array_equal(spells, np.eye(len(spells))) else spells @ states

    def settle(self, rate: float, out: Floats) -> NDArray[np.int8]:
        """Set `out`, over (state, site), to the equilibrium. Returns each site's `Status`."""
        speeds, group = self._speeds
        return perron_vectors(self.mutation.copying(rate * speeds), group, self.weights, out)

    def settle_apart(self, sites: Integers, rates: Floats) -> Floats:
        """The equilibria of some sites, over (letter, site), each at a rate of its own."""
        weights = np.ascontiguousarray(self.weights[:, sites])
        copying, out = self.mutation.copying(rates * self.site_rates[sites]), np.empty_like(weights)
        perron_vectors(copying, np.arange(len(sites)), weights, out)
        return self.by_letter(out)

    def log_relative_fitness(self, states: Floats) -> float:
        """ln(mean fitness / the master's), for frequencies over (state, site)."""
        loads = np.einsum("is,is->s", self.costs, states)
        with np.errstate(divide="ignore"):
            if loads.max() < 0.5:
                return float(np.log1p(-loads).sum())
            return float(np.log(np.einsum("is,is->s", self.weights, states)).sum())
