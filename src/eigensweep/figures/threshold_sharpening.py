"""The master's frequency and the mean distance for each length, with the rate scaled by the
analytic error threshold.
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded, thinned
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"scaled_master_frequency"}


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2, height=2.8)
    marker = "o" if result.sizes["relative_rate"] < 12 else ""
    handles = []
    for length, colour in graded(result.length):
        master = thinned(result.scaled_master_frequency.sel(length=length))
        distance = thinned(result.scaled_mean_distance.sel(length=length)) / length
        line = {"color": colour, "marker": marker, "label": rf"$\nu$ = {length:,}"}
        handles += left.plot(master.relative_rate, master.clip(1e-30), **line)
        right.plot(distance.relative_rate, distance, **line)
    for axes in (left, right):
        threshold = axes.axvline(1, linestyle="--", label="analytic threshold", **THEORY)
        axes.set_xlabel(r"mutation rate over the threshold, $\mu/\mu_c$")
    left.set(yscale="log", ylim=(1e-6, 1.5), ylabel="frequency of the master")
    right.set_ylabel(r"mean distance from the master / $\nu$")
    legend_below(figure, [*handles, threshold], 8)
    return figure
