"""The share of sampled fits that converge, with its 95% interval, and their median final angle."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigensweep.figures.grids import suits_log_scale, thinned
from eigensweep.figures.sampled_axes import AXES, along, written
from eigensweep.figures.style import COLOURS, THEORY, legend_below, panels

NEEDS = {"converged_share", "converged_low"}
MARKERS = "os^v"


def draw(result: xr.Dataset) -> Figure:
    x, by = _axes(result)
    result, title = along(result, x, by)
    curves = thinned(result[by], len(MARKERS)).to_numpy().tolist()
    figure, (top, bottom) = panels(2, 1, height=4.2, sharex=True)
    handles = []
    for at, (value, colour, marker) in enumerate(zip(curves, COLOURS, MARKERS, strict=False)):
        line = result.sel({by: value})
        style = {"color": colour, "marker": marker, "label": written(by, value)}
        handles += top.plot(line[x], line.converged_share, **style)
        interval = line.converged_low, line.converged_high
        top.fill_between(line[x], *interval, color=colour, alpha=0.15, linewidth=0)
        bottom.plot(line[x], np.degrees(line.median_angle), **style)
        limit = np.degrees(np.arccos(np.sqrt(line.predicted_overlap))).broadcast_like(line[x])
        predictions = bottom.plot(line[x], limit, "--", label="random-matrix angle", **THEORY)
        if x == "sigma_bar":
            widest = line.widest_sigma_bar if line.step == "paper" else line.sigma_bar.max()
            if line.narrowest_sigma_bar < widest:
                ends, height = [line.narrowest_sigma_bar, widest], [1.08 + 0.07 * at] * 2
                top.plot(ends, height, "|-", color=colour, markersize=4)
            predictions.append(Line2D([], [], marker="|", label="predicted range", **THEORY))
    top.set(ylabel="share that converges", yticks=[0, 0.5, 1])
    bottom.set(xlabel=AXES[x][0], ylabel="final angle to $v^1$ (degrees)", ylim=(0, None))
    if result[x].dtype.kind in "if" and suits_log_scale(result[x]):
        top.set_xscale("log")
    figure.suptitle(title, fontsize=8)
    legend_below(figure, [*handles, *predictions], 2)
    return figure


def caption(result: xr.Dataset) -> str:
    bars = "A bar spans the σ̄ at which convergence is predicted, if there are any."
    return bars * (_axes(result)[0] == "sigma_bar")


def _axes(result: xr.Dataset) -> list[str]:
    """The axis to plot along and the one to draw curves for: the first with several values."""
    x, *others = sorted(AXES, key=lambda axis: result[axis].size == 1)
    return [x, min(others, key=lambda axis: (result[axis].size == 1, axis == "sigma"))]
