"""The master's frequency in finite populations, with 95% intervals, and the median generation at
which it is lost. Open symbols mark runs that were too short to settle.
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import graded
from eigensweep.figures.landscape_axes import RATE
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"loss_time", "exact_master_frequency"}
LABELS = {"population_size": "$N$ = {:,}", "recombination": "recombination {:g}"}


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2, height=2.9)
    series, fixed = sorted(LABELS, key=lambda axis: -result.sizes[axis])
    value = result[fixed].max() if fixed == "population_size" else result[fixed].min()
    result = result.sel({fixed: value}).sortby("mutation_rate")
    rate, handles = result.mutation_rate, []
    for each, colour in graded(result[series], most=5):
        found = result.sel({series: each})
        master, margin = found.master_frequency, found.master_frequency_margin
        handles += left.plot(rate, master, "o-", color=colour, label=LABELS[series].format(each))
        left.plot(rate, master.where(found.settled == 0), "o", color=colour, mfc="white")
        left.fill_between(rate, (master - margin).clip(0), master + margin, fc=colour, alpha=0.3)
        right.plot(rate, found.loss_time, "o-", color=colour)
    label = r"$N = \infty$, no recombination"
    handles += left.plot(rate, result.exact_master_frequency, "--", label=label, **THEORY)
    if not result.settled.all():
        handles += left.plot([], "o", color="grey", mfc="white", label="not settled")
    if result.loss_time.isnull().all():
        right.text(0.5, 0.5, "most runs kept the master", ha="center", transform=right.transAxes)
    left.set(xlabel=RATE, ylabel="frequency of the master")
    right.set(xlabel=RATE, ylabel="generations until it is lost")
    right.set(xlim=left.get_xlim(), ylim=(0.8, 1.2 * result.generations), yscale="log")
    for axes in (left, right):
        axes.locator_params(axis="x", nbins=5)
    left.set_title(LABELS[fixed].format(value.item()))
    legend_below(figure, handles, 6)
    return figure
