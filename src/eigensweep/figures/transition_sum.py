"""The statistical sum Z, and the share of it that stays at the ancestor, for each cut-off.

Where Z diverges, a dotted line of the curve's colour marks the critical α.
"""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded, suits_log_scale, thinned
from eigensweep.figures.style import THEORY, legend_below, panels
from eigensweep.figures.transition_models import MODEL_TITLES

NEEDS = {"statistical_sum", "path_ancestor_share", "closed_form_alpha"}
LEADS = True


def draw(result: xr.Dataset) -> Figure:
    figure, grid = panels(2, 3, height=4.2, sharex=True, sharey="row")
    marker = "o" if result.sizes["alpha"] < 12 else ""
    handles = []
    for top, bottom, (model, title) in zip(grid[:3], grid[3:], MODEL_TITLES.items(), strict=True):
        for cut_off, colour in graded(result.cut_off):
            cell = result.sel(model=model, cut_off=cut_off)
            total, share = thinned(cell.statistical_sum), thinned(cell.path_ancestor_share)
            line = {"color": colour, "marker": marker, "label": f"cut-off {cut_off:,}"}
            handles += top.plot(
                total.alpha, (total - 1).where(np.isfinite(total)).clip(1e-9, 1e9), **line
            )
            bottom.plot(share.alpha, share, **line)
            for axes in (top, bottom) if cell.critical_alpha > 0 else ():
                axes.axvline(cell.critical_alpha.item(), color=colour, linestyle=":", linewidth=0.9)
        top.set_title(title)
        bottom.set_xlabel(r"inverse temperature of mutation $\alpha$")
    limit = result.closed_form_alpha.sel(model="appending")[0].item()
    for axes in grid[1::3]:
        theory = axes.axvline(limit, linestyle="--", label=r"$\ln k\,/\,w$", **THEORY)
    grid[0].set(yscale="log", ylim=(1e-3, 1e4), ylabel="sum over mutations, $Z - 1$")
    grid[3].set(ylim=(-0.03, 1.03), ylabel="share of $Z$ at the ancestor")
    if suits_log_scale(result.alpha):
        grid[0].set_xscale("log")
        grid[0].xaxis.set_major_formatter("{x:g}")
    legend_below(figure, [*handles, theory], 8)
    return figure
