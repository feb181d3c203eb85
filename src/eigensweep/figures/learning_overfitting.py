"""Delocalisation and overfitting, measured separately.

First over the inverse temperature of mutation α, then over the generations from the simplest
hypothesis. Shown are the smallest sample and the strongest selection, with standard errors over
replicates.
"""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded, nearest, suits_log_scale
from eigensweep.figures.style import (
    BLUE,
    COLUMN,
    GREEN,
    GREY,
    PAGE,
    RED,
    THEORY,
    canvas,
    is_narrow,
    legend_below,
)

NEEDS = {"test_risk", "effective_hypotheses"}
OVER_ALPHA = {
    "effective_hypotheses": "effective number of hypotheses",
    "gap": "gap: test less train risk",
    "test_risk": "test risk of the members",
}
OVER_GENERATIONS = {
    "complexity": "mean complexity",
    "test_risk": "test risk of the members",
    "vote_test_risk": "test risk of their vote or mean",
}
MINIMISERS = {"plain": ("least risk", "--"), "regularised": ("least regularised risk", ":")}


def draw(result: xr.Dataset) -> Figure:
    size, beta = result.sample_size.min().item(), result.beta.max().item()
    case = result.sel(sample_size=size, beta=beta).sortby("alpha").load()
    critical = case.critical_alpha.max().item()
    figure = canvas(COLUMN, 6.6) if is_narrow() else canvas(PAGE, 5.2)
    title = rf"{result.problem}, {size:,} training {result.sample_unit}, $\beta$ = {beta:g}"
    figure.suptitle(title, fontsize="medium")
    halves, thirds = ((1, 2), (3, 1)) if is_narrow() else ((2, 1), (1, 3))
    upper, lower = figure.subfigures(*halves, squeeze=False).ravel()

    counts = nearest(case.generations, 5, 20)
    curves = [(n, c, f"generation {n:g}") for n, c in zip(counts, (GREEN, BLUE), strict=False)]
    curves.append((np.inf, RED, "Perron vector"))
    for axes, (name, label) in zip(upper.subplots(*thirds), OVER_ALPHA.items(), strict=True):
        handles = _panel(axes, case, name, "generations", curves)
        handles.append(axes.axvline(critical, color=GREY, label=r"$\alpha_c$"))
        axes.set(xlabel=r"inverse temperature $\alpha$", ylabel=label)
    legend_below(upper, handles, 6)

    case = case.isel(generations=slice(-1))
    alphas = case.alpha[case.alpha > critical] if case.alpha.max() > critical else case.alpha
    curves = [(alpha, colour, rf"$\alpha$ = {alpha:g}") for alpha, colour in graded(alphas, 5)]
    reach = 0.8, 1.25 * case.generations.max().item()
    for axes, (name, label) in zip(lower.subplots(*thirds), OVER_GENERATIONS.items(), strict=True):
        handles = _panel(axes, case, name, "alpha", curves)
        axes.set(xlim=reach, xscale="log", xlabel="generations", ylabel=label)
        axes.xaxis.set_major_formatter("{x:g}")
    legend_below(lower, handles, 7)
    return figure


def _panel(
    axes: Axes, case: xr.Dataset, name: str, fixed: str, curves: list[tuple[float, Any, str]]
) -> list[Artist]:
    """A curve for each value of the `fixed` dimension, and a level for each minimiser."""
    handles: list[Artist] = []
    for value, colour, label in curves:
        values = case[name].sel({fixed: value}).transpose("replicate", ...)
        across, draws = values[values.dims[1]], values.to_numpy()
        mean, error = draws.mean(axis=0), draws.std(axis=0) / np.sqrt(max(1, len(draws) - 1))
        handles += axes.plot(across, mean, "o-", color=colour, label=label)
        axes.fill_between(across, mean - error, mean + error, color=colour, alpha=0.15, lw=0)
    for minimiser, (label, dashes) in MINIMISERS.items():
        level = case[f"minimiser_{name}"].sel(minimiser=minimiser).mean().item()
        handles.append(axes.axhline(level, linestyle=dashes, label=label, **THEORY))
    if name != "complexity" and suits_log_scale(axes.dataLim.intervaly):
        axes.set_yscale("log")
    return handles
