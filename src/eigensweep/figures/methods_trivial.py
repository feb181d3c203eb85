"""Remark 1 and Proposition 1, on data (white) in which x + y is regulated.

The best g against a fixed surrogate, the last g with the adversary, and the iterates between.
"""

import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigensweep.figures.style import panels

NEEDS = {"trivial_g"}


def draw(result: xr.Dataset) -> Figure:
    figure, (fixed, final, course) = panels(1, 3, height=2.3)
    points, data = result.trivial_surrogates.to_numpy().T, result.trivial_data.to_numpy().T
    for axes, at, title in ((fixed, 0, "Fixed surrogate"), (final, -1, "With the adversary")):
        g = result.trivial_g.isel(iterate=at).to_numpy()
        g = (g - g.mean()) / (g @ points.sum(axis=0))
        shades = axes.tricontourf(*points, (g - g.min()) / (g.max() - g.min()), 10)
        axes.plot(*data, ".", color="white", ms=1, mew=0, rasterized=True)
        axes.set(title=title, xlabel="x", ylabel="y", aspect="equal", anchor="W")
    figure.colorbar(shades, ax=final, label="g, rescaled", shrink=0.7, ticks=[0, 1], panchor=False)
    course.plot(result.iterate, result.trivial_correlation, "o-")
    course.set(xlabel="iterate", ylabel="|correlation| of g with x + y")
    course.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def caption(result: xr.Dataset) -> str:
    first, last = result.trivial_correlation.to_numpy()[[0, -1]]
    return f"The correlation of g with x + y goes from {first:.3f} to {last:.3f}."
