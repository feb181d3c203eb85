"""How well a sample shows the invariant as the noise grows, and its two least variances.

Points are measured: cos² of the median final angle of IRAS, and means for the sample's own
covariance. Lines are the random-matrix limits. They predict that the invariant is lost where s₁
meets s₂.
"""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigensweep.figures.sampled_axes import along, by_ratio
from eigensweep.figures.stability_plane import SIGMA
from eigensweep.figures.style import COLOURS, GREY, THEORY, legend_below, panels
from eigensweep.iras.theory.random_matrices import sample_limits

NEEDS = {"converged_share", "predicted_overlap"}
LEADS = True


def suits(result: xr.Dataset) -> bool:
    return result.sigma.size > 1


def draw(result: xr.Dataset) -> Figure:
    result, title = along(result, "sigma", "samples", "dimension")
    figure, (left, right) = panels(1, 2, height=3.0, sharex=True)
    handles = []
    for (line, label), colour in zip(by_ratio(result, 4), COLOURS, strict=False):
        filled, hollow = {"color": colour, "ls": ""}, {"color": colour, "ls": "", "mfc": "none"}
        found = np.cos(line.median_angle) ** 2
        handles += left.plot(line.sigma, found, marker="o", label=label, **filled)
        left.plot(line.sigma, line.overlap, marker="s", ms=5, mew=0.6, **hollow)
        right.plot(line.sigma, line.s1, marker="v", **filled)
        right.plot(line.sigma, line.s2, marker="^", mew=0.6, **hollow)
        sigma = np.linspace(line.sigma.min().item(), line.sigma.max().item(), 500)
        limits = sample_limits(sigma, (line.dimension / line.samples).item(), line.spectrum)
        for axes, curve in zip((right, right, left), limits, strict=True):
            (limit,) = axes.plot(sigma, curve, label="random-matrix limit", **THEORY)
    left.set(xlabel=SIGMA, ylabel=r"$\cos^2$ of the angle to $v^1$", ylim=(-0.04, 1.04))
    right.set(xlabel=SIGMA, ylabel="variance of the sample")
    keys = [("o", GREY, "IRAS"), ("s", "none", "direction of least variance"), ("v", GREY, "$s_1$")]
    for marker, face, label in [*keys, ("^", "none", "$s_2$")]:
        handles.append(Line2D([], [], marker=marker, color=GREY, mfc=face, ls="", label=label))
    figure.suptitle(title, fontsize=8)
    legend_below(figure, [*handles, limit], 4)
    return figure


def caption(result: xr.Dataset) -> str:
    shown = along(result, "sigma", "samples", "dimension")[0]
    share = np.mean([line.converged_share.mean() for line, _ in by_ratio(shown, 4)])
    return f"Of the fits, {share:.0%} converged; the others count with their last iterate."
