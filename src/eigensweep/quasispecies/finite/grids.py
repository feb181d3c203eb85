"""Grids over the mutation rate, the population size and recombination."""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import as_vector, labelled
from eigensweep.progress import track
from eigensweep.quasispecies.finite.limits import POPULATION_SIZE, RECOMBINATION
from eigensweep.quasispecies.limits import MUTATION_PROBABILITY

AXES = {
    "mutation_rate": (MUTATION_PROBABILITY, "mutation rate per site"),
    "population_size": (POPULATION_SIZE, "population size"),
    "recombination": (RECOMBINATION, "chance that an offspring has two parents"),
}
Cell = Mapping[str, tuple[str, ArrayLike, str]]
"""For each variable of one cell: its dimensions, values and meaning."""


def over_grid(compute: Callable[..., Cell], **given: ArrayLike) -> xr.Dataset:
    """`compute` in each cell. A list becomes a dimension, and a number a scalar coordinate."""
    axes = {name: as_vector(each, name, AXES[name][0]).tolist() for name, each in given.items()}
    sizes = [POPULATION_SIZE.whole(size, "population_size") for size in axes["population_size"]]
    axes["population_size"] = sizes
    cells = [compute(*cell) for cell in track(list(product(*axes.values())), "populations")]
    shape = tuple(map(len, axes.values()))
    variables = {
        name: labelled(
            " ".join([*axes, dims]),
            np.reshape([cell[name][1] for cell in cells], shape + np.shape(values)),
            meaning,
        )
        for name, (dims, values, meaning) in cells[0].items()
    }
    coordinates = {name: labelled(name, values, AXES[name][1]) for name, values in axes.items()}
    numbers = [name for name, each in given.items() if not np.ndim(each)]
    return xr.Dataset(variables, coordinates).squeeze(numbers)
