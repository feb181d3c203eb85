"""Equilibria along the mutation rate, for any kind of landscape."""

import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.quasispecies.limits import Convention, check_convention
from eigensweep.quasispecies.protocol import Landscape, ScanOptions, check_landscape


def scan(
    landscape: Landscape,
    mutation_rate: ArrayLike,
    convention: Convention = "eigen",
    *,
    commonest: int = 5,
    distribution: bool = False,
    spectral_gap: bool = False,
    resolve_rare: bool | None = None,
) -> xr.Dataset:
    """The quasispecies at each mutation rate: the Perron vector of mutation and selection.

    Parameters
    ----------
    landscape
        Fitness and mutation.
    mutation_rate
        One or more rates per site, μ = 1 - q.
    convention
        How the matrix is built: "eigen", "kozyrev" or "crow-kimura".
    commonest
        How many genotypes are listed, on the full space.
    distribution
        Store the frequency of every genotype of the full space.
    spectral_gap
        Store the distance from the Perron value to the next eigenvalue, on the full space.
    resolve_rare
        Make every frequency right to 1e-6 of itself, however small. By default this is done for
        a stored distribution and in small spaces. `rare_resolved` tells where it holds; elsewhere
        frequencies are right to `frequency_error`. Classes are always resolved.

    Returns
    -------
    xarray.Dataset
        Along `mutation_rate`: `mean_fitness`, which is the Perron value and so net of mortality,
        `master_frequency`, `mean_distance`, `class_frequency`, `entropy` and more. Where `status`
        is not "converged", what is not known is NaN.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes, scan
    >>> found = scan(landscapes.single_peak(20), [0.05, 0.15])
    >>> found.master_frequency.values.round(3).tolist()
    [0.29, 0.0]
    """
    check_landscape(landscape)
    check_convention(convention)
    options = ScanOptions(commonest, distribution, spectral_gap, resolve_rare)
    result = landscape.equilibria(mutation_rate, convention, options)
    return result.assign_attrs(convention=convention)
