"""How far each method's g is from the true law on unseen trajectories: lower is better.

A point is the median over replicates of 1 − ρ, with ρ the rank correlation. Finding nothing
counts as ρ = 0. The last panel counts the false laws for each dataset, controls included.
"""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigensweep.figures.style import COLOURS, legend_below, literal, panels
from eigensweep.validation.comparison.limits import LABELS

NEEDS = {"correlation", "false_laws"}
LEADS = True
MARKERS = "os^vDX"
MAX_SYSTEMS = 6
FLOOR = 1e-5


def draw(result: xr.Dataset) -> Figure:
    result = result[["correlation", "false_laws"]].load().sortby("noise")
    misses = (1 - result.correlation.dropna("system", how="all")).clip(min=FLOOR)
    systems = misses.system.to_numpy()[:MAX_SYSTEMS]
    sizes = np.unique([result.samples.min(), result.samples.max()])
    figure, flat = panels(sizes.size, systems.size + 1, height=0.7 + 1.7 * sizes.size, sharex=True)
    grid = flat.reshape(sizes.size, -1)
    for row, size in zip(grid, sizes, strict=True):
        for axes, system in zip(row, systems, strict=False):
            _curves(axes, misses.sel(system=system, samples=size).median("replicate"))
            axes.set(yscale="log", ylim=(FLOOR / 2, 2))
            axes.set_title(f"{literal(system).replace('_', ' ')}\n{size} samples")
            first = axes.get_subplotspec().is_first_col()
            axes.tick_params(labelleft=first)
            axes.set_ylabel("1 − ρ" * first)
        _curves(row[-1], result.false_laws.sel(samples=size).mean(["system", "replicate"]))
        row[-1].set(ylabel="false laws", ylim=(-0.05, max(row[-1].get_ylim()[1], 1)))
        row[-1].set(xlabel="noise (%)", title=f"all systems\n{size} samples")
    legend_below(figure, grid[0, -1].lines, 3)
    return figure


def caption(result: xr.Dataset) -> str:
    count = int(result.correlation.notnull().any(set(result.correlation.dims) - {"system"}).sum())
    return f"The first {MAX_SYSTEMS} of {count} systems are shown." * (count > MAX_SYSTEMS)


def _curves(axes: Axes, values: xr.DataArray) -> None:
    for method in values.algorithm.to_numpy().tolist():
        at = list(LABELS).index(method)
        curve = values.sel(algorithm=method)
        axes.plot(100 * curve.noise, curve, f"{MARKERS[at]}-", c=COLOURS[at], label=LABELS[method])
