"""The quasispecies against the mutation rate."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigensweep.figures.grids import graded, thinned
from eigensweep.figures.landscape_axes import (
    LABELS,
    RATE,
    along_second_axis,
    marked_rates,
    marks_caption,
    typical,
)
from eigensweep.figures.sites_panels import is_logarithmic, overview
from eigensweep.figures.style import BLUE, legend_below, literal, panels

NEEDS = {"mutation_rate", "mean_fitness", "master_frequency", "mean_distance", "entropy"}
SHOWN = {
    "mean_fitness": "mean fitness",
    "master_frequency": "master frequency",
    "mean_distance": "mean distance",
    "entropy": "entropy (nat)",
}
MARKS = {"threshold": "o", "takeover": "v"}


def draw(result: xr.Dataset) -> Figure:
    if "site" in result.dims:
        return overview(result)
    result, second, title = along_second_axis(result)
    marks = marked_rates(result)
    if "master" in result.attrs:
        title += f", master {literal(result.master)}"
    figure, grid = panels(2, 2, height=4.4, sharex=True)
    marker = "." if result.sizes["mutation_rate"] < 12 else ""
    handles: list[Line2D] = []
    for value, colour in graded(result[second], 6) if second else [(None, BLUE)]:
        row = result.sel({second: value}) if second else result
        label = f"{LABELS[second]} = {value:.3g}" if second else "equilibrium"
        for axes, name in zip(grid, SHOWN, strict=True):
            curve = thinned(typical(row[name]))
            handles += axes.plot(
                curve.mutation_rate, curve, color=colour, marker=marker, label=label
            )
            for kind, rates in marks.items():
                rate, shape = rates.sel({second: value} if second else {}), MARKS[kind]
                height = np.interp(rate, curve.mutation_rate, curve)
                axes.plot(
                    rate, height, shape, color=colour, markeredgecolor="black", ms=4.5, mew=0.6
                )
    for kind in marks:
        handles.append(
            Line2D([], [], marker=MARKS[kind], ls="", mfc="white", mec="black", label=kind)
        )
    for axes, label in zip(grid, SHOWN.values(), strict=True):
        axes.set_ylabel(label)
        if is_logarithmic(result.mutation_rate):
            axes.set_xscale("log")
    for axes in grid[2:]:
        axes.set_xlabel(RATE)
    figure.suptitle(title, fontsize=8)
    legend_below(figure, handles, 4)
    return figure


def caption(result: xr.Dataset) -> str:
    if "site" in result.dims:
        return "Black lines are the theory without back mutation, for U deleterious mutations."
    return marks_caption(result)
