"""Is overfitting the error catastrophe? Delocalisation and the gap, measured separately.

The population spreads over all hypotheses as α falls to its critical value. Compare where the gap
between test and train risk is greatest. Bands are standard errors over replicates.
"""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded, nearest
from eigensweep.figures.learning_curves import (
    ALPHA_LABEL,
    draw_mean,
    draw_minimisers,
    hardest_case,
    label_axis,
)
from eigensweep.figures.style import GREY, RED, legend_below, panels

SHOWN = {
    "effective_hypotheses": "effective number of hypotheses",
    "gap": "gap: test risk less train risk",
    "train_risk": "train risk",
    "test_risk": "test risk",
}


def draw(result: xr.Dataset) -> Figure:
    figure, grid = panels(2, 2, height=4.6, sharex=True)
    case, title = hardest_case(result)
    counts = case.generations.sel(generations=nearest(case.generations, 5, 20, 100))
    curves = [(count, colour, f"generation {count:g}") for count, colour in graded(counts)]
    for axes, (name, label) in zip(grid, SHOWN.items(), strict=True):
        handles = []
        for count, colour, legend in [*curves, (np.inf, RED, "Perron vector")]:
            values = case[name].sel(generations=count)
            handles += draw_mean(axes, values, "alpha", color=colour, label=legend)
        handles += draw_minimisers(axes, case[f"minimiser_{name}"])
        handles.append(
            axes.axvline(case.critical_alpha.max().item(), color=GREY, label=r"$\alpha_c$")
        )
        label_axis(axes, case[name], label)
    for axes in grid[2:]:
        axes.set_xlabel(ALPHA_LABEL)
    figure.suptitle(title, fontsize="medium")
    legend_below(figure, handles, 4)
    return figure
