"""Kozyrev's perturbation theory (4) and estimate (5), beside the exact answer."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import labelled
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.protocol import Landscape
from eigensweep.quasispecies.scans import scan


def compare_perturbation(
    landscape: Landscape, mutation_rate: ArrayLike, convention: Convention = "eigen"
) -> xr.Dataset:
    """Kozyrev's perturbation theory beside the exact quasispecies.

    With l the master, eq. (4) is xᵢ = Qᵢₗ/(Qₗₗ - Qᵢᵢ), and the master keeps the rest, which may
    be negative. It is NaN where another genotype grows as fast. Eq. (5) is ΣᵢQᵢₗ.

    Parameters
    ----------
    landscape
        A `ClassLandscape` or a `SequenceLandscape`.
    mutation_rate
        One or more rates per site.
    convention
        How the matrix is built: "eigen", "kozyrev" or "crow-kimura".

    Returns
    -------
    xarray.Dataset
        The result of `scan`, with `first_order_frequency` by class and `estimated_mean_fitness`.

    Examples
    --------
    >>> from eigensweep.quasispecies import compare_perturbation, landscapes
    >>> both = compare_perturbation(landscapes.single_peak(10), 0.01)
    >>> round(both.estimated_mean_fitness.item(), 2), round(both.mean_fitness.item(), 2)
    (10.0, 9.04)
    """
    exact = scan(landscape, mutation_rate, convention, resolve_rare=True)
    rows, estimates = [], []
    for rate in exact.mutation_rate.to_numpy():
        column, lead, distance = landscape.master_column(rate, convention)
        first_order = np.bincount(distance, column / np.where(lead > 0, lead, np.nan))
        first_order = np.pad(first_order, (0, landscape.length + 1 - first_order.size))
        first_order[0] = 1 - first_order[1:].sum()
        rows.append(first_order)
        estimates.append(column.sum())
    return exact.assign(
        first_order_frequency=labelled("mutation_rate distance", rows, "class frequency by (4)"),
        estimated_mean_fitness=labelled("mutation_rate", estimates, "mean fitness by (5)"),
    )
