"""The share of sampled fits that converge, over noise and surrogate spread, as n/N rises.

The lines are predictions: the widest stable surrogate on these samples and on infinite data, the
narrowest that covers the data, and the noise past which the invariant is lost, so that a fit may
converge to another direction.
"""

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigensweep.figures.grids import heatmap
from eigensweep.figures.sampled_axes import along, by_ratio
from eigensweep.figures.stability_plane import SIGMA, SIGMA_BAR
from eigensweep.figures.style import RED, THEORY, legend_below, panels

NEEDS = {"converged_share", "widest_sigma_bar"}
LEADS = True
FREE = ("sigma", "sigma_bar", "samples", "dimension")


def suits(result: xr.Dataset) -> bool:
    return result.sigma.size > 1 and result.sigma_bar.size > 1


def draw(result: xr.Dataset) -> Figure:
    result, title = along(result, *FREE)
    sheets = by_ratio(result, 3)
    figure, row = panels(1, len(sheets), height=3.0, sharex=True, sharey=True)
    blues = ListedColormap(colormaps["Blues"](np.linspace(0, 0.65, 64)))  # black has to show
    for axes, (sheet, label) in zip(row, sheets, strict=True):
        mesh = heatmap(axes, sheet.converged_share, *FREE[:2], cmap=blues, vmin=0, vmax=1)
        lines = _draw_predictions(axes, sheet)
        axes.set(xlabel=SIGMA, ylabel=SIGMA_BAR, title=label)
    figure.colorbar(mesh, ax=row, label="share that converges", aspect=30)
    figure.suptitle(title, fontsize=8)
    legend_below(figure, lines, 4)
    return figure


def caption(result: xr.Dataset) -> str:
    sheets = by_ratio(along(result, *FREE)[0], 3)
    widest = []
    for line in (sheet.isel(sigma=0) for sheet, _ in sheets):
        passing = line.sigma_bar[line.converged_share >= 0.5]
        widest.append(f"{passing.max():.2g}" if passing.size else "none")
    return (
        f"At σ = {line.sigma:.3g}, the widest σ̄ at which half of the fits converge is, by panel: "
        f"{', '.join(widest)}."
    )


def _draw_predictions(axes: Axes, sheet: xr.Dataset) -> list[Line2D]:
    lines = []
    if sheet.step == "paper":
        endless = np.sqrt((sheet.sigma**2 + np.min(sheet.spectrum)) / 2)
        lines += axes.plot(sheet.sigma, sheet.widest_sigma_bar, label="widest", **THEORY)
        lines += axes.plot(sheet.sigma, endless, ":", label="widest, infinite data", **THEORY)
    lines += axes.plot(sheet.sigma, sheet.narrowest_sigma_bar, "--", label="narrowest", **THEORY)
    lost = axes.axvline(sheet.critical_sigma.item(), color=RED, ls="-.", label="invariant lost")
    return [*lines, lost]
