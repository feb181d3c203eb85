"""The quasispecies around a single fit string, over the temperatures of mutation and selection.

On the solid line the ancestor's mutants, Z - 1, balance its advantage in fitness.
"""

import numpy as np
import xarray as xr
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from eigensweep.figures.grids import heatmap, suits_log_scale, thinned
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"peak_ancestor_frequency"}
DIVERGENT = "#DDDDDD"


def draw(result: xr.Dataset) -> Figure:
    figure, row = panels(1, 2, height=3.0, sharey=True)
    shown = {
        "peak_ancestor_frequency": ("frequency of the ancestor", Normalize(0, 1), "Blues"),
        "peak_effective_states": (
            "effective number of strings",
            LogNorm(1, max(2, result.peak_states.item())),
            "Oranges",
        ),
    }
    mutants = thinned(result.peak_statistical_sum) - 1
    balance = -np.log1p(-mutants.where((mutants > 0) & (mutants < 1)))
    handles = [Patch(color=DIVERGENT, label="diverges, or no single equilibrium")]
    for axes, (name, (label, norm, colours)) in zip(row, shown.items(), strict=True):
        log = "y" * suits_log_scale(result.beta)
        mesh = heatmap(
            axes, thinned(result[name]), "peak_alpha", "beta", log=log, norm=norm, cmap=colours
        )
        figure.colorbar(mesh)
        axes.set(
            title=label, facecolor=DIVERGENT, xlabel=r"inverse temperature of mutation $\alpha$"
        )
        theory = axes.plot(mutants.peak_alpha, balance, label=r"$Z - 1 = 1 - e^{-\beta}$", **THEORY)
        if np.isfinite(critical := result.peak_critical_alpha.item()):
            theory.append(axes.axvline(critical, linestyle="--", label=r"$\alpha_c$", **THEORY))
    row[0].set_ylabel(r"inverse temperature of selection $\beta$")
    legend_below(figure, [*handles, *theory], 3)
    return figure
