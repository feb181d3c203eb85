"""A full space in which one state stands for all of a site's unmeasured letters."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.mutation import Mutation, even_sharing
from eigensweep.quasispecies.protocol import CourseOptions, MasterColumn, ScanOptions
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.sequences.site import Site
from eigensweep.spelling import option

OTHERS = "?"


class LumpedLandscape(SequenceLandscape):
    """The letter `?` is every letter of the `whole` alphabet that its site does not list.

    These are equally fit and mutate evenly, so their sum follows Eigen's model exactly. The master
    must have no `?`.
    """

    multiplicity: Floats

    def __init__(
        self, fitness: ArrayLike, mortality: ArrayLike, *, whole: Sequence[str], **options: Any
    ) -> None:
        super().__init__(fitness, mortality, **options)
        self.whole = tuple(whole)
        sizes = [
            np.where(np.array(site) == OTHERS, len(whole) - len(site) + 1.0, 1)
            for site in self.alphabets
        ]
        self.multiplicity = reduce(np.multiply.outer, sizes).ravel()
        self.sites = tuple(map(_lumped, self.sites, sizes, strict=True))
        self.varying = [site for site in self.sites if site.rate]

    def equilibria(
        self, mutation_rate: ArrayLike, convention: Convention, options: ScanOptions
    ) -> xr.Dataset:
        if options.spectral_gap:
            raise self._needs_each_letter(option("spectral_gap"))
        self._check(convention)
        return super().equilibria(mutation_rate, convention, options)

    def course(
        self, rate: float, times: Floats, convention: Convention, options: CourseOptions
    ) -> xr.Dataset:
        self._check(convention)
        if isinstance(options.start, str) and options.start == "uniform":
            options = options._replace(start=self.multiplicity)
        return super().course(rate, times, convention, options)

    def master_column(self, rate: float, convention: Convention) -> MasterColumn:
        raise self._needs_each_letter("perturbation theory")

    def _check(self, convention: Convention) -> None:
        if convention == "kozyrev":  # it tells a change within a lump from an exact copy
            raise self._needs_each_letter(option("convention", convention))

    def _needs_each_letter(self, wish: str) -> InputError:
        return InputError(
            f"{wish}: needs the unmeasured letters apart, and {option('missing')} lumps them: give "
            f"{option('alphabet', ''.join(self.whole))} for all, or {option('alphabet', 'seen')}."
        )


class _EvenMutation(Mutation):
    """Even mutation, between lumps of letters that have these sizes."""

    def __init__(self, letters: Sequence[str], sizes: Floats) -> None:
        self.whole = int(sizes.sum())
        changes = sizes[:, None] * (1 - np.eye(sizes.size)) / (self.whole - 1)
        self.mean_total = float(changes.sum(axis=0).mean())
        super().__init__(letters, changes)

    def describe(self) -> str:
        return even_sharing(self.whole)


def _lumped(site: Site, sizes: Floats) -> Site:
    if not site.rate:
        return site
    mutation = _EvenMutation(site.letters, sizes)
    # A spectrum is scaled to a mean total of 1, which the site's rate undoes.
    return replace(site, mutation=mutation, rate=site.rate * mutation.mean_total)
