"""Where IRAS ends in the Gaussian model, from a near, a middling and a distant start.

It converges below the curve (18), on both sides of the line (17).
"""

import xarray as xr
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from eigensweep.figures.grids import nearest, outcome_map
from eigensweep.figures.stability_plane import draw_theory, plane, start_label
from eigensweep.figures.style import legend_below, panels


def draw(result: xr.Dataset) -> Figure:
    starts = nearest(result.epsilon, 0.01, 1, 30)
    figure, row = panels(1, len(starts), height=3.1, sharey=True)
    outcomes: list[Artist] = []
    for axes, epsilon in zip(row, starts, strict=True):
        outcome = plane(result, "outcome", epsilon)
        outcomes += outcome_map(axes, outcome, "sigma", "sigma_bar")
        curves = draw_theory(axes)
        axes.set_title(start_label(outcome))
        axes.label_outer()
    legend_below(figure, [*outcomes, *curves], 7 if len(starts) > 1 else 2)
    return figure
