"""Assembling chunks into one netCDF file, a block at a time.

Blocks are written in an order that depends on the result's shape alone, so the file's bytes do
not depend on how the work was cut.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from eigensweep.errors import InputError
from eigensweep.io.conventions import POSITIONS, characters, described
from eigensweep.io.format import COMPRESSION
from eigensweep.pipeline.blocks import Block, blocks, compressed_shape
from eigensweep.pipeline.headers import CHARACTER, Header, Piece, Variable, common_header, is_same
from eigensweep.pipeline.seal import CHECKSUM, Checksum, open_raw
from eigensweep.progress import track


def locate(
    axes: Mapping[str, Sequence[Any]], chunks: Mapping[Path, Mapping[str, Sequence[Any]]]
) -> list[Piece]:
    index = {name: {value: i for i, value in enumerate(values)} for name, values in axes.items()}
    return [
        Piece(path, {name: np.array([index[name][v] for v in part[name]]) for name in axes})
        for path, part in chunks.items()
    ]


def gather(
    sweeps: Sequence[Sequence[Piece]],
    attributes: Mapping[str, Any],
    path: Path,
    *,
    is_final: bool = True,
) -> None:
    """Write the variables of all sweeps to `path`, with a checksum. Nothing is dropped or cast."""
    headers = [common_header(pieces) for pieces in sweeps]
    whole = Header({}, {}, dict(attributes))
    for header in headers:
        _merge(whole, header)
    whole.attributes.pop(CHECKSUM, None)
    checksum, reader = Checksum(), Reader()

    def read(name: str, block: Block) -> NDArray[Any]:
        values, *repeats = (
            _assemble(name, whole.variables[name], block, pieces, reader)
            for pieces, header in zip(sweeps, headers, strict=True)
            if name in header.variables
        )
        if not all(is_same(values, repeat) for repeat in repeats):
            raise _clash(name)
        return values

    with netCDF4.Dataset(path, "w") as result, closing(reader):
        added = _conform(whole, read) if is_final else {}
        result.setncatts(whole.attributes)
        for name, size in whole.sizes.items():
            result.createDimension(name, size)
        targets = [_create(result, name, variable) for name, variable in whole.variables.items()]
        writes = [(target, block) for target in targets for block in blocks(target.shape)]
        for target, block in track(writes, "gathering"):
            values = added[target.name][block] if target.name in added else read(target.name, block)
            target[block or ...] = values
            checksum.add(values)
        result.setncattr(CHECKSUM, checksum.with_header(result))


def _conform(whole: Header, read: Callable[[str, Block], NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Fit the header to the CF conventions, and return the coordinates added or recast."""
    widths = {v.dimensions[-1] for v in whole.variables.values() if v.dtype == CHARACTER}
    added: dict[str, NDArray[Any]] = {}
    coordinates: dict[str, NDArray[Any]] = {}
    for name, size in [(name, size) for name, size in whole.sizes.items() if name not in widths]:
        variable = whole.variables.get(name)
        if variable is None:
            added[name] = coordinates[name] = np.arange(size)
            whole.variables[name] = Variable((name,), added[name].dtype, dict(POSITIONS))
        elif variable.dimensions != (name,) or size == 0:
            coordinates[name] = np.empty(0)
        else:
            coordinates[name] = read(name, (slice(0, size),))
            if variable.dtype is str:
                added[name] = characters(list(coordinates[name]))
                width = f"{name}_character"
                whole.sizes[width] = added[name].shape[1]
                attributes = variable.attributes | {"_Encoding": "utf-8"}
                whole.variables[name] = Variable((name, width), CHARACTER, attributes)
    variables = {name: variable.attributes for name, variable in whole.variables.items()}
    whole.attributes = described(whole.attributes, variables, coordinates)
    return added


