"""Array types, checks on array arguments, and labelled output."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigensweep.errors import InputError
from eigensweep.intervals import FINITE, Interval

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Labelled = tuple[tuple[str, ...], NDArray[Any], dict[str, Any]]


def as_floats(values: ArrayLike, name: str, within: Interval = FINITE) -> Floats:
    """`values` as a non-empty array of doubles, all inside the interval."""
    try:
        # NumPy would drop the imaginary part or the mask, and carry on.
        if np.iscomplexobj(values) or np.ma.is_masked(values):
            raise TypeError("these are complex or masked")
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: give an array of numbers ({error}).") from None
    if array.size == 0:
        raise InputError(f"{name}: is empty: give at least one value.")
    within.check(float(array.min()), name)
    within.check(float(array.max()), name)
    return array


def as_vector(values: ArrayLike, name: str, within: Interval = FINITE) -> Floats:
    """A number or a list of numbers, as a contiguous one-dimensional array."""
    array = np.atleast_1d(as_floats(values, name, within))
    if array.ndim > 1:
        raise InputError(f"{name}: has shape {array.shape}: give a number or a flat list.")
    return np.array(array)


def labelled(dims: str, values: ArrayLike, long_name: str, units: str = "") -> Labelled:
    """An entry for `xarray.Dataset`. `dims` holds the dimensions, separated by spaces."""
    attrs = {"long_name": long_name} | ({"units": units} if units else {})
    return tuple(dims.split()), np.asarray(values), attrs


def labelled_rows(dims: str, rows: Floats, long_names: dict[str, str]) -> dict[str, Labelled]:
    """An entry for each name, from the `rows` in their order."""
    named = zip(long_names.items(), rows, strict=True)
    return {name: labelled(dims, row, long_name) for (name, long_name), row in named}


def flags(dims: str, values: ArrayLike, long_name: str, meanings: type[IntEnum]) -> Labelled:
    """Like `labelled`, for codes that the CF flag attributes explain."""
    names, codes, attrs = labelled(dims, np.asarray(values, dtype=np.int8), long_name)
    attrs["flag_values"] = np.array([member.value for member in meanings], dtype=np.int8)
    attrs["flag_meanings"] = " ".join(member.name.lower() for member in meanings)
    return names, codes, attrs
