"""DataFrames, arrays, dicts and xarray objects as one table with a row per measurement."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy import xarray as xr

from eigensweep.errors import InputError
from eigensweep.io.tables import Table
from eigensweep.names import unique_names

TRAJECTORY = "trajectory"
MAX_VALUES = 200_000_000


def from_container(data: Any, time: str | None = None) -> Table:
    """A table with text for column names.

    An array is (time, variable) or (trajectory, time, variable), with variables x1, x2, ...
    A list holds one trajectory per item.
    """
    if isinstance(data, pd.DataFrame):
        return _from_frame(data)
    if type(data).__module__.startswith("xarray"):
        return _from_xarray(data, time)
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if isinstance(data, Sequence) and len(data) and _is_table(data[0]):
        return stacked(dict(enumerate(map(from_container, data))))
    return Table(_from_array(data))


def _is_table(item: Any) -> bool:
    return isinstance(item, Mapping | pd.DataFrame) or np.ndim(item) == 2


def _from_frame(frame: pd.DataFrame) -> Table:
    """An index that is named, or holds dates, is offered as columns too."""
    index, frame = frame.index, frame.copy(deep=False)
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = [f"x{position + 1}" for position in range(frame.shape[1])]
    names = ["_".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    frame.columns = names if len(set(names)) == len(names) else unique_names(names)
    offered = []
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        name = "time" if name is None and values.dtype.kind in "Mm" else name
        if name not in (None, "line") and str(name) not in frame.columns:
            frame[str(name)] = values
            offered.append(str(name))
    return Table(frame, time=offered[-1] if offered else None, trajectory=tuple(offered[:-1]))


def _from_array(data: Any) -> pd.DataFrame:
    try:
        array = np.ma.filled(data.astype(float), np.nan) if np.ma.isMA(data) else np.asarray(data)
    except ValueError:
        raise InputError("data: its rows differ in length: give a table.") from None
    if array.ndim == (1 if array.dtype.names else 2):
        return _from_frame(pd.DataFrame(array)).frame
    if array.ndim != 3:
        raise InputError(
            f"data: has shape {array.shape}: give (time, variable) or (trajectory, time, variable)."
        )
    frame = _from_array(array.reshape(-1, array.shape[2]))
    frame[TRAJECTORY] = np.repeat(np.arange(len(array)), array.shape[1])
    return frame


def _from_mapping(data: Mapping[Any, Any]) -> Table:
    """Columns by name, each (time) or (trajectory, time), or else trajectories by name."""
    if data and all(isinstance(part, pd.DataFrame) for part in data.values()):
        return stacked({label: _from_frame(part) for label, part in data.items()})
    arrays = {str(name): np.asarray(part) for name, part in data.items()}
    tables = [array for array in arrays.values() if array.ndim > 1]
    if len(tables) == 1:
        return Table(_with_labels(tables[0], arrays))
    if tables and all(table.ndim == 2 and len(table) > table.shape[1] for table in arrays.values()):
        return stacked({label: from_container(table) for label, table in arrays.items()})
    try:
        columns = np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"data: the shapes differ ({shapes}): give each row a value.") from None
    frame = pd.DataFrame({name: c.ravel() for name, c in zip(arrays, columns, strict=True)})
    if tables and TRAJECTORY not in frame:
        frame[TRAJECTORY] = np.arange(len(frame)) // columns[0].shape[-1]
    return Table(frame)


def _with_labels(table: np.ndarray, arrays: dict[str, np.ndarray]) -> pd.DataFrame:
    """One array of values, beside its variables' names and further columns such as the time."""
    frame = _from_array(table)
    for name, array in arrays.items():
        if array.dtype.kind == "U" and array.shape == table.shape[-1:]:
            frame.columns = [*unique_names(array.tolist()), *frame.columns[array.size :]]
        elif array.shape == table.shape[-2:-1]:
            frame[name] = np.resize(array, len(frame))
    return frame


def stacked(tables: Mapping[Any, Table]) -> Table:
    """One table, from those of trajectories by their labels."""
    parts = [table.frame for table in tables.values()]
    for label, part in zip(tables, parts, strict=True):
        if set(part.columns).isdisjoint(parts[0].columns) or (
            "x1" in part and part.shape[1] != parts[0].shape[1]
        ):
            raise InputError(f"data: trajectory {label} has other columns: give each the same.")
    frame = pd.concat(parts, ignore_index=True)
    if TRAJECTORY not in frame:
        frame[TRAJECTORY] = np.repeat(np.array(list(tables)), [len(part) for part in parts])
    return replace(next(iter(tables.values())), frame=frame)


def _from_xarray(data: xr.Dataset | xr.DataArray, time: str | None) -> Table:
    """One dimension is time. The others tell trajectories apart, or list an array's variables."""
    dataset = data.to_dataset(name="x") if isinstance(data, xr.DataArray) else data
    if not dataset.data_vars:
        raise InputError("data: holds no variables: give two or more.")
    widest = max(dataset.data_vars.values(), key=lambda array: array.size)
    dims = [str(dim) for dim in widest.dims]
    if sum(set(array.dims) == set(dims) for array in dataset.data_vars.values()) == 1 and dims[1:]:
        dataset = _with_variables_apart(dataset, widest, time)
        dims = [dim for dim in dims if dim in dataset.dims]
    dataset = dataset.drop_dims(set(dataset.dims) - set(dims))
    if not dims or widest.size * len(dataset.data_vars) > 10 * MAX_VALUES:
        raise InputError(f"data: has shape {widest.shape}: select the series to use.")
    along = _time_dimension(dataset, dims, time)
    others = [dim for dim in dims if dim != along]
    frame = dataset.to_dataframe(dim_order=[*others, along]).reset_index()
    return Table(_from_frame(frame).frame, time=along, trajectory=tuple(others))


def _with_variables_apart(dataset: xr.Dataset, array: xr.DataArray, time: str | None) -> xr.Dataset:
    along = _time_dimension(dataset, [str(dim) for dim in array.dims], time)
    others = [dim for dim in array.dims if dim != along]
    named = [dim for dim in others if dim in array.coords and array[dim].dtype.kind in "UOS"]
    across = (named or others)[-1]
    names = [str(name) if named else f"x{at + 1}" for at, name in enumerate(array[across].values)]
    apart = array.assign_coords({across: unique_names(names)}).to_dataset(across)
    return apart.merge(dataset.drop_dims([across]), compat="override")


def _time_dimension(dataset: xr.Dataset, dims: list[str], time: str | None) -> str:
    if time in dataset.variables and dataset[time].ndim == 1 and dataset[time].dims[0] in dims:
        return str(dataset[time].dims[0])
    named = [dim for dim in dims if dim == time or dim.lower() in ("t", "time")]
    return named[0] if named else max(dims, key=lambda dim: dataset.sizes[dim])
