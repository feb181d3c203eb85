"""Stopping early: complexity grows with the generations from the simplest hypothesis.

The members' mean test risk, and that of their weighted vote or mean, stand beside risk
minimisation. Bands are standard errors over replicates.
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded
from eigensweep.figures.learning_curves import draw_mean, draw_minimisers, hardest_case, label_axis
from eigensweep.figures.style import legend_below, panels

SHOWN = {
    "complexity": "mean complexity",
    "test_risk": "test risk of the members",
    "vote_test_risk": "test risk of their vote or mean",
}


def draw(result: xr.Dataset) -> Figure:
    figure, row = panels(1, 3, height=2.9)
    case, title = hardest_case(result)
    case = case.isel(generations=slice(-1))
    converging = case.alpha[case.alpha > case.critical_alpha.max()]
    for axes, (name, label) in zip(row, SHOWN.items(), strict=True):
        handles = []
        for alpha, colour in graded(converging if converging.size else case.alpha, 5):
            line = {"color": colour, "label": rf"$\alpha$ = {alpha:g}"}
            handles += draw_mean(axes, case[name].sel(alpha=alpha), "generations", **line)
        handles += draw_minimisers(axes, case[f"minimiser_{name}"])
        axes.set(
            xscale="log", xlabel="generations", xlim=(0.8, 1.25 * case.generations.max().item())
        )
        label_axis(axes, case[name], label)
    figure.suptitle(title, fontsize="medium")
    legend_below(figure, handles, 7)
    return figure
