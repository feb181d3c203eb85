"""The first numeric variables of the result, each along its longest dimension."""

import math
from collections.abc import Hashable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigensweep.errors import InputError
from eigensweep.figures.grids import thinned
from eigensweep.figures.style import COLOURS, literal, panels

MAX_PANELS = 4
MAX_NAMES = 10


def draw(result: xr.Dataset) -> Figure:
    numeric = [
        array
        for array in result.data_vars.values()
        if array.dtype.kind in "biuf" and array.size and "flag_values" not in array.attrs
    ]
    shown = ([array for array in numeric if array.size > 1] or numeric)[:MAX_PANELS]
    if not shown:
        raise InputError("result: holds no numbers to draw: read its table.")
    figure, column = panels(len(shown), 1, height=0.4 + max(1.9 * len(shown), 3))
    for axes, array in zip(column, shown, strict=True):
        _panel(axes, array if array.ndim else array.expand_dims("index"))
    return figure


def _panel(axes: Axes, array: xr.DataArray) -> None:
    """The second longest dimension gives the curves, and the others their first values."""
    along, *others = sorted(array.dims, key=lambda dim: -array.sizes[dim])
    array = array.assign_coords({dim: array[dim] for dim in array.dims})
    array = thinned(array.isel(dict.fromkeys(others[1:], 0)))
    is_text = array[along].dtype.kind in "OUS"
    for value in thinned(array[others[0]], len(COLOURS)) if others else [None]:
        line = array if value is None else array.sel({others[0]: value})
        label = _fixed(line, others[:1])
        if is_text:
            axes.plot(line, range(line.size), "o", label=label)
        else:
            axes.plot(line[along], line, "o-" if line.size < 30 else "-", label=label)
    labels = _label(array[along]), _label(array)
    if is_text:  # names read best across
        names = list(enumerate(array[along].to_numpy()))[
            :: math.ceil(array[along].size / MAX_NAMES)
        ]
        axes.set_yticks([at for at, _ in names], [literal(str(name)[:20]) for _, name in names])
    if others:
        axes.legend()
    axes.set(xlabel=labels[is_text], ylabel=labels[not is_text], title=_fixed(array, others[1:]))


def _label(array: xr.DataArray) -> str:
    units = f" ({array.attrs['units']})" if array.attrs.get("units", "1") != "1" else ""
    return literal(f"{array.attrs.get('long_name', array.name)}{units}")


def _fixed(array: xr.DataArray, dims: list[Hashable]) -> str:
    return literal(", ".join(f"{dim} = {np.asarray(array[dim])}" for dim in dims))
