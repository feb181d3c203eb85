"""How a population on a landscape moves in time."""

import math

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy import sparse

from eigensweep.arrays import Floats, as_floats, labelled
from eigensweep.errors import InputError
from eigensweep.linalg.dynamics import as_times, trajectory
from eigensweep.linalg.matrices import Matrix
from eigensweep.quasispecies.classes.band import mutation_band
from eigensweep.quasispecies.classes.band_perron import Wide
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.classes.solver import log_class_sizes
from eigensweep.quasispecies.conventions import check_model, split_matrix
from eigensweep.quasispecies.limits import (
    Convention,
    check_class_rates,
    check_convention,
    usual_reach,
)
from eigensweep.quasispecies.scans import Landscape, check_landscape
from eigensweep.quasispecies.sequences.census import Census
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.scan import (
    DISTRIBUTION,
    check_room,
    landscape_attributes,
    population_variables,
)
from eigensweep.quasispecies.summaries import class_variables


def evolve(
    landscape: Landscape,
    mutation_rate: float,
    time: ArrayLike,
    convention: Convention = "eigen",
    *,
    start: str | ArrayLike = "master",
    discrete: bool = False,
    distribution: bool = False,
) -> xr.Dataset:
    """Eigen's dynamics, eq. (3), with the summaries of `scan` along `time`.

    `start` is "master", "uniform" (over genotypes), a genotype's name, or frequencies shaped like
    the fitness. With `discrete`, time counts generations.
    """
    check_landscape(landscape)
    check_convention(convention)
    times = as_times(time, discrete)
    if np.size(mutation_rate) != 1:
        raise InputError("mutation_rate: has several values: give one.")
    if discrete and convention == "crow-kimura":
        raise InputError("discrete: Crow and Kimura's model has no generations: leave it out.")
    first = _start(landscape, start)
    if isinstance(landscape, ClassLandscape):
        matrix = class_matrix(landscape, mutation_rate, convention)
        rows, growth = zip(*trajectory(matrix, first, times, discrete=discrete), strict=True)
        result = xr.Dataset(class_variables("time", np.array(rows)))
    else:
        model, census = SequenceModel(landscape, convention), Census(landscape, 5)
        check_room(model.size, times.size * distribution)
        matrix, shift = model.at(model.check_rates(mutation_rate).item()).non_negative()
        states = trajectory(matrix, first, times, discrete=discrete, shift=shift)
        seen = [(census(x), x if distribution else None, value) for x, value in states]
        counts, rows, growth = zip(*seen, strict=True)
        variables = population_variables("time", counts, landscape, census.commonest)
        result = xr.Dataset(variables, attrs=landscape_attributes(landscape))
        if distribution:
            result["distribution"] = labelled("time genotype", rows, DISTRIBUTION)
    result["mean_fitness"] = labelled("time", growth, "mean fitness, net of mortality")
    result["time"] = labelled("time", times, "generation" if discrete else "time")
    return result.assign_attrs(convention=convention)


def class_matrix(landscape: ClassLandscape, rate: float, convention: Convention) -> Matrix:
    """The model's sparse matrix on the classes, without jumps that are rarer than 1e-30."""
    rate = check_model(landscape.fitness, rate, convention).item()
    length, letters = landscape.length, landscape.alphabet_size
    check_class_rates(length, [rate], convention)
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
    band = Wide(*mutation_band(length, letters, rate, weight, reach, reach)).plain()
    band[:, reach] += diagonal
    offsets = reach - np.arange(2 * reach + 1)
    return sparse.dia_array((band.T, offsets), shape=(length + 1, length + 1)).tocsr()


def _start(landscape: Landscape, start: str | ArrayLike) -> Floats:
    shape, first = landscape.fitness.shape, np.zeros(landscape.fitness.size)
    if not isinstance(start, str):
        given = as_floats(start, "start")
        if given.shape not in (shape, first.shape):
            raise InputError(f"start: has shape {given.shape}: give the fitness's, {shape}.")
        return given.ravel()
    if not isinstance(landscape, ClassLandscape):
        if start == "uniform":
            return first + 1
        first[landscape.master if start == "master" else landscape.index(start)] = 1
    elif start == "uniform":
        return np.exp(log_class_sizes(landscape) - log_class_sizes(landscape).max())
    elif start == "master":
        first[0] = 1
    else:
        raise InputError(f"start: is {start!r}: give 'master', 'uniform' or class frequencies.")
    return first
