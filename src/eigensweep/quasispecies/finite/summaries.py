"""`scan_finite`: where finite populations settle, with intervals."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from eigensweep.arrays import Floats
from eigensweep.proportions import clopper_pearson
from eigensweep.quasispecies.finite.grids import Cell, over_grid
from eigensweep.quasispecies.finite.limits import COMPARED_REPLICATES, SUMMED_GENERATIONS
from eigensweep.quasispecies.finite.loss import loss_frequency, loss_times
from eigensweep.quasispecies.finite.runs import Runs, variables_of
from eigensweep.quasispecies.finite.traits import AdditiveTrait
from eigensweep.quasispecies.protocol import Landscape

CONFIDENCE = 0.95
TREND_CONFIDENCE = 0.995


def scan_finite(
    landscape: Landscape | AdditiveTrait,
    mutation_rate: ArrayLike,
    population_size: ArrayLike,
    generations: int = 1000,
    replicates: int = 8,
    recombination: ArrayLike = 0.0,
    seed: int = 0,
) -> xr.Dataset:
    """The runs of `wright_fisher`, averaged over their second half and over the replicates.

    Parameters
    ----------
    landscape, mutation_rate, population_size, generations, replicates, recombination, seed
        As for `wright_fisher`.

    Returns
    -------
    xarray.Dataset
        The variables of `wright_fisher`, each with the half-width `…_margin` of its 95% interval.
        `lost_share` of the runs lost the master, as in `finite_threshold`, between
        `lost_share_low` and `lost_share_high`, and `loss_time` is the median generation of that,
        or NaN if half of them kept it. `settled` is false if the runs were too short.

    Examples
    --------
    >>> from eigensweep.quasispecies import ClassLandscape, scan_finite
    >>> found = scan_finite(ClassLandscape.single_peak(50), [0.02, 0.06], population_size=1000)
    >>> found.lost_share.values
    array([0., 1.])
    """
    SUMMED_GENERATIONS.check(generations, "generations")
    COMPARED_REPLICATES.check(replicates, "replicates")
    runs = Runs.checked(landscape, generations, replicates, seed)
    floor = loss_frequency(landscape)
    return over_grid(
        lambda rate, size, chance: _summary(runs(rate, size, chance), floor, size),
        mutation_rate=mutation_rate,
        population_size=population_size,
        recombination=recombination,
    ).assign_attrs(assumptions=runs.assumptions)


@np.errstate(over="ignore", invalid="ignore")  # a long genome's fitness, and extinct populations
def _summary(courses: Floats, floor: float, size: int) -> Cell:
    _, masters, distance, on_peak = courses
    replicates, quarter = len(masters), masters.shape[1] // 4
    summary: dict[str, tuple[str, ArrayLike, str]] = {}
    for name, course, meaning in variables_of(courses):
        means = course[:, -2 * quarter :].mean(axis=1)
        summary[name] = "", means.mean(), f"{meaning}, over the second half of the runs"
        summary[f"{name}_margin"] = "", _margin(means, CONFIDENCE), "half-width of its 95% interval"
    times = loss_times(on_peak, floor, size)
    lost, median = np.isfinite(times).sum(), np.median(times)
    is_still_losing = (np.isfinite(times) & (times >= 2 * quarter)).any()
    settled = not (is_still_losing or _trends(masters, quarter) or _trends(distance, quarter))
    low, high = clopper_pearson(lost, replicates)
    return summary | {
        "lost_share": ("", lost / replicates, "share of the runs that lost the master"),
        "lost_share_low": ("", low, "lower end of its 95% interval"),
        "lost_share_high": ("", high, "upper end of its 95% interval"),
        "loss_time": ("", np.nan_to_num(median, posinf=np.nan), "median generation of the loss"),
        "settled": ("", settled, "whether the second half of the runs shows no trend"),
    }


def _margin(values: Floats, confidence: float) -> float:
    """The half-width of Student's interval for the mean."""
    quantile = stdtrit(values.size - 1, (1 + confidence) / 2)
    return quantile * values.std(ddof=1) / np.sqrt(values.size)


def _trends(course: Floats, quarter: int) -> bool:
    """Whether the last two quarters differ, by a paired t test."""
    changes = (course[:, -quarter:] - course[:, -2 * quarter : -quarter]).mean(axis=1)
    return bool(abs(changes.mean()) > _margin(changes, TREND_CONFIDENCE))
