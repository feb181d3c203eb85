"""Panels for a gene or genome of independent sites."""

import math

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigensweep.figures.grids import MAX_POINTS, nearest, suits_log_scale, thinned
from eigensweep.figures.style import BLUE, COLOURS, GREY, RED, THEORY, literal, panels

RATE = r"mutation rate $\mu$"


def overview(result: xr.Dataset) -> Figure:
    figure, axes = panels(3, 1, height=6)
    load(axes[0], result)
    survival(axes[1], result)
    profile(axes[2], result)
    return figure


def load(axes: Axes, result: xr.Dataset) -> None:
    rates = _against_rate(axes, result, result.mutation_load, "mutation load")
    axes.plot(rates, -np.expm1(-result.deleterious_sites * rates), label="$1 - e^{-U}$", **THEORY)
    axes.legend(loc="best")


def survival(axes: Axes, result: xr.Dataset) -> None:
    """Offspring or, without a fecundity, relative mean fitness, as logarithms of any size."""
    fecundity = float(result.get("fecundity", 1))
    name = "offspring each" if "fecundity" in result else "relative mean fitness"
    log = (result.log_relative_fitness + math.log(fecundity)) / math.log(10)
    rates = _against_rate(axes, result, log, rf"$\log_{{10}}$ {name}")
    theory = math.log10(fecundity) - result.deleterious_sites * rates / math.log(10)
    axes.plot(rates, theory, label="$R\\,e^{-U}$" if fecundity > 1 else "$e^{-U}$", **THEORY)
    if fecundity > 1:
        axes.axhline(0, color=GREY, linewidth=0.7, linestyle=":")
    if rates[0] <= (last := float(result.get("extinction_rate", np.nan))) <= rates[-1]:
        axes.plot(last, 0, "o", color=RED, ms=5, zorder=6, label=f"extinction at {last:.3g}")
    axes.legend(loc="best")


def profile(axes: Axes, result: xr.Dataset) -> None:
    """The entropy of the sites at the highest rate, and at a tenth of it."""
    top = float(result.mutation_rate.max())
    for rate, colour in zip(nearest(result.mutation_rate, top, top / 10), COLOURS, strict=False):
        row = int(np.abs(result.mutation_rate.to_numpy() - rate).argmin())
        entropy = in_windows(result.site_entropy.isel(mutation_rate=row), MAX_POINTS // 2)
        axes.plot(entropy.site, entropy, color=colour, lw=0.7, label=rf"$\mu$ = {rate:.3g}")
    axes.set(xlabel=literal(entropy.site.long_name), ylabel="entropy (nat)")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, borderpad=0)


def in_windows(array: xr.DataArray, most: int) -> xr.DataArray:
    """The means over at most `most` windows of neighbouring sites."""
    label = "position in the sequence"
    if array.site.dtype.kind not in "if":
        array, label = array.assign_coords(site=1 + np.arange(array.site.size)), "site, in order"
    if (width := math.ceil(array.site.size / most)) > 1:
        array = array.coarsen(site=width, boundary="trim").mean()
        label += f" (means of {width} sites)"
    return array.assign_coords(site=array.site.assign_attrs(long_name=label))


def is_logarithmic(rates: xr.DataArray) -> bool:
    steps = np.diff(np.sort(rates))
    return bool(steps.size) and suits_log_scale(rates) and suits_log_scale(steps)


def _against_rate(axes: Axes, result: xr.Dataset, values: xr.DataArray, label: str) -> np.ndarray:
    curve = thinned(values)
    marker = "." if curve.size < 12 else ""
    axes.plot(curve.mutation_rate, curve, color=BLUE, lw=2.2, marker=marker, label="equilibrium")
    axes.set(xlabel=RATE, ylabel=label)
    axes.set_xscale("log" if is_logarithmic(result.mutation_rate) else "linear")
    return curve.mutation_rate.to_numpy()
