"""A result vouches for itself, so that it can be renamed or handed on without its receipt."""

import hashlib
import json
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from eigensweep.pipeline.blocks import blocks

CHECKSUM = "content_sha256"


def open_raw(path: Path) -> netCDF4.Dataset:
    """A file that gives its values as they are stored."""
    file = netCDF4.Dataset(path)
    file.set_auto_maskandscale(False)
    file.set_auto_chartostring(False)
    return file


class Checksum:
    """Of a file's values, block by block, and of its header but for the study's name."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, values: NDArray[Any]) -> None:
        is_text = values.dtype.kind in "OU"
        self._hash.update(json.dumps(values.tolist()).encode() if is_text else values.tobytes())

    def with_header(self, file: netCDF4.Dataset) -> str:
        attributes = {k: v for k, v in file.__dict__.items() if k not in ("study", CHECKSUM)}
        variables = [(v.name, v.dimensions, v.shape, v.__dict__) for v in file.variables.values()]
        header = json.dumps([attributes, variables], sort_keys=True, default=_plain)
        self._hash.update(header.encode())
        return self._hash.hexdigest()


def observed_if_sealed(path: Path, digest: str) -> dict[str, str] | None:
    """If a job with this digest wrote the file and nobody altered it: what the job also used."""
    try:
        with open_raw(path) as file:
            if file.__dict__.get("job_digest") != digest:
                return None
            checksum = Checksum()
            for variable in file.variables.values():
                for block in blocks(variable.shape):
                    checksum.add(np.asarray(variable[block or ...]))
            is_whole = checksum.with_header(file) == file.getncattr(CHECKSUM)
            return json.loads(file.getncattr("observed")) if is_whole else None
    except OSError, RuntimeError, AttributeError:  # the ways in which netCDF4 meets damage
        return None


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)
