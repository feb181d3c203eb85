"""Drawing slices of grids that may be unsorted, one cell wide, or larger than memory."""

import math
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from eigensweep.arrays import Floats
from eigensweep.figures.style import ORANGE, PURPLE, SKY

MAX_POINTS = 700
# In the order of the codes of `iras.Outcome`.
OUTCOMES = {
    "converged": (SKY, "converged"),
    "two_cycle": (ORANGE, "2-cycle"),
    "other_fixed_point": (PURPLE, "other fixed point"),
    "undecided": ("#EBEBEB", "undecided"),
    "slow_cycle": ("#F0C05A", "slow 2-cycle"),
}


def thinned(array: xr.DataArray, most: int = MAX_POINTS) -> xr.DataArray:
    """At most `most` values along each dimension, read from disk and sorted."""
    steps = {dim: slice(None, None, math.ceil(size / most)) for dim, size in array.sizes.items()}
    return array.isel(steps).load().sortby(list(array.dims))


def nearest(coordinate: xr.DataArray, *targets: float) -> list[float]:
    """The grid's values closest to the targets, each once."""
    values = coordinate.to_numpy()
    return list(dict.fromkeys(float(values[np.abs(values - t).argmin()]) for t in targets))


def graded(coordinate: xr.DataArray, most: int = 7) -> list[tuple[Any, Any]]:
    """Up to `most` of the grid's values, rising, each with a colour from light to dark."""
    values = np.sort(coordinate)
    values = values[np.unique(np.linspace(0, values.size - 1, most).round().astype(int))]
    colours = colormaps["viridis"](np.linspace(0, 0.85, values.size)[::-1])
    return list(zip(values.tolist(), colours, strict=True))


def has_flag(array: xr.DataArray, meaning: str) -> xr.DataArray:
    codes = dict(zip(array.flag_meanings.split(), array.flag_values, strict=True))
    return array == codes[meaning]


def suits_log_scale(values: Any) -> bool:
    return bool(np.min(values) > 0 and np.max(values) / np.min(values) >= 30)


def heatmap(
    axes: Axes, array: xr.DataArray, x: str, y: str, *, log: str = "", **options: Any
) -> QuadMesh:
    """A sorted two-dimensional array as cells. `log` names the logarithmic axes, as in "xy"."""
    across, up = _edges(array[x].to_numpy(), "x" in log), _edges(array[y].to_numpy(), "y" in log)
    mesh = axes.pcolormesh(across, up, array.transpose(y, x), rasterized=True, **options)
    axes.set_xscale("log" if "x" in log else "linear")
    axes.set_yscale("log" if "y" in log else "linear")
    axes.set(xlim=across[[0, -1]], ylim=up[[0, -1]])
    return mesh


def outcome_map(
    axes: Axes, sheet: xr.Dataset, x: str, y: str, *, prefix: str = "", log: str = ""
) -> list[Patch]:
    """Colour cells by outcome, and return legend entries for the outcomes that occur."""
    codes = _outcome_codes(sheet, prefix)
    colours = ListedColormap([colour for colour, _ in OUTCOMES.values()])
    heatmap(axes, codes, x, y, log=log, cmap=colours, vmin=-0.5, vmax=len(OUTCOMES) - 0.5)
    return [
        Patch(facecolor=colour, edgecolor="grey", lw=0.4, label=label)
        for code, (colour, label) in enumerate(OUTCOMES.values())
        if (codes == code).any()
    ]


def outcome_counts(sheet: xr.Dataset, prefix: str = "") -> str:
    """Sentences for the caption of `outcome_map`."""
    codes = _outcome_codes(sheet, prefix)
    counts = {label: int((codes == at).sum()) for at, (_, label) in enumerate(OUTCOMES.values())}
    text = f"Cells shown: {', '.join(f'{name} {n:,}' for name, n in counts.items() if n)}."
    if f"{prefix}reached" in sheet and (
        slow := int((thinned(sheet[f"{prefix}reached"]) == 0).sum())
    ):
        text += f" Analysis decided the {slow:,} slow cells, which need more steps than allowed."
    return text


def _outcome_codes(sheet: xr.Dataset, prefix: str) -> xr.DataArray:
    """Positions in OUTCOMES. Results of format 1 do not say which outcomes were reached."""
    outcome = thinned(sheet[f"{prefix}outcome"])
    if f"{prefix}reached" not in sheet:
        return outcome
    slow = has_flag(outcome, "two_cycle") & (thinned(sheet[f"{prefix}reached"]) == 0)
    return outcome.where(~slow, list(OUTCOMES).index("slow_cycle"))


def _edges(centres: Floats, log: bool) -> Floats:
    if log:
        return np.exp(_edges(np.log(centres), log=False))
    if centres.size == 1:
        return centres + np.array([-0.02, 0.02]) * (abs(centres[0]) or 1)
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])
