"""A table from wherever the series are kept: a file, or an object in memory."""

import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from eigensweep.errors import InputError
from eigensweep.io.series.containers import from_container
from eigensweep.io.tables import Table, load_table

NETCDF = (".nc", ".nc4", ".cdf", ".netcdf")
NUMPY = (".npy", ".npz")


def as_table(data: Any, *, time: str | None = None, sheet: str | None = None) -> Table:
    """A faulty cell of a file is refused only once its column proves to be needed."""
    if not isinstance(data, str | os.PathLike):
        return from_container(data, time)
    if Path(data).suffix.lower() in NETCDF + NUMPY:
        return _read_arrays(Path(data), time)
    return load_table(Path(data), needed=(), sheet=sheet)


def _read_arrays(path: Path, time: str | None) -> Table:
    is_numpy = path.suffix.lower() in NUMPY
    try:
        if is_numpy:
            stored = np.load(path, allow_pickle=False)
            return from_container(stored if isinstance(stored, np.ndarray) else dict(stored))
        import xarray as xr

        with xr.open_dataset(path, engine="netcdf4", decode_timedelta=False) as dataset:
            return from_container(dataset, time)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file: check the path.") from None
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        kind = "plain NumPy arrays" if is_numpy else "netCDF"
        raise InputError(f"{path}: cannot be read as {kind}: save it again.") from None
