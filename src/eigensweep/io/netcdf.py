"""Results as netCDF files."""

from pathlib import Path

import numpy as np
import xarray as xr

from eigensweep.errors import InputError
from eigensweep.io.atomic import replacing
from eigensweep.io.conventions import POSITIONS, described
from eigensweep.io.format import COMPRESSION, FORMAT_VERSION, file_attributes
from eigensweep.io.upgrades import upgraded


def save_result(result: xr.Dataset, path: str | Path) -> None:
    """Store a dataset as the workflow stores its results.

    The file is compressed, has the format and library versions, and appears whole or not at all.

    Parameters
    ----------
    result
        Any dataset whose attributes are numbers or text.
    path
        The netCDF file. Missing folders are made, and an earlier file is replaced.

    Examples
    --------
    >>> import tempfile
    >>> import xarray as xr
    >>> from eigensweep import save_result
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_result(xr.Dataset({"share": ("rate", [0.9, 0.1])}), f"{folder}/mine.nc")
    """
    try:
        with replacing(Path(path)) as partial:
            write_plainly(_conventional(result), partial)
    except (OSError, RuntimeError) as error:  # netCDF4 reports a full disk as a RuntimeError
        raise InputError(
            f"{path}: cannot be written ({error}): check the folder and the free disk space."
        ) from error


def _conventional(result: xr.Dataset) -> xr.Dataset:
    bare = {name: size for name, size in result.sizes.items() if name not in result.variables}
    result = result.assign_coords({n: (n, np.arange(size), POSITIONS) for n, size in bare.items()})
    result = result.copy()
    coordinates = {str(name): result[name].to_numpy() for name in result.dims}
    for name, values in coordinates.items():
        if values.dtype.kind in "OTU" and values.size and isinstance(values.flat[0], str):
            result.variables[name].encoding = {"dtype": "S1"}
    # Dates get their units as they are written.
    variables = {
        str(name): variable.attrs | ({"units": "dates"} if variable.dtype.kind in "Mm" else {})
        for name, variable in result.variables.items()
    }
    result.attrs = described(result.attrs, variables, coordinates)
    return result


def write_plainly(part: xr.Dataset, path: Path) -> None:
    """Write a dataset variable for variable, as suits a part of a result that is yet to gather."""
    encoding = {
        name: COMPRESSION | ({"_FillValue": None} if name in part.dims else {})
        for name, variable in part.variables.items()
        if variable.ndim and variable.dtype.kind in "fiu" and variable.encoding.get("zlib", True)
    }
    stamped = part.assign_attrs(file_attributes() | part.attrs)
    stamped.to_netcdf(path, engine="netcdf4", encoding=encoding)


def open_result(path: str | Path) -> xr.Dataset:
    """Open a result of this release or an earlier one.

    Parameters
    ----------
    path
        A netCDF file that eigensweep wrote.

    Returns
    -------
    xarray.Dataset
        The result in today's layout. Its values are read when they are used.

    Examples
    --------
    >>> import tempfile
    >>> import xarray as xr
    >>> from eigensweep import open_result, save_result
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_result(xr.Dataset({"share": ("rate", [0.9, 0.1])}), f"{folder}/mine.nc")
    ...     with open_result(f"{folder}/mine.nc") as result:
    ...         print(result.share.values)
    [0.9 0.1]
    """
    try:
        stored = xr.open_dataset(Path(path), engine="netcdf4", decode_timedelta=False)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be opened ({error.strerror}): give a file that eigensweep wrote."
        ) from error
    version = stored.attrs.get("format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        stored.close()
        if version is None:
            raise InputError(f"{path}: has no format version: give a file that eigensweep wrote.")
        raise InputError(f"{path}: has format version {version}: upgrade eigensweep to read it.")
    result = upgraded(_as_computed(stored))
    result.set_close(stored.close)
    return result


def _as_computed(stored: xr.Dataset) -> xr.Dataset:
    """Undo what the conventions asked for."""
    result = stored.drop_vars([n for n in stored.indexes if stored[n].attrs == POSITIONS])
    labels = [name for name in result.indexes if "char_dim_name" in result[name].encoding]
    return result.assign_coords(
        {
            n: (n, result[n].to_numpy().astype(str), result[n].attrs)
            for n in labels
            if result[n].dtype == object
        }
    )
