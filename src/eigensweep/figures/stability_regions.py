"""Where IRAS ends in the Gaussian model, with the paper's conditions, for up to three starts."""

import xarray as xr
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from eigensweep.figures.grids import nearest, outcome_counts, outcome_map
from eigensweep.figures.stability_plane import draw_theory, start_label
from eigensweep.figures.style import legend_below, panels

NEEDS = {"outcome", "sigma", "sigma_bar", "epsilon", "nearest_angle"}
LEADS = True
STARTS = (0.01, 1, 30)


def draw(result: xr.Dataset) -> Figure:
    starts = nearest(result.epsilon, *STARTS)
    figure, row = panels(1, len(starts), height=3.1, sharey=True)
    outcomes: list[Artist] = []
    for axes, epsilon in zip(row, starts, strict=True):
        sheet = result.sel(epsilon=epsilon)
        outcomes += outcome_map(axes, sheet, "sigma", "sigma_bar")
        curves = draw_theory(axes)
        axes.set_title(start_label(sheet.outcome))
    legend_below(figure, [*outcomes, *curves], 7 if len(starts) > 1 else 2)
    return figure


def caption(result: xr.Dataset) -> str:
    return outcome_counts(result.sel(epsilon=nearest(result.epsilon, *STARTS)))
