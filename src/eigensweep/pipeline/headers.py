"""The one header that fits all chunks of a sweep without loss, or the reason why none does."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from eigensweep.errors import InputError
from eigensweep.pipeline.seal import CHECKSUM, open_raw

CHARACTER = np.dtype("S1")
# The result gets its own of these.
STAMPS = ("Conventions", "format_version", "library_versions", "study", CHECKSUM)


@dataclass(frozen=True)
class Piece:
    """A chunk's file, and where its cells lie along each of the sweep's axes."""

    path: Path
    positions: Mapping[str, NDArray[np.intp]]

    def corner(self, dimensions: Sequence[str]) -> tuple[int, ...]:
        """Chunks with the same corner hold the same part of a variable with these dimensions."""
        return tuple(self.positions[name][0] for name in dimensions if name in self.positions)


@dataclass
class Variable:
    dimensions: tuple[str, ...]
    dtype: Any
    attributes: dict[str, Any]


@dataclass
class Header:
    sizes: dict[str, int]
    variables: dict[str, Variable]
    attributes: dict[str, Any]


def common_header(pieces: Sequence[Piece]) -> Header:
    common = None
    shared: dict[tuple[Any, ...], bytes] = {}
    for piece in pieces:
        with open_raw(piece.path) as file:
            header = _header(file, piece)
            common = _widened(common, header, piece) if common else header
            for name, variable in file.variables.items() if len(pieces) > 1 else ():
                if not piece.positions.keys() <= set(variable.dimensions):
                    content = _content(np.asarray(variable[...]))
                    key = (name, *piece.corner(variable.dimensions))
                    if shared.setdefault(key, content) != content:
                        raise _disagreement(f"the values of {name}", "give it every axis it needs")
    assert common is not None
    return common


def is_same(first: Any, second: Any) -> bool:
    """Whether values are equal, whatever their types. NaN equals NaN."""
    first, second = np.asarray(first), np.asarray(second)
    return first.shape == second.shape and bool(
        ((first == second) | ((first != first) & (second != second))).all()
    )


def _header(file: netCDF4.Dataset, piece: Piece) -> Header:
    sizes = {name: len(dimension) for name, dimension in file.dimensions.items()}
    for name in sizes.keys() & piece.positions.keys():
        if sizes[name] != len(piece.positions[name]):
            raise InputError(
                f"its function gave {sizes[name]} cells along {name} for "
                f"{len(piece.positions[name])} values: return one for each."
            )
        sizes[name] = 1 + int(piece.positions[name].max())
    variables = {
        name: Variable(variable.dimensions, variable.dtype, dict(variable.__dict__))
        for name, variable in file.variables.items()
    }
    return Header(sizes, variables, {k: v for k, v in file.__dict__.items() if k not in STAMPS})


def _widened(common: Header, other: Header, piece: Piece) -> Header:
    for name in sorted(common.variables.keys() ^ other.variables.keys()):
        raise _disagreement(f"whether there is a variable {name}", "always return it")
    _check_attributes(common.attributes, other.attributes, "")
    elastic = set(piece.positions)
    for name, variable in common.variables.items():
        common.variables[name] = _wider(name, variable, other.variables[name])
        if variable.dtype == CHARACTER:
            elastic.add(variable.dimensions[-1])
    for name, size in other.sizes.items():
        if name not in elastic and size != common.sizes.get(name):
            raise _disagreement(f"the length of {name}", "pad it, or use `vary` for that axis")
        common.sizes[name] = max(size, common.sizes[name])
    return common


def _wider(name: str, first: Variable, second: Variable) -> Variable:
    if first.dimensions != second.dimensions:
        raise _disagreement(f"the dimensions of {name}", "always return the same")
    if _is_boolean(first) != _is_boolean(second):  # beside numbers, True is 1
        del (first if _is_boolean(first) else second).attributes["dtype"]
    if first.dtype == second.dtype:
        _check_attributes(first.attributes, second.attributes, f" of {name}")
        return first
    if any(each.dtype in (str, CHARACTER) for each in (first, second)):
        raise _disagreement(f"whether {name} is text", "give it one type")
    dtype = np.result_type(first.dtype, second.dtype)
    # xarray gives every float variable NaN as its fill value.
    own = [
        {k: v for k, v in each.attributes.items() if k != "_FillValue" or v == v}
        for each in (first, second)
    ]
    _check_attributes(own[0], own[1], f" of {name}")
    return Variable(first.dimensions, dtype, max(first.attributes, second.attributes, key=len))


def _is_boolean(variable: Variable) -> bool:
    """xarray stores truth values as bytes, with this mark."""
    return variable.attributes.get("dtype") == "bool"


def _check_attributes(first: dict[str, Any], second: dict[str, Any], owner: str) -> None:
    for key in first | second:
        if key not in first or key not in second or not is_same(first[key], second[key]):
            raise _disagreement(f"the attribute {key}{owner}", "store it as a variable")


def _content(values: NDArray[Any]) -> bytes:
    """A digest that is the same for 1 and 1.0, and for text however it is padded."""
    if values.dtype == CHARACTER:
        values = netCDF4.chartostring(values, encoding="latin-1")
    if values.dtype.kind in "OU":
        return hashlib.sha256(repr(values.tolist()).encode()).digest()
    numbers = np.where(values == values, values.astype(float) + 0.0, np.nan)
    return hashlib.sha256(numbers.tobytes()).digest()


def _disagreement(subject: str, remedy: str) -> InputError:
    return InputError(
        f"its chunks disagree on {subject}, so gathering them would lose something: "
        f"in the study's function, {remedy}."
    )
