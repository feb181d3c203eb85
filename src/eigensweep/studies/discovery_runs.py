"""What the jobs of a `discovery` study compute."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from eigensweep.discovery.api import discover
from eigensweep.io.series import read_series
from eigensweep.systems.catalogue import find_system


def in_file(file: Path, sheet: str | None, **options: Any) -> xr.Dataset:
    return discover(read_series(file, time=options["time"], sheet=sheet), **options).to_dataset()


def in_simulation(
    dataset: xr.Dataset, system: str, terms: Sequence[str], **options: Any
) -> xr.Dataset:
    return discover(dataset, terms=[*find_system(system).terms, *terms], **options).to_dataset()
