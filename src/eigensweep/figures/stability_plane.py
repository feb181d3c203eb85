"""What the figures of the (σ, σ̄) plane share."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from eigensweep.figures.grids import has_flag, nearest, thinned
from eigensweep.figures.style import THEORY
from eigensweep.iras.theory.exact import critical_surrogate_variance, model_spectrum

SIGMA = r"noise $\sigma$"
SIGMA_BAR = r"surrogate spread $\bar\sigma$"


def plane(result: xr.Dataset, name: str) -> xr.DataArray:
    """A variable at the grid's start that is closest to ε = 1."""
    return thinned(result[name].sel(epsilon=nearest(result.epsilon, 1)[0]))


def steps_to_converge(result: xr.Dataset, prefix: str = "") -> xr.DataArray:
    """On that plane, with NaN where the iteration ends elsewhere."""
    converges = has_flag(plane(result, f"{prefix}outcome"), "converged")
    return plane(result, f"{prefix}iterations").where(converges)


def start_label(array: xr.DataArray) -> str:
    return rf"$\varepsilon$ = {array.epsilon.item():.3g}"


def boundary(sigma: float | np.ndarray) -> np.ndarray:
    return np.sqrt(critical_surrogate_variance(model_spectrum(sigma)))


def draw_theory(axes: Axes) -> list[Line2D]:
    """The curves of Theorem 3, (17) and (18), with the plane's labels."""
    sigma = np.linspace(0, 1, 200)
    axes.set(xlabel=SIGMA, ylabel=SIGMA_BAR)
    return [
        *axes.plot(sigma, boundary(sigma), label=r"(18): $2\bar\sigma^2 = 1 + \sigma^2$", **THEORY),
        *axes.plot([0, 1], [0, 1], ":", label=r"(17): $\bar\sigma = \sigma$", **THEORY),
        *axes.plot([0, 1], [1, 1], "--", label=r"Theorem 3: $\bar\sigma = 1$", **THEORY),
    ]
