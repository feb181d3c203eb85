"""Log frequencies of protein variants, against the normal distribution.

Their quantiles at the most sites, with the range over draws of the efforts; their skewness; and
the share of draws in which a sample of variants fails the Shapiro-Wilk test.
"""

import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigensweep.figures.style import COLOURS, THEORY, legend_below, panels

NEEDS = {"log_quantile", "skewness"}
LEVEL = 0.05
ESTIMATES = {
    "boltzmann": (r"$e^{-\alpha \Sigma E}$", "o"),
    "first_order": ("first order, eq. (4)", "s"),
    "perron": ("Perron vector", "^"),
}


def draw(result: xr.Dataset) -> Figure:
    figure, (left, middle, right) = panels(1, 3)
    result = result.sortby("sites")
    handles = []
    for (estimate, (label, marker)), colour in zip(ESTIMATES.items(), COLOURS, strict=False):
        cells = result.sel(estimate=estimate)
        for axes, values, symbol in [
            (left, cells.log_quantile.isel(sites=-1), ""),
            (middle, cells.skewness, marker),
        ]:
            mean = values.mean("replicate")
            across = mean[mean.dims[0]]
            axes.plot(across, mean, color=colour, marker=symbol)
            ends = values.min("replicate"), values.max("replicate")
            axes.fill_between(across, *ends, color=colour, alpha=0.2, linewidth=0)
        rejected = (cells.p_value < LEVEL).mean("replicate")
        handles += right.plot(cells.sites, rejected, color=colour, marker=marker, label=label)
    normal = left.axline((0, 0), slope=1, linestyle="--", label="lognormal", **THEORY)
    middle.axhline(0, linestyle="--", **THEORY)
    right.axhline(LEVEL, linestyle="--", **THEORY)
    left.set(xlabel="quantile of the normal", ylabel="standardised log frequency")
    left.set_title(f"{result.sites[-1].item()} sites")
    middle.set(xlabel="sites", ylabel="skewness of the log frequency")
    right.set(xlabel="sites", ylabel=f"share rejected at the {LEVEL:.0%} level", ylim=(-0.03, 1.03))
    for axes in (middle, right):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(figure, [*handles, normal], 4)
    return figure
