"""Finite-size scaling: where the threshold lies, and how wide it is, as the sequence grows.

The width is the change of rate that would move the mean distance by ν at the steepest slope.
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.landscape_axes import LABELS, along_second_axis, typical
from eigensweep.figures.style import THEORY, panels

NEEDS = {"threshold_slope", "length"}


def draw(result: xr.Dataset) -> Figure:
    result, _, title = along_second_axis(result)
    figure, (left, right) = panels(1, 2, height=2.7, sharex=True)
    length = result.length.sortby("length")
    rate = typical(result.threshold).sortby("length")
    left.plot(length, length * rate, "o", label="located")
    if "analytic_threshold" in result:
        analytic = result.analytic_threshold.sortby("length")
        left.plot(length, length * analytic, label="analytic", **THEORY)
    left.set(xlabel=LABELS["length"], ylabel=r"mutations per copy at the threshold, $\nu\mu_c$")
    left.legend()
    width = length / typical(result.threshold_slope).sortby("length") / rate
    right.plot(length, width, "o")
    right.set(xlabel=LABELS["length"], ylabel=r"width of the transition / $\mu_c$")
    if width.notnull().any():
        right.set_yscale("log")
    else:
        title += ": no threshold in this range of rates"
    figure.suptitle(title, fontsize=8)
    return figure


def suits(result: xr.Dataset) -> bool:
    return result.length.size > 1
