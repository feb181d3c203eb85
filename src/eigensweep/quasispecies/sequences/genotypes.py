"""The genotypes of the full space: their fitness, their names and their distances."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, as_floats, as_vector
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE, POSITIVE
from eigensweep.quasispecies.sequences.space import LETTERS, SITES, check_space


@dataclass(init=False, eq=False)
class Genotypes:
    """See `SequenceLandscape`."""

    fitness: Floats
    mortality: Floats
    site_rates: Floats
    substitution: Floats | None
    alphabets: tuple[tuple[str, ...], ...]
    missing: NDArray[np.bool_] | None

    def __init__(
        self,
        fitness: ArrayLike,
        mortality: ArrayLike = 0.0,
        *,
        site_rates: ArrayLike = 1.0,
        substitution: ArrayLike | None = None,
        alphabets: Sequence[Sequence[str]] | None = None,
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
        rates = as_vector(site_rates, "site_rates", POSITIVE)
        if rates.size not in (1, len(shape)):
            raise InputError(f"site_rates: has {rates.size} values: give one, or {len(shape)}.")
        self.site_rates = np.where(np.array(shape) > 1, rates, 0.0)
        self.substitution = None if substitution is None else _chances(substitution, shape)
        letters = [range(size) for size in shape] if alphabets is None else alphabets
        self.alphabets = _spelt(letters, shape)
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

    def genotype(self, index: int) -> str:
        """The name of the genotype with this flat index."""
        return str(self.genotypes(np.array([index]))[0])

    def genotypes(self, indices: ArrayLike) -> NDArray[np.str_]:
        """Names for flat indices. Letters longer than a character are joined by hyphens."""
        try:
            places = np.unravel_index(np.asarray(indices), self.fitness.shape)
        except (TypeError, ValueError):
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


def _chances(substitution: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """The matrix without its diagonal, with columns that sum to 1."""
    matrix = np.array(as_floats(substitution, "substitution"))
    if any(matrix.shape != (size, size) for size in shape if size > 1):
        raise InputError(
            f"substitution: has shape {matrix.shape}, and the sites have {shape} letters: "
            "give a square matrix, for an alphabet that all sites share."
        )
    np.fill_diagonal(matrix, 0)
    as_floats(matrix, "substitution", NON_NEGATIVE)
    if not matrix.any(axis=0).all():
        raise InputError("substitution: has an empty column: let every letter become another.")
    return matrix / matrix.sum(axis=0)
