"""Equilibria of a class landscape along the mutation rate."""

import math
from functools import partial

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, flags, labelled
from eigensweep.errors import InputError
from eigensweep.jit import map_threads
from eigensweep.linalg.status import Status
from eigensweep.machine import machine_bytes
from eigensweep.quasispecies.classes.model import Classes, log_class_sizes
from eigensweep.quasispecies.classes.solver import solve_classes
from eigensweep.quasispecies.conventions import FITNESS_SCALES
from eigensweep.quasispecies.limits import Convention, class_solve_cost
from eigensweep.quasispecies.mutation import even_sharing
from eigensweep.quasispecies.summaries import class_variables, growth_variable

MAX_FREQUENCIES = 2 * 10**8


def scan_classes(
    landscape: Classes, mutation_rate: ArrayLike, convention: Convention = "eigen"
) -> xr.Dataset:
    """Frequencies below the range of a double are 0, and their logarithms hold them."""
    rates = landscape.check_rates(mutation_rate, convention)
    distance = np.arange(landscape.length + 1)
    if rates.size * distance.size > MAX_FREQUENCIES:
        raise InputError(
            f"mutation_rate: {rates.size} rates for {distance.size} classes are past the "
            f"{MAX_FREQUENCIES:,} frequencies that are held in memory: scan fewer at a time."
        )
    # Half of the memory is left to everything else.
    room = (
        machine_bytes() / 2 / max(class_solve_cost(landscape.length, rates.max(), convention)[1], 1)
    )
    solve = partial(solve_classes, landscape, convention=convention)
    solved = map_threads(solve, rates.tolist(), "mutation rates", int(room))
    frequency, log10 = np.full((2, rates.size, distance.size), np.nan)
    for row, found in enumerate(solved):
        if found.status == Status.CONVERGED:
            frequency[row], log10[row] = found.vector.plain(), found.vector.log / math.log(10)
    status = np.array([found.status for found in solved])
    growth = np.where(status == Status.NOT_CONVERGED, np.nan, [found.value for found in solved])
    rate, both = "mutation_rate", "mutation_rate distance"
    return xr.Dataset(
        {
            **growth_variable(rate, growth),
            **class_variables(rate, frequency),
            "log10_master_frequency": labelled(
                rate, log10[:, 0], "log10 of the master's frequency"
            ),
            "log10_class_frequency": labelled(both, log10, "log10 of the class's frequency"),
            "status": flags(rate, status, "how far the equilibrium can be trusted", Status),
        },
        {rate: labelled(rate, rates, "mutation rate per site")},
        {
            "convention": convention,
            "alphabet_size": landscape.alphabet_size,
            "assumptions": assumptions(landscape, convention),
        },
    )


def assumptions(landscape: Classes, convention: Convention) -> str:
    return f"{FITNESS_SCALES[convention]} {even_sharing(landscape.alphabet_size)}"


def log_genotype_frequency(landscape: Classes, scanned: xr.Dataset) -> Floats:
    """The logarithm of the frequency of one genotype of each class, at each rate."""
    return scanned.log10_class_frequency.to_numpy() * np.log(10) - log_class_sizes(landscape)
