"""Where IRAS ends, and the steps that it takes to converge, against the start ε."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import has_flag, nearest, outcome_map, suits_log_scale, thinned
from eigensweep.figures.stability_plane import SIGMA_BAR, boundary
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"nearest_angle", "epsilon"}
EPSILON = r"start $\varepsilon$"


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2, height=3.0)
    (sigma,) = nearest(result.sigma, 0.5)
    sheet = result.sel(sigma=sigma)
    log = suits_log_scale(result.epsilon)
    outcomes = outcome_map(left, sheet, "epsilon", "sigma_bar", log="x" * log)
    curves = [
        left.axhline(boundary(sigma), label="(18)", **THEORY),
        left.axhline(1, linestyle="--", label="Theorem 3", **THEORY),
    ]
    title = rf"$\sigma$ = {sigma:.3g}"
    left.set(xlabel=EPSILON, ylabel=SIGMA_BAR, title=title)

    for spread in nearest(result.sigma_bar, *boundary(sigma) * np.array([0.95, 0.9, 0.7, 0.3])):
        line = sheet.sel(sigma_bar=spread)
        steps = thinned(line.iterations, 60).where(has_flag(thinned(line.outcome, 60), "converged"))
        right.plot(steps.epsilon, steps, "o-", label=rf"$\bar\sigma$ = {spread:.3g}")
    right.set(xlabel=EPSILON, ylabel="steps to converge", title=title)
    right.set(xlim=left.get_xlim(), xscale=left.get_xscale(), ylim=(0, 1.3 * right.get_ylim()[1]))
    right.legend(ncols=2, loc="upper left")
    legend_below(figure, [*outcomes, *curves], 6)
    return figure
