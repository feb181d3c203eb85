"""Perturbation theory against the exact quasispecies.

Class frequencies by eq. (4) over the exact ones, and the mean fitness with its estimate (5).
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import suits_log_scale, thinned
from eigensweep.figures.landscape_axes import RATE
from eigensweep.figures.style import THEORY, panels

NEEDS = {"first_order_frequency"}
LEADS = True


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2, height=2.7, sharex=True)
    marker = "o" if result.sizes["mutation_rate"] < 12 else ""
    for distance in range(1, min(4, result.sizes["distance"])):
        at = result.sel(distance=distance)
        ratio = thinned(at.first_order_frequency / at.class_frequency.where(at.class_frequency > 0))
        left.plot(ratio.mutation_rate, ratio, marker=marker, label=f"distance {distance}")
    left.axhline(1, linestyle="--", label="exact", **THEORY)
    left.set(xlabel=RATE, ylabel="class frequency by eq. (4) / exact", ylim=(0, 2))
    exact, estimate = thinned(result.mean_fitness), thinned(result.estimated_mean_fitness)
    right.plot(exact.mutation_rate, exact, marker=marker, label="exact")
    right.plot(estimate.mutation_rate, estimate, marker=marker, label="eq. (5)", **THEORY)
    right.set(xlabel=RATE, ylabel="mean fitness")
    if suits_log_scale(result.mutation_rate):
        left.set_xscale("log")
    left.legend()
    right.legend()
    return figure
