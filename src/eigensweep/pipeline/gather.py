"""Assembling chunks into one netCDF file, a block at a time.

Blocks are written in an order that depends on the result's shape alone, so the file's bytes do
not depend on how the work was cut.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from eigensweep.errors import InputError
from eigensweep.io.format import COMPRESSION
from eigensweep.pipeline.blocks import Block, blocks, compressed_shape
from eigensweep.pipeline.headers import Header, Piece, Variable, common_header, is_same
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


def gather(sweeps: Sequence[Sequence[Piece]], attributes: Mapping[str, Any], path: Path) -> None:
    """Write the variables of all sweeps to `path`, with a checksum. Nothing is dropped or cast."""
    headers = [common_header(pieces) for pieces in sweeps]
    whole = Header({}, {}, dict(attributes))
    for header in headers:
        _merge(whole, header)
    whole.attributes.pop(CHECKSUM, None)
    checksum = Checksum()
    with netCDF4.Dataset(path, "w") as result, closing(Reader()) as reader:
        result.setncatts(whole.attributes)
        for name, size in whole.sizes.items():
            result.createDimension(name, size)
        targets = [_create(result, name, variable) for name, variable in whole.variables.items()]
        writes = [(target, block) for target in targets for block in blocks(target.shape)]
        for target, block in track(writes, "gathering"):
            values, *repeats = (
                _assemble(target, block, pieces, reader)
                for pieces, header in zip(sweeps, headers, strict=True)
                if target.name in header.variables
            )
            if not all(is_same(values, repeat) for repeat in repeats):
                raise _clash(target.name)
            target[block or ...] = values
            checksum.add(values)
        result.setncattr(CHECKSUM, checksum.with_header(result))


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


def _assemble(target: Any, block: Block, pieces: Sequence[Piece], reader: Reader) -> NDArray[Any]:
    values = np.zeros(
        [part.stop - part.start for part in block], object if target.dtype is str else target.dtype
    )
    for piece in {piece.corner(target.dimensions): piece for piece in pieces}.values():
        _copy_overlap(piece, target, block, values, reader)
    return values


def _copy_overlap(
    piece: Piece, target: Any, block: Block, values: NDArray[Any], reader: Reader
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
    stored = np.asarray(reader(piece.path)[target.name][tuple(reads) or ...])[_selector(picks)]
    values[_selector(places)] = stored
    if target.dtype is not str and stored.dtype != values.dtype:
        with np.errstate(invalid="ignore"):
            is_kept = is_same(stored, values[_selector(places)].astype(stored.dtype))
        if not is_kept:
            raise InputError(
                f"{target.name} holds fractions beside whole numbers too large for them: "
                "in the study's function, give it one type."
            )


def _selector(indices: Sequence[NDArray[np.intp]]) -> tuple[Any, ...]:
    if all((np.diff(index) == 1).all() for index in indices):
        return tuple(slice(index[0], index[-1] + 1) for index in indices)
    return np.ix_(*indices)
