"""IRAS finds the conserved sum: the angle from θ to (1, ..., 1), and the first two iterates.

Lines and dots are medians over the noise draws, and bands and bars hold 95% of the draws.
"""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigensweep.figures.style import BLUE, GREY, ORANGE, THEORY, legend_below, panels

ALGORITHMS = {"exact": BLUE, "sampled": ORANGE}
STEPS = {"paper": "the paper's step", "power": "power step"}
PRINTED: dict[str, Any] = {
    "marker": "*",
    "markersize": 7,
    "linestyle": "",
    "color": "black",
    "zorder": 6,
}


def draw(result: xr.Dataset) -> Figure:
    figure, (paper, power, first, second) = panels(2, 2, height=5.0)
    power.sharey(paper)
    second.sharey(first)
    handles = _draw_angles(paper, result, "paper")
    _draw_angles(power, result, "power")
    for axes, iteration in ((first, 1), (second, 2)):
        axes.set_visible(iteration in result.iteration)
        if axes.get_visible():
            _draw_theta(axes, result.sel(step="paper", iteration=iteration))
    if "printed_angle" in result:
        angles = np.degrees(result.printed_angle)
        handles += paper.plot(result.iteration, angles, label="printed in the paper", **PRINTED)
    legend_below(figure, handles, 4)
    return figure


def _spread(values: xr.DataArray) -> xr.DataArray:
    """Median, low and high over the draws. Iterates that no draw reached are NaN."""
    reached = values.notnull().any("replicate")
    return values.where(reached, 0).quantile([0.5, 0.025, 0.975], "replicate").where(reached)


def _draw_angles(axes: Axes, result: xr.Dataset, step: str) -> list[Artist]:
    handles: list[Artist] = []
    for name, colour in ALGORITHMS.items():
        median, low, high = _spread(result[f"{name}_angle"].sel(step=step) * 180 / np.pi)
        axes.fill_between(result.iteration, low, high, color=colour, alpha=0.22, linewidth=0)
        handles += axes.plot(result.iteration, median, color=colour, label=f"{name}, noise draws")
    expected = np.degrees(result.expected_angle.sel(step=step))
    smallest = max(float(np.degrees(result.exact_angle.quantile(0.01))), 1e-12)
    handles += axes.plot(result.iteration, expected, label="exact, expected covariance", **THEORY)
    axes.set(yscale="log", ylim=(smallest / 2, 100), title=STEPS[step])
    axes.set(xlabel="iteration", ylabel=r"angle from $\theta$ to $\mathbf{1}$ (degrees)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter("{x:g}")
    return handles


def _draw_theta(axes: Axes, result: xr.Dataset) -> None:
    sites = result.site
    axes.axhline(sites.size**-0.5, color=GREY, linewidth=0.7, linestyle="--")
    for (name, colour), offset in zip(ALGORITHMS.items(), (-0.17, 0.17), strict=True):
        median, low, high = _spread(result[f"{name}_theta"])
        axes.errorbar(sites + offset, median, [median - low, high - median], fmt="o", color=colour)
    axes.plot(sites, result.expected_theta, "_", markersize=min(22, 110 / sites.size), **THEORY)
    if "printed_theta" in result:
        axes.plot(sites, result.printed_theta, **PRINTED)
    name = rf"\theta^{result.iteration.item()}"
    axes.set(xlabel="site $i$", ylabel=f"${name}_i$")
    axes.set_title(rf"${name}$ by the paper's step (dashed: $\mathbf{{1}}/\sqrt{{n}}$)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
