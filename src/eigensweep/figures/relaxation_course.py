"""A population over time at several mutation rates, with its quasispecies (dashed)."""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded, suits_log_scale
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"time", "equilibrium_master_frequency"}
SHOWN = {
    "master_frequency": "frequency of the master",
    "mean_distance": "mean distance from the master",
}


def draw(result: xr.Dataset) -> Figure:
    figure, row = panels(1, 2, height=2.8)
    marker = "o" if result.sizes["time"] < 12 else ""
    handles = []
    for axes, (name, label) in zip(row, SHOWN.items(), strict=True):
        for rate, colour in graded(result.mutation_rate):
            course = result.sel(mutation_rate=rate)
            line = {"color": colour, "marker": marker, "label": rf"$\mu$ = {rate:g}"}
            handles += axes.plot(course.time, course[name].clip(1e-30), **line)
            level = course[f"equilibrium_{name}"].clip(1e-30).item()
            limit = axes.axhline(level, xmin=0.75, ls="--", label="equilibrium", **THEORY)
        axes.set(xlabel=result.time.long_name, ylabel=label)
        if result.sizes["time"] > 1 and suits_log_scale(result.time[1:]):
            axes.set_xscale("log")
    row[0].set_yscale("log")
    legend_below(figure, [*handles, limit], 8)
    return figure
