"""Where the paper's step ends on the RFMR, with the predicted boundary σ̄² = (s₁ + s₂)/2."""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.grids import outcome_counts, outcome_map, thinned
from eigensweep.figures.style import THEORY, legend_below, panels

NEEDS = {"map_outcome"}
NOISE, SURROGATE = "map_noise_variance", "map_surrogate_variance"


def draw(result: xr.Dataset) -> Figure:
    figure, (axes,) = panels(height=3.3)
    outcomes = outcome_map(axes, result, NOISE, SURROGATE, prefix="map_", log="xy")
    boundary = thinned(result.map_boundary)
    curves = [
        *axes.plot(boundary[NOISE], boundary, label=r"$\bar\sigma^2 = (s_1 + s_2)/2$", **THEORY),
        *axes.plot(
            result.noise_variance, result.surrogate_variance, "k*", ms=7, label="this study"
        ),
    ]
    axes.set(xlabel=r"noise variance $\sigma^2$", ylabel=r"surrogate variance $\bar\sigma^2$")
    legend_below(figure, [*outcomes, *curves], 2)
    return figure


def caption(result: xr.Dataset) -> str:
    return outcome_counts(result, "map_")
