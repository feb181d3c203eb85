"""Choosing what to show of a map of the sampled algorithm."""

from itertools import product

import numpy as np
import xarray as xr

from eigensweep.figures.stability_plane import SIGMA, SIGMA_BAR

# For each axis: its label, and how one of its values is written.
AXES = {
    "sigma_bar": (SIGMA_BAR, r"$\bar\sigma$ = {:.3g}"),
    "sigma": (SIGMA, r"$\sigma$ = {:.3g}"),
    "surrogates": ("surrogates $M$", "$M$ = {:,}"),
    "samples": ("samples $N$", "$N$ = {:,}"),
    "dimension": ("dimension $n$", "$n$ = {:,}"),
    "epsilon": (r"start $\varepsilon$", r"$\varepsilon$ = {:.3g}"),
    "step": ("step", "{} step"),
    "noise": ("noise", "{} noise"),
}
NAMES: dict[object, str] = {
    "paper": "paper's",
    "gaussian": "Gaussian",
    "laplace": "Laplace",
    "student": "Student's $t$",
}


def written(axis: str, value: object) -> str:
    return AXES[axis][1].format(NAMES.get(value, value))


def along(result: xr.Dataset, *free: str) -> tuple[xr.Dataset, str]:
    """The result along the free axes, sorted, and a title with the values of the others.

    Those are the middle ones, or the first of a list of names.
    """
    result = result.expand_dims([axis for axis in AXES if axis not in result.dims])
    result = result.sortby([axis for axis in AXES if result[axis].dtype.kind in "if"])
    fixed = [axis for axis in AXES if axis not in free]
    middles = {a: result.sizes[a] // 2 * (result[a].dtype.kind in "if") for a in fixed}
    result = result.isel(middles).load()
    return result, ", ".join(written(axis, result[axis].item()) for axis in fixed)


def by_ratio(result: xr.Dataset, most: int) -> list[tuple[xr.Dataset, str]]:
    """Up to `most` pairs (n, N), by rising n/N: the result for each, and a label."""
    pairs = product(result.dimension.to_numpy().tolist(), result.samples.to_numpy().tolist())
    rising = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    chosen = [rising[at] for at in np.unique(np.linspace(0, len(rising) - 1, most).astype(int))]
    return [(result.sel(dimension=n, samples=N), f"$n/N$ = {n}/{N:,}") for n, N in chosen]
