"""The share of each Hamming class against the mutation rate, with the analytic error threshold."""

import math

import xarray as xr
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from eigensweep.figures.landscape_axes import RATE
from eigensweep.figures.style import RED, THEORY, panels

NEEDS = {"class_frequency", "scaled_threshold"}
LEADS = True
MAX_LINES = 120


def draw(result: xr.Dataset) -> Figure:
    figure, (axes,) = panels(height=2.7)
    length = result.sizes["distance"] - 1
    near = min(length, MAX_LINES // 2)
    distances = [*range(near), *range(near, length + 1, math.ceil((length - near + 1) / near))]
    rates = slice(None, None, math.ceil(result.sizes["mutation_rate"] / 2000))
    shares = result.class_frequency.isel(mutation_rate=rates, distance=distances)
    shares = shares.sortby("mutation_rate")
    # The palest part of viridis is too faint for thin lines.
    colours = ScalarMappable(Normalize(0, length), ListedColormap(colormaps["viridis"](range(230))))
    marker = "o" if shares.sizes["mutation_rate"] < 12 else ""
    for distance in distances[1:]:
        share = shares.sel(distance=distance)
        axes.plot(
            share.mutation_rate, share, color=colours.to_rgba(distance), lw=0.7, marker=marker
        )
    axes.plot(shares.mutation_rate, shares[:, 0], color=RED, marker=marker, label="master")
    axes.axvline(result.threshold.item(), linestyle="--", label="analytic threshold", **THEORY)
    axes.margins(x=0)
    axes.set(xlabel=RATE, ylabel="class frequency", ylim=(0, 1))
    axes.set_title(rf"$\nu$ = {length}, $k$ = {result.alphabet_size}")
    axes.legend(loc="upper left", bbox_to_anchor=(0.08, 1))
    figure.colorbar(colours, ax=axes, label="Hamming distance from the master")
    return figure
