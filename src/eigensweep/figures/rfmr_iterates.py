"""IRAS on the RFMR: the angle from θ to the conserved sum (1, ..., 1), and the first iterates.

Lines and dots are medians over the noise draws, and bands and bars hold 95% of the draws. The
dashed line is the conserved sum at length 1.
"""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigensweep.figures.grids import has_flag
from eigensweep.figures.style import BLUE, GREY, ORANGE, THEORY, legend_below, panels
from eigensweep.iras.theory.exact import critical_surrogate_variance

NEEDS = {"exact_theta", "sampled_theta"}
LEADS = True
ALGORITHMS = {"exact": BLUE, "sampled": ORANGE}
STEPS = {"paper": "the paper's step", "power": "the power step"}
PRINTED: dict[str, Any] = {
    "marker": "*",
    "markersize": 7,
    "linestyle": "",
    "color": "black",
    "zorder": 6,
}


def draw(result: xr.Dataset) -> Figure:
    figure, (paper, power, first, second) = panels(2, 2, height=5.0, sharey="row")
    handles = _draw_angles(paper, result, "paper")
    _draw_angles(power, result, "power")
    for axes, iteration in ((first, 1), (second, 2)):
        axes.set_visible(iteration in result.iteration)
        if axes.get_visible():
            _draw_theta(axes, result.sel(step="paper", iteration=iteration))
    if "printed_angle" in result:
        angles = np.degrees(result.printed_angle)
        handles += paper.plot(result.iteration, angles, label="printed in the paper", **PRINTED)
    if result.surrogate_variance >= _boundary(result):
        paper.set_title(f"{STEPS['paper']}, past its stability boundary")
    legend_below(figure, handles, 4)
    return figure


def caption(result: xr.Dataset) -> str:
    side = "inside" if result.surrogate_variance < _boundary(result) else "past"
    sentences = [
        f"σ̄² = {result.surrogate_variance:.3g} lies {side} the stability boundary of the paper's "
        f"step, {_boundary(result):.3g}."
    ]
    for step, name in STEPS.items():
        run = result.sel(step=step)
        converged = int(has_flag(run.sampled_stop, "converged").sum())
        last = np.degrees(_spread(run.sampled_angle.isel(iteration=-1))[0].item())
        ending = f", and the median one ends {last:.2g}° from the sum" if np.isfinite(last) else ""
        draws = f"{converged} of {result.sizes['replicate']} sampled runs converge"
        sentences.append(f"With {name}, {draws}{ending}.")
    return " ".join(sentences)


def _boundary(result: xr.Dataset) -> float:
    spectrum = np.linalg.eigvalsh(np.cov(result.state, rowvar=False))
    return float(critical_surrogate_variance(spectrum) + result.noise_variance)


def _spread(values: xr.DataArray) -> xr.DataArray:
    """Median, low and high over the draws. Iterates that no draw reached are NaN."""
    reached = values.notnull().any("replicate")
    return values.where(reached, 0).quantile([0.5, 0.025, 0.975], "replicate").where(reached)


def _draw_angles(axes: Axes, result: xr.Dataset, step: str) -> list[Artist]:
    handles: list[Artist] = []
    for name, colour in ALGORITHMS.items():
        median, low, high = _spread(result[f"{name}_angle"].sel(step=step) * 180 / np.pi)
        axes.fill_between(result.iteration, low, high, color=colour, alpha=0.22, linewidth=0)
        handles += axes.plot(result.iteration, median, color=colour, label=f"{name}, noise draws")
    expected = np.degrees(result.expected_angle.sel(step=step))
    smallest = max(float(np.degrees(result.exact_angle.quantile(0.01))), 1e-12)
    handles += axes.plot(result.iteration, expected, label="exact, expected covariance", **THEORY)
    axes.set(yscale="log", ylim=(smallest / 2, 100), title=STEPS[step])
    axes.set(xlabel="iteration", ylabel="angle to the sum (degrees)")
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter("{x:g}")
    return handles


def _draw_theta(axes: Axes, result: xr.Dataset) -> None:
    sites = result.site
    axes.axhline(sites.size**-0.5, color=GREY, linewidth=0.7, linestyle="--")
    for (name, colour), offset in zip(ALGORITHMS.items(), (-0.17, 0.17), strict=True):
        median, low, high = _spread(result[f"{name}_theta"])
        axes.errorbar(sites + offset, median, [median - low, high - median], fmt="o", color=colour)
    axes.hlines(result.expected_theta, sites - 0.35, sites + 0.35, **THEORY)
    if "printed_theta" in result:
        axes.plot(sites, result.printed_theta, **PRINTED)
    axes.set(xlabel="site $i$", ylabel=r"coefficient $\theta_i$")
    axes.set_title(f"iterate {result.iteration.item()} of the paper's step")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
