"""The genotypes of the full space: their fitness, their names and their distances."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.mutation import Mutation, as_site_rates
from eigensweep.quasispecies.sequences.site import Site
from eigensweep.quasispecies.sequences.space import LETTERS, SITES, check_space

ROW = 256


@dataclass(init=False, eq=False)
class Genotypes:
    """See `SequenceLandscape`."""

    fitness: Floats
    mortality: Floats
    alphabets: tuple[tuple[str, ...], ...]
    sites: tuple[Site, ...]
    missing: NDArray[np.bool_] | None
    multiplicity: Floats | None = None
    """How many genotypes each entry of the flat array stands for, if not one."""
    assumed: str = ""
    """What the reader of a file assumed, which every result repeats."""

    def __init__(
        self,
        fitness: ArrayLike,
        mortality: ArrayLike = 0.0,
        *,
        site_rates: ArrayLike = 1.0,
        substitution: ArrayLike | None = None,
        alphabets: Sequence[Sequence[str]] | None = None,
        full_alphabet: int | Sequence[str] | None = None,
        codons: bool = False,
        missing: NDArray[np.bool_] | None = None,
    ) -> None:
        check_space(getattr(fitness, "shape", ()), "fitness")
        self.fitness = np.ascontiguousarray(as_floats(fitness, "fitness"))
        shape = self.fitness.shape
        if self.fitness.size < 2:
            raise InputError("fitness: holds one genotype: give an array with one axis per site.")
        if max(shape) > LETTERS.high:
            raise InputError(
                f"fitness: has shape {shape}, so one site has {max(shape):,} letters: give each "
                "site an axis, as with reshape((2,) * length), or use read_landscape for a table."
            )
        self.mortality = as_floats(mortality, "mortality")
        if self.mortality.shape not in ((), shape):
            raise InputError(
                f"mortality: has shape {self.mortality.shape}: give one number, or shape {shape}."
            )
        letters = [range(size) for size in shape] if alphabets is None else alphabets
        self.alphabets = _spelt(letters, shape)
        # A site with one letter never mutates.
        self.site_rates = as_site_rates(site_rates, len(shape)) * (np.array(shape) > 1)

        def site_of(own: tuple[str, ...], rate: float) -> Site:
            whole = own if full_alphabet is None else full_alphabet
            mutation = Mutation(whole, substitution, codons=codons) if rate else Mutation(own)
            return Site(mutation, own, rate)

        self.sites = tuple(map(site_of, self.alphabets, self.site_rates.tolist(), strict=True))
        self.varying = [site for site in self.sites if site.rate]
        self.codons, self.substitution = bool(codons), self.varying[0].mutation.substitution
        self.fastest = max(site.rate * site.mutation.fastest for site in self.varying)
        self.state_shape = tuple(site.states.size for site in self.sites)
        check_space(self.state_shape, "codons")
        if missing is not None and np.shape(missing) != shape:
            raise InputError(f"missing: marks genotypes: give true or false in shape {shape}.")
        self.missing = None if missing is None else np.asarray(missing, dtype=bool)

    @property
    def length(self) -> int:
        return self.fitness.ndim

    @cached_property
    def master(self) -> int:
        """The flat index of the fittest genotype, net of mortality. Of several, the first."""
        return int(
            (self.fitness - self.mortality if self.mortality.ndim else self.fitness).argmax()
        )

    @property
    def master_letters(self) -> list[int]:
        return [int(letter) for letter in np.unravel_index(self.master, self.fitness.shape)]

    def distances(self) -> NDArray[np.uint8]:
        """The Hamming distance of every genotype from the master, as a flat array."""
        return distances(self.fitness.shape, self.master_letters)

    def by_state(self, values: NDArray[Any]) -> NDArray[Any]:
        """A flat array that gives each state the value of the genotype that it spells."""
        if not self.codons or values.size == 1:
            return values.ravel()
        letters = np.ix_(*(site.spelling[site.states] for site in self.sites))
        return values.reshape(self.fitness.shape)[letters].ravel()

    def by_genotype(self, amounts: Floats) -> Floats:
        """A flat array of the sums over each genotype's states."""
        before = 1
        for site in self.sites if self.codons else ():
            spells = np.arange(len(site.letters))[:, None] == site.spelling[site.states]
            amounts = spells.astype(float) @ amounts.reshape(before, site.states.size, -1)
            before *= len(site.letters)
        return amounts.ravel()

    def genotype(self, index: int) -> str:
        """The name of the genotype with this flat index."""
        return str(self.genotypes(np.array([index]))[0])

    def genotypes(self, indices: ArrayLike) -> NDArray[np.str_]:
        """Names for flat indices. Letters longer than a character are joined by hyphens."""
        try:
            places = np.unravel_index(np.asarray(indices), self.fitness.shape)
        except TypeError, ValueError:
            raise InputError(f"index: give whole numbers below {self.fitness.size:,}.") from None
        letters = [np.array(site)[at] for site, at in zip(self.alphabets, places, strict=True)]
        return reduce(lambda left, right: left + self._joint + right, letters)

    def index(self, genotype: str) -> int:
        """The flat index of the genotype with this name."""
        sites = (f"({'|'.join(map(re.escape, site))})" for site in self.alphabets)
        if not (found := re.fullmatch(self._joint.join(sites), str(genotype))):
            raise InputError(
                f"genotype: {genotype!r} is not in the landscape: "
                f"spell it like {self.genotype(0)!r}."
            )
        at = [site.index(one) for site, one in zip(self.alphabets, found.groups(), strict=True)]
        return int(np.ravel_multi_index(at, self.fitness.shape))

    @property
    def _joint(self) -> str:
        return "-" if any(len(letter) != 1 for site in self.alphabets for letter in site) else ""


def space_of(length: int, alphabet_size: int) -> tuple[int, ...]:
    """The shape of a fitness array, if this machine can solve it."""
    shape = (LETTERS.whole(alphabet_size, "alphabet_size"),) * SITES.whole(length, "length")
    check_space(shape, "length")
    return shape


def middle(shape: Sequence[int]) -> int:
    """The site at which a space is cut into rows, which are long enough for vector loops."""
    return max((site for site in range(len(shape)) if math.prod(shape[site:]) >= ROW), default=0)


def distances(shape: Sequence[int], origin: Sequence[int]) -> NDArray[np.uint8]:
    """The Hamming distance of every genotype from `origin`, as a flat array."""
    total = np.zeros(1, np.uint8)
    for size, letter in zip(shape[::-1], origin[::-1], strict=True):
        total = np.add.outer(np.arange(size) != letter, total).ravel()
    return total


def _spelt(alphabets: Any, shape: tuple[int, ...]) -> tuple[tuple[str, ...], ...]:
    with suppress(TypeError):
        spelt = tuple(tuple(map(str, alphabet)) for alphabet in alphabets)
        if tuple(map(len, spelt)) == tuple(len(set(site)) for site in spelt) == shape:
            return spelt
    raise InputError(f"alphabets: give one for each site, with {shape} different letters.")
