"""The error threshold sharpens into a phase transition as the sequence grows longer."""

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.figure import Figure

from eigensweep.figures.grids import thinned
from eigensweep.figures.style import THEORY, legend_below, panels


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2, height=2.8)
    lengths = np.sort(result.length)
    lengths = lengths[np.unique(np.linspace(0, lengths.size - 1, 7).round().astype(int))]
    colours = colormaps["viridis"](np.linspace(0.85, 0, lengths.size))
    marker = "o" if result.sizes["relative_rate"] < 12 else ""
    handles = []
    for length, colour in zip(lengths, colours, strict=True):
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
