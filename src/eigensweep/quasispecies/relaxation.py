"""How a population on a landscape moves in time."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import labelled
from eigensweep.errors import InputError
from eigensweep.linalg.dynamics import as_times
from eigensweep.quasispecies.limits import Convention, check_convention
from eigensweep.quasispecies.protocol import CourseOptions, Landscape, check_landscape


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
    """Eigen's dynamics, eq. (3): dx/dt = Wx - (ΣWx)x.

    Parameters
    ----------
    landscape
        Fitness and mutation.
    mutation_rate
        One rate per site.
    time
        The rising times that are stored.
    convention
        How the matrix W is built: "eigen", "kozyrev" or "crow-kimura".
    start
        "master", "uniform" (over genotypes), a genotype's name, or frequencies shaped like the
        fitness.
    discrete
        Count generations, x ← Wx/ΣWx.
    distribution
        Store the frequency of every genotype of the full space.

    Returns
    -------
    xarray.Dataset
        The summaries of `scan`, along `time`.

    Examples
    --------
    >>> from eigensweep.quasispecies import evolve, landscapes
    >>> course = evolve(landscapes.single_peak(20), 0.05, [0, 100])
    >>> course.master_frequency.values.round(3).tolist()
    [1.0, 0.29]
    """
    check_landscape(landscape)
    check_convention(convention)
    times = as_times(time, discrete)
    if np.size(mutation_rate) != 1:
        raise InputError("mutation_rate: has several values: give one.")
    if discrete and convention == "crow-kimura":
        raise InputError("discrete: Crow and Kimura's model has no generations: leave it out.")
    options = CourseOptions(start, discrete, distribution)
    result = landscape.course(mutation_rate, times, convention, options)
    result["time"] = labelled("time", times, "generation" if discrete else "time")
    return result.assign_attrs(convention=convention)