class Reader:
    """Keeps the last chunk open. HDF5 can crash on a file with text that is open twice."""

    def __init__(self) -> None:
        self._open: dict[Path, netCDF4.Dataset] = {}

    def __call__(self, path: Path) -> netCDF4.Dataset:
        if path not in self._open:
            self.close()
            self._open[path] = open_raw(path)
        return self._open[path]

    def close(self) -> None:
        if self._open:
            self._open.popitem()[1].close()


def _merge(whole: Header, sweep: Header) -> None:
    for name, size in sweep.sizes.items():
        if whole.sizes.setdefault(name, size) != size:
            raise _clash(name)
    for name, variable in sweep.variables.items():
        known = whole.variables.setdefault(name, variable)
        if known.dimensions != variable.dimensions or (known.dtype is str) != (
            variable.dtype is str
        ):
            raise _clash(name)
        if known is not variable:
            if known.dtype != variable.dtype:
                known.dtype = np.result_type(known.dtype, variable.dtype)
            _add_attributes(known.attributes, variable.attributes)
    _add_attributes(whole.attributes, sweep.attributes)


def _add_attributes(known: dict[str, Any], more: dict[str, Any]) -> None:
    """Where two sweeps give one name different values, the later one is numbered."""
    for key, value in more.items():
        if key == "coordinates":
            known[key] = " ".join(dict.fromkeys(f"{known.get(key, '')} {value}".split()))
            continue
        names = (f"{key}_{n}" if n > 1 else key for n in count(1))
        known[next(n for n in names if n not in known or is_same(known[n], value))] = value


def _clash(name: str) -> InputError:
    return InputError(f"two of its sweeps give different things the name {name}: rename one.")


def _create(result: netCDF4.Dataset, name: str, variable: Variable) -> Any:
    attributes = dict(variable.attributes)
    shape = [len(result.dimensions[dimension]) for dimension in variable.dimensions]
    storage: dict[str, Any] = {}
    if shape and all(shape) and variable.dtype is not str:
        storage = COMPRESSION | {"chunksizes": compressed_shape(shape)}
    fill = attributes.pop("_FillValue", None)
    target = result.createVariable(
        name, variable.dtype, variable.dimensions, fill_value=fill, **storage
    )
    target.setncatts(attributes)
    target.set_auto_maskandscale(False)
    target.set_auto_chartostring(False)
    return target


def _assemble(
    name: str, target: Variable, block: Block, pieces: Sequence[Piece], reader: Reader
) -> NDArray[Any]:
    values = np.zeros(
        [part.stop - part.start for part in block], object if target.dtype is str else target.dtype
    )
    for piece in {piece.corner(target.dimensions): piece for piece in pieces}.values():
        _copy_overlap(piece, name, target, block, values, reader)
    return values


def _copy_overlap(
    piece: Piece, name: str, target: Variable, block: Block, values: NDArray[Any], reader: Reader
) -> None:
    reads, picks, places = [], [], []
    for dimension, part in zip(target.dimensions, block, strict=True):
        positions = piece.positions.get(dimension)
        if positions is None:
            positions = np.arange(len(reader(piece.path).dimensions[dimension]))
        inside = np.flatnonzero((positions >= part.start) & (positions < part.stop))
        if inside.size == 0:
            return
        reads.append(slice(inside[0], inside[-1] + 1))
        picks.append(inside - inside[0])
        places.append(positions[inside] - part.start)
    stored = np.asarray(reader(piece.path)[name][tuple(reads) or ...])[_selector(picks)]
    values[_selector(places)] = stored
    if target.dtype is not str and stored.dtype != values.dtype:
        with np.errstate(invalid="ignore"):
            is_kept = is_same(stored, values[_selector(places)].astype(stored.dtype))
        if not is_kept:
            raise InputError(
                f"{name} holds fractions beside whole numbers too large for them: "
                "in the study's function, give it one type."
            )


def _selector(indices: Sequence[NDArray[np.intp]]) -> tuple[Any, ...]:
    if all((np.diff(index) == 1).all() for index in indices):
        return tuple(slice(index[0], index[-1] + 1) for index in indices)
    return np.ix_(*indices)
