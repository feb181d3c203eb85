"""The computation of a `quasispecies` study that names a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from eigensweep.io.landscapes import MeasuredLandscape, read_measured
from eigensweep.quasispecies.limits import Convention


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
    return read_file(file, convention, reading).solve(
        mutation_rate, convention, transitions, **options
    )
