"""The phase diagram: how far the population lies from the master, with any located transitions."""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import heatmap, suits_log_scale, thinned
from eigensweep.figures.landscape_axes import LABELS, RATE, along_second_axis, typical
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"mutation_rate", "mean_distance", "length"}
POINTS = {"linestyle": "", "markerfacecolor": "white", "markeredgecolor": "black", "mew": 0.5}
LINES = {
    "analytic_threshold": THEORY | {"label": "analytic threshold"},
    "threshold": POINTS | {"marker": "o", "label": "located threshold"},
    "first_takeover": POINTS | {"marker": "v", "label": "first takeover", "markersize": 2.5},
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
    for name, style in LINES.items():
        if name in result and result[name].notnull().any():
            line = thinned(typical(result[name]), 60)
            handles += axes.plot(line, line[second], **style)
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
