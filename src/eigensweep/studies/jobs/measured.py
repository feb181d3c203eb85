"""The computation of a `quasispecies` study that names a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from eigensweep.io.landscapes import MeasuredLandscape, read_measured
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.transitions import find_transitions


def read_file(
    file: Path, convention: Convention, reading: dict[str, Any], **_: Any
) -> MeasuredLandscape:
    return read_measured(file, growth_rates=convention == "crow-kimura", **reading)


def scan_file(
    *,
    file: Path,
    mutation_rate: Sequence[float],
    convention: Convention,
    transitions: bool,
    options: dict[str, Any],
    reading: dict[str, Any],
) -> xr.Dataset:
    """`scan` of the landscape in a table, with its transitions and the reader's `notes`."""
    measured = read_file(file, convention, reading)
    landscape = measured.landscape
    result = scan(landscape, mutation_rate, convention, **options)
    if transitions:
        result = result.merge(find_transitions(landscape, result))
    if "distribution" in result:
        result["genotype"] = landscape.genotypes(range(landscape.fitness.size))
    return result.assign_attrs(notes="\n".join(measured.notes))
