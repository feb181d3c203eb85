"""What the figures of a learning study share."""

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from eigensweep.figures.grids import suits_log_scale
from eigensweep.figures.style import THEORY

ALPHA_LABEL = r"inverse temperature of mutation $\alpha$"
MINIMISERS = {"plain": ("least risk", "--"), "regularised": ("least regularised risk", ":")}


def hardest_case(result: xr.Dataset) -> tuple[xr.Dataset, str]:
    """The smallest sample under the strongest selection, where overfitting shows, and a title."""
    size, beta = result.sample_size.min().item(), result.beta.max().item()
    title = rf"{result.problem}, {size:,} training {result.sample_unit}, $\beta$ = {beta:g}"
    return result.sel(sample_size=size, beta=beta).sortby("alpha").load(), title


def draw_mean(axes: Axes, values: xr.DataArray, across: str, **line: object) -> list[Artist]:
    """The mean over replicates, in a band of one standard error."""
    mean = values.mean("replicate", skipna=False).sortby(across)
    spread = ((values - mean) ** 2).mean("replicate", skipna=False).sortby(across) ** 0.5
    error = spread / np.sqrt(max(1, values.sizes["replicate"] - 1))
    (curve,) = axes.plot(mean[across], mean, **({"marker": "o"} | line))  # type: ignore[arg-type]
    axes.fill_between(
        mean[across], mean - error, mean + error, color=curve.get_color(), alpha=0.15, lw=0
    )
    return [curve]


def draw_minimisers(axes: Axes, values: xr.DataArray) -> list[Artist]:
    return [
        axes.axhline(values.sel(minimiser=method).mean().item(), ls=dashes, label=label, **THEORY)
        for method, (label, dashes) in MINIMISERS.items()
    ]


def label_axis(axes: Axes, values: xr.DataArray, label: str) -> None:
    """Label the vertical axis, and make it logarithmic if the mean values span decades."""
    means = values.mean("replicate", skipna=False).to_numpy()
    finite = means[np.isfinite(means)]
    axes.set(ylabel=label, yscale="log" if finite.size and suits_log_scale(finite) else "linear")
