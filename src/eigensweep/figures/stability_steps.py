"""The steps to converge with the paper's step and with the power step.

White cells do not converge. Counts stop at the allowed number of steps.
"""

import xarray as xr
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from eigensweep.figures.grids import heatmap
from eigensweep.figures.stability_plane import (
    SIGMA,
    draw_theory,
    start_label,
    steps_to_converge,
)
from eigensweep.figures.style import legend_below, panels

NEEDS = {"power_iterations"}


def draw(result: xr.Dataset) -> Figure:
    figure, row = panels(1, 2, height=3.1, sharey=True)
    paper, power = xr.broadcast(steps_to_converge(result), steps_to_converge(result, "power_"))
    scale = LogNorm(1, max(float(steps.fillna(10).max().clip(10)) for steps in (paper, power)))
    for axes, steps, name in zip(row, (paper, power), ("the paper's", "power"), strict=True):
        mesh = heatmap(axes, steps.clip(1), "sigma", "sigma_bar", norm=scale, cmap="YlGnBu")
        axes.set(title=f"{name} step, {start_label(paper)}", xlabel=SIGMA)
    figure.colorbar(mesh, ax=row, label="steps to converge (white: it does not)")
    legend_below(figure, draw_theory(row[0]), 3)
    return figure
