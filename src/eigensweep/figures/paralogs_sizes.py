"""Sizes of gene families, with the most likely geometric law and power law.

The last panel has the constant of the geometric law for single duplications, and that of the power
law for doublings, with their closed forms.
"""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import nearest, thinned
from eigensweep.figures.style import BLUE, ORANGE, THEORY, legend_below, panels

NEEDS = {"family_size", "decay"}
MECHANISMS = {
    "single": ("single duplications", "geometric"),
    "doubling": ("doublings", "power_law"),
}
ESTIMATES = {"path_sum": ("path sum", BLUE, "o"), "perron": ("Perron vector", ORANGE, "s")}
LAWS = {"geometric": ("geometric law", "-"), "power_law": ("power law", "--")}


def draw(result: xr.Dataset) -> Figure:
    figure, (*row, right) = panels(1, 3)
    (alpha,) = nearest(result.alpha, 1.5 / result.effort)
    lowering = {"path_sum": 0, "perron": np.log1p(-1 / np.expm1(-result.beta))}
    handles = []
    for axes, (mechanism, (title, own_law)) in zip(row, MECHANISMS.items(), strict=True):
        for estimate, (label, colour, marker) in ESTIMATES.items():
            cell = result.sel(mechanism=mechanism, estimate=estimate)
            sizes = cell.sel(alpha=alpha).dropna("family_size", subset=["frequency"])
            points = {"color": colour, "marker": marker, "linestyle": "", "label": label}
            handles += axes.plot(sizes.family_size, sizes.frequency, **points)
            for law, (label, dashes) in LAWS.items():
                fitted = sizes.fitted.sel(law=law)
                handles += axes.plot(sizes.family_size, fitted, dashes, label=label, **THEORY)
            decay = thinned(cell.decay.sel(law=own_law), 40)
            exact = result.effort * decay.alpha - lowering[estimate]
            exact /= np.log(2) if mechanism == "doubling" else 1
            right.plot(decay.alpha, decay, **points)
            right.plot(decay.alpha, exact, LAWS[own_law][1], **THEORY)
        axes.set(yscale="log", ylim=(1e-8, 2), xlabel="genes in the family $N$", ylabel="frequency")
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_title(rf"{title}, $\alpha$ = {alpha:g}")
    right.set(xlabel=r"inverse temperature $\alpha$", ylabel="$c$ in $e^{-cN}$ or $N^{-c}$")
    right.set_title("fitted and closed form")
    legend_below(figure, handles, 4)
    return figure
