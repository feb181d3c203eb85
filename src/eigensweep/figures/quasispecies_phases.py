"""The phase diagram: how far the population lies from the master."""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import heatmap, suits_log_scale, thinned
from eigensweep.figures.landscape_axes import (
    LABELS,
    RATE,
    along_second_axis,
    marked_rates,
    marks_caption,
    typical,
)
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"mutation_rate", "mean_distance", "length"}
POINTS = {"linestyle": "", "markerfacecolor": "white", "markeredgecolor": "black", "mew": 0.5}
MARKS: dict[str, dict[str, object]] = {
    "threshold": {"marker": "o"},
    "takeover": {"marker": "v", "markersize": 2.5},
}


def draw(result: xr.Dataset) -> Figure:
    result, second, title = along_second_axis(result)
    assert second is not None
    figure, (axes,) = panels(height=3.1)
    distance = thinned(typical(result.mean_distance) / result.length)
    log = "y" * suits_log_scale(distance[second])
    mesh = heatmap(axes, distance, "mutation_rate", second, log=log, cmap="YlGnBu", vmin=0)
    mesh.set_clim(vmax=1.4 * (mesh.get_clim()[1] or 1))  # black has to show on every colour
    handles = []
    if "analytic_threshold" in result and result.analytic_threshold.notnull().any():
        line = thinned(result.analytic_threshold, 60)
        handles += axes.plot(line, line[second], label="analytic threshold", **THEORY)
    for kind, rates in marked_rates(result).items():
        rates = thinned(rates.dropna("transition", how="all").transpose(second, ...), 60)
        handles += axes.plot(rates, rates[second], label=kind, **POINTS | MARKS[kind])[:1]
    axes.set(xlabel=RATE, ylabel=LABELS[second])
    figure.suptitle(title, fontsize=7)
    bar = figure.colorbar(mesh, ax=axes, label=r"mean distance from the master / $\nu$")
    bar.ax.set_ylim(0, mesh.get_clim()[1] / 1.4)
    if handles:
        legend_below(figure, handles, 2)
    return figure


def suits(result: xr.Dataset) -> bool:
    second = along_second_axis(result)[1]
    return second in result.mean_distance.dims


caption = marks_caption
