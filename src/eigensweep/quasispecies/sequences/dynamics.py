"""The model's matrix as it acts on frequencies, and the course of a population under it."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator

from eigensweep.arrays import Floats, as_floats, labelled
from eigensweep.errors import InputError
from eigensweep.linalg.dynamics import trajectory
from eigensweep.quasispecies.protocol import CourseOptions, MasterColumn
from eigensweep.quasispecies.sequences.census import Census
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.scan import (
    DISTRIBUTION,
    check_room,
    model_attributes,
    population_variables,
)
from eigensweep.quasispecies.sequences.unmeasured import UnmeasuredBirths
from eigensweep.quasispecies.summaries import growth_variable


def non_negative(model: SequenceModel, rate: float) -> tuple[LinearOperator, float]:
    """(W + sI, s), with the least s ≥ 0 that leaves no negative entry.

    After the states come the Hamming classes of those with an unmeasured letter, if any are born.
    """
    operator, size = model.at(rate, balanced=False), model.size
    deaths = model.mortality.max() if model.unmeasured_classes else 0.0
    shift = max(0.0, deaths, -operator.value(operator.own_growth().min()))
    weight = operator.unit * operator.root**2
    rest = shift + model.diagonal(rate)
    births = UnmeasuredBirths(model.landscape, rate) if model.unmeasured_classes else None

    def product(x: Floats) -> Floats:
        x, out = np.ascontiguousarray(x.ravel(), dtype=float), np.empty(x.size)
        operator.mutate(out[:size], weight, x[:size])
        out[:size] += rest * x[:size]
        if births:
            out[size:] = births(weight * x[:size]) + (shift - deaths) * x[size:]
        return np.maximum(out, 0, out=out) if shift and x.min() >= 0 else out

    return LinearOperator((size + model.unmeasured_classes,) * 2, product, dtype=float), shift


def course(model: SequenceModel, rate: float, times: Floats, options: CourseOptions) -> xr.Dataset:
    start, discrete, distribution = options
    census, size = Census(model.landscape, 5, distribution), model.size
    check_room(size, times.size * distribution)
    matrix, shift = non_negative(model, model.check_rates(rate).item())
    states = trajectory(matrix, _start(model, start), times, discrete=discrete, shift=shift)
    counts, growth = zip(*((census(x[:size], x[size:]), value) for x, value in states), strict=True)
    variables = population_variables("time", counts, model, census.commonest)
    if distribution:
        rows = np.array([count.distribution for count in counts])
        variables["distribution"] = labelled("time genotype", rows, DISTRIBUTION)
    return xr.Dataset(variables | growth_variable("time", growth), attrs=model_attributes(model))


def master_column(model: SequenceModel, rate: float) -> MasterColumn:
    landscape, extra = model.landscape, model.unmeasured_classes
    if landscape.codons:
        raise InputError("codons: make the master several sequences: leave them out.")
    matrix, shift = non_negative(model, rate)
    master, operator = _start(model, "master"), model.at(rate)
    own = np.append(operator.value(operator.own_growth()), [-model.mortality.max()] * extra)
    distance = np.append(landscape.distances(), np.arange(extra))
    return MasterColumn(matrix @ master - shift * master, own[landscape.master] - own, distance)


def _start(model: SequenceModel, start: str | ArrayLike) -> Floats:
    """A genotype's share is spread evenly over the codons that spell it."""
    landscape = model.landscape
    shape, size = landscape.fitness.shape, landscape.fitness.size
    if not isinstance(start, str):
        first = as_floats(start, "start")
        if first.shape not in (shape, (size,)):
            raise InputError(f"start: has shape {first.shape}: give the fitness's, {shape}.")
    elif start == "uniform":
        first = np.ones(size)
    else:
        first = np.eye(1, size, landscape.master if start == "master" else landscape.index(start))
    synonyms = landscape.by_genotype(np.ones(model.size))
    return np.pad(landscape.by_state(first.ravel() / synonyms), (0, model.unmeasured_classes))
