"""Landscapes with a fitness for every sequence."""

from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_floats, labelled
from eigensweep.errors import InputError, check_kind
from eigensweep.linalg.dynamics import trajectory
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.mutation import Mutation
from eigensweep.quasispecies.protocol import (
    Landscape,
    MasterColumn,
    ScanOptions,
    Transition,
    Types,
    check_scan,
)
from eigensweep.quasispecies.search import locate
from eigensweep.quasispecies.sequences.census import Census
from eigensweep.quasispecies.sequences.genotypes import Genotypes, distances, space_of
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.scan import (
    DISTRIBUTION,
    check_room,
    landscape_attributes,
    population_variables,
    scan_sequences,
)
from eigensweep.quasispecies.summaries import growth_variable


class SequenceLandscape(Genotypes, Landscape):
    """`fitness` has one axis per site, as long as that site's alphabet. Zero is lethal.

    `mortality` is one number, or an array like `fitness`. Site s mutates at `site_rates[s]` times
    the mutation rate. A miscopied letter j becomes letter i in proportion to
    `substitution[i, j]`, by default evenly. `alphabets` names the letters of each site, and
    `missing` marks genotypes that were not measured. A site with one letter never mutates.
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
        return scan_sequences(self, mutation_rate, convention, options)

    def course(
        self,
        mutation_rate: float,
        times: Floats,
        convention: Convention,
        *,
        start: str | ArrayLike,
        discrete: bool,
        distribution: bool,
    ) -> xr.Dataset:
        model, census = SequenceModel(self, convention), Census(self, 5)
        check_room(model.size, times.size * distribution)
        matrix, shift = model.at(model.check_rates(mutation_rate).item()).non_negative()
        states = trajectory(matrix, self._start(start), times, discrete=discrete, shift=shift)
        seen = [(census(x), x if distribution else None, value) for x, value in states]
        counts, rows, growth = zip(*seen, strict=True)
        variables = population_variables("time", counts, self, census.commonest)
        if distribution:
            variables["distribution"] = labelled("time genotype", rows, DISTRIBUTION)
        variables |= growth_variable("time", growth)
        return xr.Dataset(variables, attrs=landscape_attributes(self))

    def _start(self, start: str | ArrayLike) -> Floats:
        shape, size = self.fitness.shape, self.fitness.size
        if not isinstance(start, str):
            given = as_floats(start, "start")
            if given.shape not in (shape, (size,)):
                raise InputError(f"start: has shape {given.shape}: give the fitness's, {shape}.")
            return given.ravel()
        if start == "uniform":
            return np.ones(size)
        return np.eye(1, size, self.master if start == "master" else self.index(start))[0]

    def transitions(self, scanned: xr.Dataset) -> list[Transition]:
        check_scan(str(np.asarray(getattr(scanned, "master", ""))) == self.genotype(self.master))
        return locate(
            self,
            scanned,
            lambda found: (found.commonest.values, found.commonest_frequency.values),
            self.fitness.size,
        )

    def site_matrices(self, rate: float) -> list[Floats]:
        return [
            Mutation(size, self.substitution if size > 1 else None).copying(rate * factor)
            for size, factor in zip(self.fitness.shape, self.site_rates, strict=True)
        ]

    def types(self, rate: float) -> Types:
        shape = self.fitness.shape
        distance = distances(shape, [int(at) for at in np.unravel_index(self.master, shape)])
        flat = Genotypes(
            np.ones(shape),
            site_rates=self.site_rates + (self.site_rates == 0),
            substitution=self.substitution,
        )
        mutate = SequenceModel(flat, "eigen").at(rate).non_negative()[0].matvec
        return Types(self.fitness.ravel(), distance, shape, mutate)

    def master_column(self, rate: float, convention: Convention) -> MasterColumn:
        operator, shape = SequenceModel(self, convention).at(rate), self.fitness.shape
        distance = distances(shape, [int(at) for at in np.unravel_index(self.master, shape)])
        matrix, shift = operator.non_negative()
        column = matrix @ self._start("master") - shift * (distance == 0)
        own = operator.unit * operator.own_growth()
        return MasterColumn(column, own[self.master] - own, distance)
