"""Relaxation and perturbation theory on the built-in landscapes."""

from collections.abc import Sequence
from typing import Any

import xarray as xr

from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.perturbation import compare_perturbation
from eigensweep.quasispecies.relaxation import evolve
from eigensweep.quasispecies.scans import scan
from eigensweep.studies.jobs.families import build_landscape

FOLLOWED = ["mean_fitness", "master_frequency", "mean_distance"]


def relax(
    mutation_rate: Sequence[float], *, model: dict[str, Any], convention: Convention, **course: Any
) -> xr.Dataset:
    """`evolve` at each rate, beside the equilibrium."""
    landscape = build_landscape(**model)
    rows = []
    for rate in mutation_rate:
        limit = scan(landscape, rate, convention)[FOLLOWED]
        limit = limit.rename({name: f"equilibrium_{name}" for name in FOLLOWED})
        path = evolve(landscape, rate, convention=convention, **course)
        rows.append(path.expand_dims("mutation_rate").merge(limit))
    return xr.concat(rows, "mutation_rate")


def perturb(
    mutation_rate: Sequence[float], *, model: dict[str, Any], convention: Convention
) -> xr.Dataset:
    return compare_perturbation(build_landscape(**model), mutation_rate, convention)
