"""Results as netCDF files."""

from pathlib import Path

import xarray as xr

from eigensweep.errors import InputError
from eigensweep.io.atomic import replacing
from eigensweep.io.format import COMPRESSION, FORMAT_VERSION, file_attributes


def save_result(result: xr.Dataset, path: str | Path) -> None:
    """Store a dataset compressed and atomically, with the format and library versions."""
    stamped = result.assign_attrs(file_attributes() | result.attrs)
    encoding = {
        name: COMPRESSION | ({"_FillValue": None} if name in result.dims else {})
        for name, variable in result.variables.items()
        if variable.ndim and variable.dtype.kind in "fiu"
    }
    try:
        with replacing(Path(path)) as partial:
            stamped.to_netcdf(partial, engine="netcdf4", encoding=encoding)
    except (OSError, RuntimeError) as error:  # netCDF4 reports a full disk as a RuntimeError
        raise InputError(
            f"{path}: cannot be written ({error}): check the folder and the free disk space."
        ) from error


def open_result(path: str | Path) -> xr.Dataset:
    """Open a stored result lazily. Plain `xarray.open_dataset` works too, without the check."""
    try:
        result = xr.open_dataset(Path(path), engine="netcdf4", decode_timedelta=False)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be opened ({error.strerror}): give a file that eigensweep wrote."
        ) from error
    stored = result.attrs.get("format_version")
    if stored != FORMAT_VERSION:
        result.close()
        if stored is None:
            raise InputError(f"{path}: has no format version: give a file that eigensweep wrote.")
        raise InputError(f"{path}: has format version {stored}: upgrade eigensweep to read it.")
    return result
