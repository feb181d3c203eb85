"""Kozyrev's perturbation theory (4) and estimate (5), beside the exact answer."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, labelled
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.relaxation import class_matrix
from eigensweep.quasispecies.scans import Landscape, scan
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape, distances
from eigensweep.quasispecies.sequences.model import SequenceModel


def compare_perturbation(
    landscape: Landscape, mutation_rate: ArrayLike, convention: Convention = "eigen"
) -> xr.Dataset:
    """`scan`, with `first_order_frequency` by class and `estimated_mean_fitness`.

    With l the master, eq. (4) is xᵢ = Qᵢₗ/(Qₗₗ - Qᵢᵢ), and the master keeps the rest, which may
    be negative. It is NaN where another genotype grows as fast. Eq. (5) is ΣᵢQᵢₗ.
    """
    exact = scan(landscape, mutation_rate, convention, resolve_rare=True)
    rows, estimates = [], []
    for rate in exact.mutation_rate.to_numpy():
        if isinstance(landscape, ClassLandscape):
            column, lead, distance = _of_classes(landscape, rate, convention)
        else:
            column, lead, distance = _of_sequences(landscape, rate, convention)
        first_order = np.bincount(distance, column / np.where(lead > 0, lead, np.nan))
        first_order = np.pad(first_order, (0, landscape.length + 1 - first_order.size))
        first_order[0] = 1 - first_order[1:].sum()
        rows.append(first_order)
        estimates.append(column.sum())
    return exact.assign(
        first_order_frequency=labelled("mutation_rate distance", rows, "class frequency by (4)"),
        estimated_mean_fitness=labelled("mutation_rate", estimates, "mean fitness by (5)"),
    )


Terms = tuple[Floats, Floats, np.ndarray]
"""The master's column of the matrix, Qₗₗ - Qᵢᵢ, and the distance from the master."""


def _of_classes(landscape: ClassLandscape, rate: float, convention: Convention) -> Terms:
    distance = np.arange(landscape.length + 1)
    column = class_matrix(landscape, rate, convention) @ (distance == 0).astype(float)
    exact_copy = 1 if convention == "crow-kimura" else (1 - rate) ** landscape.length
    own = landscape.fitness * exact_copy - landscape.mortality
    return column, own[0] - own, distance


def _of_sequences(landscape: SequenceLandscape, rate: float, convention: Convention) -> Terms:
    operator = SequenceModel(landscape, convention).at(rate)
    shape, master = landscape.fitness.shape, landscape.master
    distance = distances(shape, [int(letter) for letter in np.unravel_index(master, shape)])
    matrix, shift = operator.non_negative()
    column = matrix @ (distance == 0).astype(float) - shift * (distance == 0)
    own = operator.unit * operator.own_growth()
    return column, own[master] - own, distance
