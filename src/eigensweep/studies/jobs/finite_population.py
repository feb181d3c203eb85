"""Finite populations on a built-in or a measured landscape, beside the infinite one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from eigensweep.arrays import labelled
from eigensweep.quasispecies.finite.summaries import scan_finite
from eigensweep.quasispecies.finite.theory import diffusion_threshold
from eigensweep.quasispecies.finite.thresholds import finite_threshold
from eigensweep.quasispecies.protocol import Landscape
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.transitions import find_transitions
from eigensweep.studies.jobs.families import build_landscape, master_rate
from eigensweep.studies.jobs.measured import read_file

FOLLOWED = ["master_frequency", "mean_distance", "mean_fitness", "log_mean_fitness"]


def summaries(**keys: Any) -> xr.Dataset:
    landscape, runs = _landscape(**keys)
    return scan_finite(landscape, **runs)


def thresholds(**keys: Any) -> xr.Dataset:
    landscape, runs = _landscape(**keys)
    found, model = finite_threshold(landscape, **runs), keys.get("model")
    if model and model["landscape"] == "single_peak" and set(model["site_rates"]) == {1}:
        peak = model["length"], 1 + model["selection"]
        line = [diffusion_threshold(*peak, n, runs["generations"]) for n in runs["population_size"]]
        rates = np.divide(line, master_rate(model))
        meaning = "threshold without recombination, by the diffusion approximation"
        found["diffusion_threshold"] = labelled("population_size", rates, meaning)
    return found.assign_attrs(generations=runs["generations"], replicates=runs["replicates"])


def infinite_population(mutation_rate: Sequence[float], **keys: Any) -> xr.Dataset:
    """Eigen's equilibria and threshold, without recombination."""
    landscape, _ = _landscape(**keys)
    scanned = scan(landscape, mutation_rate)
    threshold = np.nan if len(mutation_rate) < 3 else find_transitions(landscape, scanned).threshold
    exact = scanned[[name for name in FOLLOWED if name in scanned]].assign(
        threshold=labelled("", threshold, "error threshold of an infinite population")
    )
    return exact.rename({name: f"exact_{name}" for name in exact}).drop_attrs(deep=False)


def _landscape(
    model: dict[str, Any] | None = None, **keys: Any
) -> tuple[Landscape, dict[str, Any]]:
    """The built-in landscape or the file's, and the keys that are left."""
    if model:
        return build_landscape(**model), keys
    source = {
        key: keys.pop(key) for key in ("file", "reading", "wildtype", "spectrum") if key in keys
    }
    return read_file(**source).landscape, keys
