"""The computation of a study that names a file."""

from pathlib import Path
from typing import Any

import xarray as xr

from eigensweep.io.landscapes import MeasuredLandscape, read_measured
from eigensweep.quasispecies.limits import Convention


def read_file(
    file: Path, reading: dict[str, Any], convention: Convention = "eigen", **others: Any
) -> MeasuredLandscape:
    files = {key: others[key] for key in ("wildtype", "spectrum") if key in others}
    return read_measured(file, growth_rates=convention == "crow-kimura", **reading, **files)


def scan_file(convention: Convention, options: dict[str, Any], **source: Any) -> xr.Dataset:
    return read_file(convention=convention, **source).solve(convention=convention, **options)
