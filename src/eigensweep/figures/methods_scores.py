"""How far each method's g is from the true law on unseen trajectories: lower is better.

A point is the median over replicates of 1 − ρ, with ρ the rank correlation. Finding nothing
counts as ρ = 0. The last panel counts the false laws for each dataset, controls included.
"""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigensweep.figures.style import COLOURS, PAGE, legend_below, literal
from eigensweep.validation.comparison.limits import LABELS

MARKERS = "os^vDX"
MAX_SYSTEMS = 6
FLOOR = 1e-5


def draw(result: xr.Dataset) -> Figure:
    result = result[["correlation", "false_laws"]].load().sortby("noise")
    misses = (1 - result.correlation.dropna("system", how="all")).clip(min=FLOOR)
    systems = misses.system.to_numpy()[:MAX_SYSTEMS]
    sizes = np.unique([result.samples.min(), result.samples.max()])
    figure = Figure(figsize=(PAGE, 0.7 + 1.5 * sizes.size), layout="constrained")
    grid = figure.subplots(sizes.size, systems.size + 1, squeeze=False, sharex=True)
    for row, size in zip(grid, sizes, strict=True):
        for axes, system in zip(row, systems, strict=False):
            _curves(axes, misses.sel(system=system, samples=size).median("replicate"))
            axes.set(yscale="log", ylim=(FLOOR / 2, 2))
            axes.tick_params(labelleft=axes is row[0])
            axes.set_title(literal(system).replace("_", " ") if size == sizes[0] else "")
        row[0].set_ylabel(f"1 − ρ, {size} samples")
        _curves(row[-1], result.false_laws.sel(samples=size).mean(["system", "replicate"]))
        row[-1].set(ylabel="false laws", ylim=(-0.05, max(row[-1].get_ylim()[1], 1)))
    grid[0, -1].set_title("all systems")
    for axes in grid[-1]:
        axes.set_xlabel("noise (%)")
    legend_below(figure, grid[0, -1].lines, 3)
    return figure


def _curves(axes: Axes, values: xr.DataArray) -> None:
    for method in values.algorithm.to_numpy().tolist():
        at = list(LABELS).index(method)
        curve = values.sel(algorithm=method)
        axes.plot(100 * curve.noise, curve, f"{MARKERS[at]}-", c=COLOURS[at], label=LABELS[method])
