"""What the jobs of a `discovery` study compute."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from eigensweep.discovery.api import discover
from eigensweep.discovery.request import Reading, Request
from eigensweep.systems.catalogue import find_system


def check_file(file: Path | list[Path], **options: Any) -> None:
    reading = {key: options[key] for key in Reading.__annotations__}
    request = Request(file, options["time"], wide=bool(options["columns"]), **reading)
    formulas = [g for key in ("terms", "known") for g in request.formulas(options[key], key)]
    request.select(options["trajectory"], options["columns"], formulas)
    request.surrogates(options["surrogates"], options["groups"])


def in_file(file: Path | list[Path], **options: Any) -> xr.Dataset:
    return discover(file, **options).to_dataset()


def in_simulation(
    dataset: xr.Dataset, system: str, terms: Sequence[str], **options: Any
) -> xr.Dataset:
    return discover(dataset, terms=[*find_system(system).terms, *terms], **options).to_dataset()
