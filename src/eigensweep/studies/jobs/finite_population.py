"""Finite populations on the built-in landscapes, beside the infinite one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from eigensweep.arrays import labelled
from eigensweep.quasispecies.finite.summaries import scan_finite
from eigensweep.quasispecies.finite.theory import diffusion_threshold
from eigensweep.quasispecies.finite.thresholds import finite_threshold
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.transitions import find_transitions
from eigensweep.studies.jobs.families import build_landscape

FOLLOWED = ["master_frequency", "mean_distance", "mean_fitness"]


def summaries(model: dict[str, Any], **runs: Any) -> xr.Dataset:
    return scan_finite(build_landscape(**model), **runs)


def thresholds(model: dict[str, Any], **runs: Any) -> xr.Dataset:
    found = finite_threshold(build_landscape(**model), **runs)
    if model["landscape"] == "single_peak" and set(model["site_rates"]) == {1}:
        peak = model["length"], 1 + model["selection"]
        line = [diffusion_threshold(*peak, n, runs["generations"]) for n in runs["population_size"]]
        meaning = "threshold without recombination, by the diffusion approximation"
        found["diffusion_threshold"] = labelled("population_size", line, meaning)
    return found.assign_attrs(generations=runs["generations"], replicates=runs["replicates"])


def infinite_population(model: dict[str, Any], mutation_rate: Sequence[float]) -> xr.Dataset:
    """Eigen's equilibria and threshold, without recombination."""
    landscape = build_landscape(**model)
    scanned = scan(landscape, mutation_rate)
    threshold = np.nan if len(mutation_rate) < 3 else find_transitions(landscape, scanned).threshold
    exact = scanned[FOLLOWED].assign(
        threshold=labelled("", threshold, "error threshold of an infinite population")
    )
    return exact.rename({name: f"exact_{name}" for name in exact}).drop_attrs(deep=False)
