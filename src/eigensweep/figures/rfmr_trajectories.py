"""Ribosome densities on the ring and their sum: samples, with the model in black."""

import math

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.style import COLOURS, GREY, THEORY, legend_below, panels

NEEDS = {"state", "measured", "total", "site"}


def draw(result: xr.Dataset) -> Figure:
    figure, (top, bottom) = panels(2, 1, height=3.7, sharex=True, height_ratios=(2.2, 1))
    shown = result.isel(time=slice(None, None, math.ceil(result.sizes["time"] / 4000)))
    dots = {"marker": ".", "linestyle": "", "markersize": 2.5, "rasterized": True}
    handles = []
    for site in shown.site.to_numpy()[: len(COLOURS)]:
        densities = shown.sel(site=site)
        (samples,) = top.plot(shown.time, densities.measured, **dots)
        top.plot(shown.time, densities.state, **THEORY | {"linewidth": 0.5})
        handles += top.plot([], "o", color=samples.get_color(), label=f"$x_{site}$")
    if shown.sizes["site"] > len(COLOURS):
        top.set_title(f"the first {len(COLOURS)} of {shown.sizes['site']} sites")
    bottom.plot(shown.time, shown.measured.sum("site"), color=GREY, **dots)
    handles += bottom.plot(shown.time, shown.total, label="model", **THEORY)
    top.set_ylabel("density")
    bottom.set(xlabel="time", ylabel="total density")
    legend_below(figure, handles, 4)
    return figure
