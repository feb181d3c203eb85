"""`wright_fisher`: the course of finite populations."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import labelled
from eigensweep.errors import InputError
from eigensweep.quasispecies.finite.grids import Cell, over_grid
from eigensweep.quasispecies.finite.limits import MAX_RECORDS
from eigensweep.quasispecies.finite.runs import Runs, variables_of
from eigensweep.quasispecies.finite.traits import AdditiveTrait
from eigensweep.quasispecies.protocol import Landscape


def wright_fisher(
    landscape: Landscape | AdditiveTrait,
    mutation_rate: ArrayLike,
    population_size: ArrayLike,
    generations: int = 1000,
    replicates: int = 8,
    recombination: ArrayLike = 0.0,
    seed: int = 0,
) -> xr.Dataset:
    """Simulate haploid populations of a fixed size, which start on the master.

    Each offspring draws a parent in proportion to fitness, may recombine with a second one, and
    then mutates. As the population grows, this tends to `evolve(..., discrete=True)`.

    Parameters
    ----------
    landscape : Landscape or AdditiveTrait
        Fitness and the model of mutation.
    mutation_rate : float or list
        The chance μ that a site is miscopied.
    population_size : int or list
        N. On classes and on short sequences the cost does not grow with it.
    generations : int
        The length of a run.
    replicates : int
        The number of independent runs in each cell.
    recombination : float or list
        The chance that an offspring has two parents, joined at one random point between sites.
    seed : int
        With a cell's coordinates and the replicate, it decides a run's random numbers.

    Returns
    -------
    xarray.Dataset
        `mean_fitness`, `log_mean_fitness`, `master_frequency`, the `peak_frequency` of genotypes
        at least as fit as the master, and the `mean_distance` of the viable from the master. They
        lie along `generation` from 0, `replicate`, and every argument that is a list. A population
        with no viable member has died out, and keeps a fitness of 0.

    Examples
    --------
    >>> from eigensweep.quasispecies import ClassLandscape, wright_fisher
    >>> peak = ClassLandscape.single_peak(50, peak=10)  # Eigen's threshold is at 0.045
    >>> runs = wright_fisher(peak, 0.04, population_size=[20, 10**9], generations=500)
    >>> runs.master_frequency.sel(generation=500).mean("replicate").values.round(2)
    array([0.  , 0.03])
    """
    runs = Runs.checked(landscape, generations, replicates, seed)
    grid = {
        "mutation_rate": mutation_rate,
        "population_size": population_size,
        "recombination": recombination,
    }
    records = runs.generations * runs.replicates * np.prod([np.size(x) for x in grid.values()])
    if records > MAX_RECORDS:
        raise InputError(
            f"generations: all runs together have {records:,}, and {MAX_RECORDS:,} can be kept: "
            "ask for fewer, or use scan_finite, which keeps summaries."
        )

    def course(rate: float, size: int, chance: float) -> Cell:
        found = variables_of(runs(rate, size, chance))
        return {name: ("replicate generation", values, meaning) for name, values, meaning in found}

    return (
        over_grid(course, **grid)
        .assign_attrs(assumptions=runs.assumptions)
        .assign_coords(
            replicate=labelled("replicate", np.arange(runs.replicates), "replicate"),
            generation=labelled("generation", np.arange(runs.generations + 1), "generation"),
        )
    )
