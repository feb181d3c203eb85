"""The angles to v¹ that the iteration reached in the Gaussian model, and ±φ in closed form."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import has_flag, nearest, thinned
from eigensweep.figures.stability_plane import SIGMA_BAR, start_label
from eigensweep.figures.style import COLOURS, THEORY, legend_below, panels
from eigensweep.iras.theory.exact import cycle_angle

NEEDS = {"nearest_angle", "sigma_bar"}


def draw(result: xr.Dataset) -> Figure:
    figure, (axes,) = panels(height=3.0)
    spread = np.linspace(float(result.sigma_bar.min()), float(result.sigma_bar.max()), 2000)
    (epsilon,) = nearest(result.epsilon, 0.5)
    handles = []
    for sigma, colour in zip(nearest(result.sigma, 0.25, 0.5, 0.75), COLOURS, strict=False):
        line = result.sel(sigma=sigma, epsilon=epsilon)
        settled = ~has_flag(thinned(line.outcome, 80), "undecided")
        if "reached" in line:
            settled &= thinned(line.reached, 80) != 0
        far, near = (
            thinned(line[name], 80)[settled] * 180 / np.pi for name in ("angle", "nearest_angle")
        )
        label = rf"$\sigma$ = {sigma:.3g}"
        handles += axes.plot(far.sigma_bar, far, "o", color=colour, label=label)
        axes.plot(near.sigma_bar, -near, "o", color=colour)
        angle = np.degrees(cycle_angle(sigma, spread))
        closed_form, _ = axes.plot(spread, np.stack([angle, -angle], axis=1), **THEORY)
    closed_form.set_label("closed form")
    axes.set(xlabel=SIGMA_BAR, ylabel="final angle to $v^1$ (degrees)", title=start_label(far))
    legend_below(figure, [*handles, closed_form], 2)
    return figure
