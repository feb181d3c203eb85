"""`finite_threshold`: the mutation rate at which a finite population loses its master."""

import math
from collections.abc import Callable

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.quasispecies.finite.grids import Cell, over_grid
from eigensweep.quasispecies.finite.limits import COMPARED_REPLICATES
from eigensweep.quasispecies.finite.loss import highest_rate, is_absence, loss_frequency, loss_times
from eigensweep.quasispecies.finite.runs import Runs
from eigensweep.quasispecies.finite.traits import AdditiveTrait
from eigensweep.quasispecies.protocol import Landscape

STEPS = 7  # across the rates at which some runs lose the master and others keep it
MOST_RATES = 100


def finite_threshold(
    landscape: Landscape | AdditiveTrait,
    population_size: ArrayLike,
    generations: int = 1000,
    replicates: int = 8,
    recombination: ArrayLike = 0.0,
    seed: int = 0,
) -> xr.Dataset:
    """The mean mutation rate from which a run loses the master within so many generations.

    A finite population loses it at any rate in the end, so the threshold falls slowly as
    `generations` grows. It is Spearman and Kärber's estimate ∫(1 - p)dμ, with p the share of runs
    that lose the master, on rates that are refined where p is between 0 and 1. The master is
    lost once it stays as rare as at Eigen's threshold, which on long sequences means absent.
    Genotypes at least as fit count as the master, so drift across a plateau is no loss.

    Parameters
    ----------
    landscape, population_size, generations, replicates, recombination, seed
        As for `wright_fisher`.

    Returns
    -------
    xarray.Dataset
        `threshold` and its standard error `threshold_error`. Both are NaN if some run keeps the
        master even where half of the letters are miscopied.

    Examples
    --------
    >>> from eigensweep.quasispecies import ClassLandscape, finite_threshold
    >>> found = finite_threshold(ClassLandscape.single_peak(50), population_size=[100, 1000])
    >>> found.threshold.values.round(2)  # Eigen's is 0.045
    array([0.03, 0.04])
    """
    COMPARED_REPLICATES.check(replicates, "replicates")
    runs = Runs.checked(landscape, generations, replicates, seed)
    floor, highest = loss_frequency(landscape), highest_rate(landscape)

    def locate(size: int, chance: float) -> Cell:
        def lost_share(rate: float) -> float:
            on_peak = runs(rate, size, chance, floor if is_absence(floor, size) else -1)[3]
            return np.isfinite(loss_times(on_peak, floor, size)).mean()

        first = min(1 / landscape.length, highest)
        threshold, error = _spearman_karber(lost_share, first, highest, runs.replicates)
        return {
            "threshold": ("", threshold, "mutation rate per site from which the master is lost"),
            "threshold_error": ("", error, "its standard error"),
        }

    found = over_grid(locate, population_size=population_size, recombination=recombination)
    return found.assign_attrs(assumptions=runs.assumptions)


def _spearman_karber(
    lost_share: Callable[[float], float], rate: float, highest: float, replicates: int
) -> tuple[float, float]:
    found = {0.0: 0.0, rate: lost_share(rate)}
    while found[rate] < 1:
        if rate == highest:
            return math.nan, math.nan
        rate = min(2 * rate, highest)
        found[rate] = lost_share(rate)
    while True:
        rates, shares = np.array(sorted(found.items())).T
        mixed = np.flatnonzero((shares[:-1] + shares[1:]) % 2)
        low, high = rates[mixed[0]], rates[mixed[-1] + 1]
        # A few runs that agree do not make a share 0 or 1, so the search looks a little further.
        margin = (high - low) * 3 / replicates
        edges = rates.clip(low - margin, high + margin)
        widths = np.diff(edges)
        if widths.max() <= (high - low) / STEPS or len(found) >= MOST_RATES:
            break
        rate = float(edges[widths.argmax() :][:2].mean())
        found[rate] = lost_share(rate)
    variance = np.convolve(widths, [0.5, 0.5]) ** 2 @ (shares * (1 - shares)) / (replicates - 1)
    return float(np.trapezoid(1 - shares, rates)), math.sqrt(variance)
