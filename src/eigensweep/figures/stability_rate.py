"""How fast IRAS converges: the steps that it takes, and the measured and predicted multiplier."""

import numpy as np
import xarray as xr
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from eigensweep.figures.grids import heatmap, nearest, thinned
from eigensweep.figures.stability_plane import (
    SIGMA_BAR,
    draw_theory,
    start_label,
    steps_to_converge,
)
from eigensweep.figures.style import GREY, THEORY, legend_below, panels
from eigensweep.iras.theory.exact import local_multipliers, model_spectrum

NEEDS = {"multiplier", "predicted_multiplier"}


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2, height=3.1)
    steps = steps_to_converge(result)
    scale = LogNorm(1, float(steps.fillna(10).max().clip(10)))
    mesh = heatmap(left, steps.clip(1), "sigma", "sigma_bar", norm=scale, cmap="YlGnBu")
    figure.colorbar(mesh, label="steps to converge")
    curves = draw_theory(left)
    left.set(title=start_label(steps), ylim=(None, min(left.get_ylim()[1], 1.05)))
    if left.get_ylim()[0] > 1:
        left.autoscale(axis="y")

    spread = np.linspace(0, 0.999, 500)
    for sigma in nearest(result.sigma, 0.2, 0.6, 0.85):
        measured = thinned(result.multiplier.sel(sigma=sigma).isel(epsilon=0), 55)
        right.plot(measured.sigma_bar, measured, "o", label=rf"$\sigma$ = {sigma:.3g}")
        predicted = local_multipliers(model_spectrum(sigma), surrogate_variance=spread**2)
        (formula,) = right.plot(spread, predicted, **THEORY)
    formula.set_label(r"$(\bar\sigma^2 - \sigma^2)/(\bar\sigma^2 - 1)$")
    right.axhline(-1, color=GREY, linewidth=0.7)
    right.set(xlabel=SIGMA_BAR, ylabel="multiplier per step", xlim=(0, 1), ylim=(-2.5, 1))
    right.legend(loc="lower left")
    legend_below(figure, curves, 3)
    return figure
