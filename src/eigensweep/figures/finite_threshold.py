"""The mutation rate at which a finite population loses its master, with 95% intervals."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded
from eigensweep.figures.style import BLUE, THEORY, legend_below, panels

NEEDS = {"threshold_error", "population_size"}
LEADS = True


def draw(result: xr.Dataset) -> Figure:
    figure, (axes,) = panels(height=2.9)
    result = result.sortby(["population_size", "recombination"])
    by_size = result.sizes["population_size"] >= result.sizes["recombination"]
    series = "recombination" if by_size else "population_size"
    across = 1 / np.sqrt(result.population_size) if by_size else result.recombination
    handles = []
    for value, colour in graded(result[series]):
        found = result.sel({series: value})
        handles.append(
            axes.errorbar(
                across,
                found.threshold,
                1.96 * found.threshold_error,
                fmt="o" if by_size else "o-",
                color=colour if result.sizes[series] > 1 else BLUE,
                capsize=2,
                label=f"recombination {value:g}" if by_size else f"$N$ = {value:,}",
            )
        )
    if "diffusion_threshold" in result:
        theory = result.diffusion_threshold
        line = (across, theory, "-") if by_size else (0 * theory, theory, "x")
        handles += axes.plot(*line, label="diffusion, no recombination", **THEORY)
    if np.isfinite(result.exact_threshold):
        label = r"$N = \infty$, no recombination"
        handles.append(axes.axhline(result.exact_threshold.item(), ls="--", label=label, **THEORY))
    axes.update_datalim([(0, 0)], updatey=False)
    axes.autoscale_view()
    axes.set_xlabel(r"$1/\sqrt{N}$" if by_size else "chance of recombination")
    axes.set_ylabel("error threshold, per site")
    legend_below(figure, handles, 2)
    return figure


def caption(result: xr.Dataset) -> str:
    text = f"Each rate had {result.replicates} runs of {result.generations:,} generations."
    if unlocated := int(result.threshold.isnull().sum()):
        text += f" Not drawn: {unlocated} cells in which some run kept the master at every rate."
    return text
