"""Equilibria along the mutation rate, for either kind of landscape."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats
from eigensweep.errors import InputError, check_kind
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.classes.scan import scan_classes
from eigensweep.quasispecies.classes.solver import log_class_sizes
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.sequences.scan import scan_sequences
from eigensweep.quasispecies.summaries import diversity_variables

Landscape = ClassLandscape | SequenceLandscape


def check_landscape(landscape: object) -> None:
    check_kind(landscape, Landscape, "landscape", "a SequenceLandscape or a ClassLandscape")


def scan(
    landscape: Landscape, mutation_rate: ArrayLike, convention: Convention = "eigen", **options: Any
) -> xr.Dataset:
    """The quasispecies at each mutation rate per site, μ = 1 - q.

    `mean_fitness` is the Perron value, so it is net of mortality. Where `status` is not
    "converged", what is not known is NaN. A `SequenceLandscape` takes these options:

    - `commonest=5`: how many genotypes are listed.
    - `distribution=False`: store the frequency of every genotype.
    - `spectral_gap=False`: store the distance to the next eigenvalue.
    - `resolve_rare`: make every frequency right to 1e-6 of itself, however small. By default this
      is done for a stored distribution and in small spaces. `rare_resolved` tells where it holds;
      elsewhere frequencies are right to `frequency_error`.
    """
    check_landscape(landscape)
    if isinstance(landscape, SequenceLandscape):
        return scan_sequences(landscape, mutation_rate, convention, **options)
    options.pop("resolve_rare", None)  # classes always are
    if options:
        raise InputError(f"{min(options)}: is no option for classes: give a SequenceLandscape.")
    result = scan_classes(landscape, mutation_rate, convention)
    log, frequency = log_genotype_frequency(landscape, result), result.class_frequency.to_numpy()
    entropy = -(frequency * np.where(frequency == 0, 0, log)).sum(axis=1)
    # On long sequences the effective number of genotypes is past the range of a double.
    with np.errstate(over="ignore", divide="ignore"):
        participation = 1 / (frequency * np.exp(log)).sum(axis=1)
    return result.assign(diversity_variables("mutation_rate", entropy, participation))


def log_genotype_frequency(landscape: ClassLandscape, scanned: xr.Dataset) -> Floats:
    """The logarithm of the frequency of one genotype of each class, at each rate."""
    return scanned.log10_class_frequency.to_numpy() * np.log(10) - log_class_sizes(landscape)
