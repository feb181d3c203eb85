"""Assembling chunks into one netCDF file, a block at a time.

Blocks are written in an order that depends on the result's shape alone, so the file's bytes do
not depend on how the work was cut.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from eigensweep.io.format import COMPRESSION
from eigensweep.progress import track

COMPRESSED_BLOCK = 2**17
BLOCKS_PER_WRITE = 64


@dataclass(frozen=True)
class Piece:
    """A chunk's file, and where its cells lie along each of the sweep's axes."""

    path: Path
    positions: Mapping[str, NDArray[np.intp]]


def locate(
    axes: Mapping[str, Sequence[Any]], chunks: Mapping[Path, Mapping[str, Sequence[Any]]]
) -> list[Piece]:
    index = {name: {value: i for i, value in enumerate(values)} for name, values in axes.items()}
    return [
        Piece(path, {name: np.array([index[name][v] for v in part[name]]) for name in axes})
        for path, part in chunks.items()
    ]


def gather(sweeps: Sequence[Sequence[Piece]], attributes: Mapping[str, Any], path: Path) -> None:
    """Write the variables of all sweeps to `path`. Of two with one name, the first is kept."""
    with netCDF4.Dataset(path, "w") as result, closing(Reader()) as reader:
        result.setncatts(dict(attributes))
        for pieces in sweeps:
            _append(result, pieces, reader)


class Reader:
    """Keeps the last chunk open. HDF5 can crash on a file with text that is open twice."""

    def __init__(self) -> None:
        self._open: dict[Path, netCDF4.Dataset] = {}

    def __call__(self, path: Path) -> netCDF4.Dataset:
        if path not in self._open:
            self.close()
            self._open[path] = netCDF4.Dataset(path)
            self._open[path].set_auto_maskandscale(False)
        return self._open[path]

    def close(self) -> None:
        if self._open:
            self._open.popitem()[1].close()


def _append(result: netCDF4.Dataset, pieces: Sequence[Piece], reader: Reader) -> None:
    model = reader(pieces[0].path)
    known = set(result.ncattrs())
    result.setncatts({key: value for key, value in model.__dict__.items() if key not in known})
    for name, dimension in model.dimensions.items():
        if name not in result.dimensions:
            swept = name in pieces[0].positions
            size = 1 + max(p.positions[name].max() for p in pieces) if swept else len(dimension)
            result.createDimension(name, int(size))
    new = [
        _create(result, v) for name, v in model.variables.items() if name not in result.variables
    ]
    writes = [(target, block) for target in new for block in _blocks(target.shape)]
    for target, block in track(writes, "gathering"):
        target[block or ...] = _assemble(target, block, pieces, reader)


def _create(result: netCDF4.Dataset, model: Any) -> Any:
    attributes = dict(model.__dict__)
    shape = [len(result.dimensions[name]) for name in model.dimensions]
    storage: dict[str, Any] = {}
    if shape and all(shape) and model.dtype is not str:
        storage = COMPRESSION | {"chunksizes": _block_shape(shape, COMPRESSED_BLOCK)}
    fill = attributes.pop("_FillValue", None)
    target = result.createVariable(
        model.name, model.dtype, model.dimensions, fill_value=fill, **storage
    )
    target.setncatts(attributes)
    target.set_auto_maskandscale(False)
    return target


def _block_shape(shape: Sequence[int], cells: int) -> list[int]:
    """The largest block of at most `cells` that is contiguous in memory."""
    return [
        max(1, min(size, cells // math.prod(shape[axis + 1 :]))) for axis, size in enumerate(shape)
    ]


def _blocks(shape: Sequence[int]) -> Iterator[tuple[slice, ...]]:
    """Regions that tile the shape, each made of whole compressed blocks."""
    if not all(shape):
        return
    unit = _block_shape(shape, COMPRESSED_BLOCK)
    counts = [math.ceil(size / step) for size, step in zip(shape, unit, strict=True)]
    steps = [n * step for n, step in zip(_block_shape(counts, BLOCKS_PER_WRITE), unit, strict=True)]
    yield from product(
        *(
            [slice(start, min(start + step, size)) for start in range(0, size, step)]
            for size, step in zip(shape, steps, strict=True)
        )
    )


def _assemble(
    target: Any, block: tuple[slice, ...], pieces: Sequence[Piece], reader: Reader
) -> NDArray[Any]:
    values = np.empty(
        [part.stop - part.start for part in block], object if target.dtype is str else target.dtype
    )
    seen = set()
    for piece in pieces:
        # Chunks that differ only along axes which this variable lacks hold the same values.
        corner = tuple(piece.positions[d][0] for d in target.dimensions if d in piece.positions)
        if corner not in seen:
            seen.add(corner)
            _copy_overlap(piece, target, block, values, reader)
    return values


def _copy_overlap(
    piece: Piece, target: Any, block: tuple[slice, ...], values: NDArray[Any], reader: Reader
) -> None:
    reads, picks, places = [], [], []
    for dimension, part in zip(target.dimensions, block, strict=True):
        positions = piece.positions.get(dimension)
        if positions is None:
            positions = np.arange(part.stop)
        inside = np.flatnonzero((positions >= part.start) & (positions < part.stop))
        if inside.size == 0:
            return
        reads.append(slice(inside[0], inside[-1] + 1))
        picks.append(inside - inside[0])
        places.append(positions[inside] - part.start)
    stored = np.asarray(reader(piece.path)[target.name][tuple(reads) or ...])
    values[_selector(places)] = stored[_selector(picks)]


def _selector(indices: Sequence[NDArray[np.intp]]) -> tuple[Any, ...]:
    if all((np.diff(index) == 1).all() for index in indices):
        return tuple(slice(index[0], index[-1] + 1) for index in indices)
    return np.ix_(*indices)
