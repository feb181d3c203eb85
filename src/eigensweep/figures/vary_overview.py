"""Summaries of a study's variants, against the key that varies.

Each dot is one variant.
"""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigensweep.figures.style import COLOURS, GREY, legend_below, literal, panels
from eigensweep.io.variants import is_telling, summaries_of

NEEDS = {"variant_layout"}
LEADS = True
MAX_PANELS = 6
MAX_TICKS = 12
MARKERS = "osD^vP"


def draw(result: xr.Dataset) -> Figure:
    numeric = [each for each in summaries_of(result) if each.dtype.kind in "biuf"]
    differing = list(filter(is_telling, numeric))
    shown = (differing or numeric)[:MAX_PANELS]
    across = len(shown) if len(shown) < 4 else (len(shown) + 1) // 2
    down = 1 + (len(shown) > 3)
    figure, grid = panels(down, max(across, 1), height=0.4 + 2 * down)
    for axes, summary in zip(grid, shown, strict=False):
        _panel(axes, summary, _keys(result))
    for axes in grid[len(shown) :]:
        axes.set_axis_off()
    if not shown:
        grid[0].text(0.5, 0.5, "The variants hold no numbers to compare.", ha="center")
    if handles := grid[0].get_legend_handles_labels()[0]:
        legend_below(figure, handles, 3)
    return figure


def caption(result: xr.Dataset) -> str:
    along, *others = _keys(result)
    is_pooled = _is_scale(result[along]) and "seed" in others and result.sizes["seed"] > 1
    return "Lines join the means over the seeds." if is_pooled else ""


def _keys(result: xr.Dataset) -> list[str]:
    """Numbers make the best axis, and seeds the worst."""
    return sorted(
        map(str, result["variant_layout"].dims),
        key=lambda key: (result.sizes[key] == 1, key == "seed", not _is_scale(result[key])),
    )


def _is_scale(key: xr.DataArray) -> bool:
    return key.name != "seed" and key.dtype.kind in "iuf"


def _panel(axes: Axes, summary: xr.DataArray, keys: list[str]) -> None:
    along, *others = keys
    others = [key for key in others if key != "seed"]
    is_scale = _is_scale(summary[along])
    summary = (summary.sortby(along) if is_scale else summary).astype(float)
    x = summary[along].to_numpy() if is_scale else np.arange(summary.sizes[along])
    series = list(np.ndindex(*(summary.sizes[key] for key in others)))
    has_legend = 1 < len(series) <= len(COLOURS)
    for at, cell in enumerate(series):
        part = summary.isel(dict(zip(others, cell, strict=True))).transpose(along, ...)
        dots = part.to_numpy().reshape(x.size, -1)
        colour = COLOURS[at] if len(series) <= len(COLOURS) else GREY
        name = ", ".join(f"{key} = {part[key].item()}" for key in others)
        axes.plot(
            np.repeat(x, dots.shape[1]),
            dots.ravel(),
            MARKERS[at if has_legend else 0],
            color=colour,
            alpha=0.7,
            label=literal(name) if has_legend else None,
        )
        if is_scale:
            axes.plot(x, xr.DataArray(dots).mean("dim_1"), color=colour)
    # Every panel spans all variants, also those that lack its summary.
    axes.update_datalim(np.column_stack([x, x]), updatey=False)
    if not is_scale:
        axes.set_xlim(-0.5, x.size - 0.5)
        step = -(-x.size // MAX_TICKS)
        names = [literal(str(name)[-20:]) for name in summary[along].to_numpy()[::step]]
        is_crowded = sum(map(len, names)) > 24
        axes.set_xticks(x[::step], names, rotation=90 * is_crowded)
    elif _spans_decades(x):
        axes.set_xscale("log")
    values = summary.to_numpy()[np.isfinite(summary.to_numpy())]
    if _spans_decades(values):
        axes.set_yscale("log")
    elif (values == values.round()).all():
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.set(xlabel=literal(along.replace("_", " ")), ylabel=literal(summary.attrs["long_name"]))


def _spans_decades(values: np.ndarray) -> bool:
    return bool(values.size and 0 < 100 * values.min() <= values.max())
