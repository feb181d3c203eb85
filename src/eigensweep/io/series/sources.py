"""A table from wherever the series are kept: a file, or an object in memory."""

import glob
import os
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import xarray as xr

from eigensweep.errors import InputError
from eigensweep.io.missing import MissingValue, as_gaps, codes_in
from eigensweep.io.series.containers import from_container
from eigensweep.io.tables import Table, load_table
from eigensweep.names import folded, unique_names

NETCDF = (".nc", ".nc4", ".cdf", ".netcdf")
NUMPY = (".npy", ".npz")


def as_table(
    data: Any,
    *,
    time: str | None = None,
    missing_value: MissingValue = None,
    **file_options: Any,
) -> Table:
    """A faulty cell of a file is refused only once its column proves to be needed."""

    def read(source: Any) -> Table:
        if not isinstance(source, Path):
            table = from_container(source, time)
        elif source.suffix.lower() in NETCDF + NUMPY:
            table = _read_arrays(source, time)
        else:
            return load_table(source, needed=(), missing_value=missing_value, **file_options)
        codes = codes_in(missing_value)
        return replace(table, frame=table.frame.apply(as_gaps, codes=codes)) if codes else table

    paths = _paths(data)
    if len(paths) > 1:
        return _joined({path: read(path) for path in paths})
    return read(paths[0] if paths else data)


def _paths(data: Any) -> list[Path]:
    """The files that are named, with patterns such as runs/*.csv expanded."""
    names = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return []
    return list(dict.fromkeys(path for name in names for path in _matches(Path(name))))


def _matches(path: Path) -> list[Path]:
    pattern = "" if path.exists() else str(path)
    return sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207 (it may be absolute)


def _joined(tables: dict[Path, Table]) -> Table:
    """One table, in which no trajectory reaches over two files, and rows are named file:line."""
    stems = [path.stem for path in tables]
    labels = stems if len(set(stems)) == len(stems) else list(map(str, tables))
    header: dict[str, str] = {}
    faults: dict[str, str] = {}
    parts, notes = [], []
    for label, (path, table) in zip(labels, tables.items(), strict=True):
        own = list(table.frame.columns)
        if header and header.keys().isdisjoint(map(folded, own)):
            raise InputError(f"{path}: has none of the first file's columns: give each the same.")
        names = {name: header.setdefault(folded(name), name) for name in own}
        if len(set(names.values())) < len(own):  # it has both t and T
            names = {name: name for name in own}
        part = table.with_labels().rename(columns=names).dropna(axis=1, how="all")
        parts.append(part.set_axis([f"{label}:{line}" for line in part.index]))
        notes += [f"{label}: {note}" for note in table.notes]
        faults |= {names[name]: f"{path}: {fault}" for name, fault in table.faults.items()}
    frame = pd.concat(parts).rename_axis("line")
    for label, part in zip(labels, parts, strict=True):
        if absent := [name for name in frame.columns if name not in part]:
            notes.append(f"{label} has no values of {', '.join(absent)}.")
    key = unique_names([*frame.columns, "file"])[-1]
    frame.insert(0, key, np.repeat(np.array(labels, object), [len(part) for part in parts]))
    first = next(iter(tables.values()))
    return Table(
        frame,
        "",
        tuple(notes),
        faults=faults,
        time=first.time,
        trajectory=first.trajectory,
        file=key,
    )


def _read_arrays(path: Path, time: str | None) -> Table:
    is_numpy = path.suffix.lower() in NUMPY
    try:
        if is_numpy:
            stored = np.load(path, allow_pickle=False)
            return from_container(stored if isinstance(stored, np.ndarray) else dict(stored))
        with xr.open_dataset(path, engine="netcdf4", decode_timedelta=False) as dataset:
            return from_container(dataset, time)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file: check the path.") from None
    except OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error:
        kind = "plain NumPy arrays" if is_numpy else "netCDF"
        raise InputError(f"{path}: cannot be read as {kind}: save it again.") from None
