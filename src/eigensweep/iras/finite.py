"""Where the sampled algorithm converges, on finite data and with finitely many surrogates."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector, labelled
from eigensweep.errors import InputError, check_choice
from eigensweep.intervals import SEED, Interval
from eigensweep.iras import limits
from eigensweep.iras.draws import sampled_draw
from eigensweep.iras.sampled import SampledIras
from eigensweep.iras.steps import angle_between
from eigensweep.iras.theory.random_matrices import critical_sigma, sample_limits, surrogate_range
from eigensweep.progress import track
from eigensweep.proportions import clopper_pearson

MAX_FITS = 10**8
AXES = {
    "sigma": "standard deviation of the noise",
    "sigma_bar": "standard deviation of the surrogate",
    "epsilon": "tangent of the starting angle to v1",
    "samples": "number of samples",
    "dimension": "number of variables",
    "surrogates": "number of surrogates",
    "step": "the paper's step or the power step",
    "noise": "distribution of the noise",
}
LONG_NAMES = {
    "converged_share": "share of the fits that converged",
    "converged_low": "lower end of its 95% Clopper-Pearson interval",
    "converged_high": "upper end of its 95% Clopper-Pearson interval",
    "no_overlap_share": "share of the fits that stopped for want of surrogates among the data",
    "median_angle": "median final angle to v1",
    "mean_iterations": "mean number of steps",
    "s1": "mean least variance of the sample",
    "s2": "mean second least variance of the sample",
    "overlap": "mean squared cosine between v1 and the sample's direction of least variance",
    "predicted_s1": "limit of s1",
    "predicted_s2": "limit of s2",
    "predicted_overlap": "limit of the overlap",
    "critical_sigma": "predicted noise past which the invariant is lost",
    "narrowest_sigma_bar": "predicted narrowest surrogate that covers the data",
    "widest_sigma_bar": "predicted widest surrogate with which the paper's step converges",
}
# What a sample's own covariance does not depend on.
OF_THE_FIT = ("sigma_bar", "epsilon", "surrogates", "step")


def sampled_map(
    sigma: ArrayLike,
    sigma_bar: ArrayLike,
    epsilon: ArrayLike,
    samples: ArrayLike = 2000,
    dimension: ArrayLike | None = None,
    surrogates: ArrayLike = 2000,
    replicates: int = 20,
    step: limits.Step | Sequence[limits.Step] = "paper",
    max_iterations: int = 100,
    seed: int = 0,
    *,
    tolerance: float = 1e-6,
    spectrum: ArrayLike = 1.0,
    noise: limits.Noise | Sequence[limits.Noise] = "gaussian",
) -> xr.Dataset:
    """Run `SampledIras` on fresh draws in every cell of a grid. `sampled_draw` gives the draws.

    Parameters
    ----------
    sigma, sigma_bar
        The spread of the data along the invariant v¹, and that of the Gaussian surrogates.
    epsilon
        The start is v¹ + εv².
    samples, surrogates
        The numbers of rows.
    dimension
        The number of variables. By default 5, or one more than `spectrum` has, if it has several.
    replicates
        Draws for each cell.
    step
        "paper" or "power".
    max_iterations, tolerance
        As for `SampledIras.fit`.
    seed
        A cell's draws depend on it and on the cell's own coordinates alone.
    spectrum
        The variances across v¹, which are repeated or thinned evenly to fill the dimension.
    noise
        The distribution along v¹: "gaussian", "uniform", "laplace", or "student" (5 degrees of
        freedom). Its standard deviation is σ in every case.

    Returns
    -------
    xarray.Dataset
        `converged_share` with its 95% interval, `median_angle` to v¹ in radians, `mean_iterations`
        and the random-matrix predictions, along each argument but `spectrum` that is a list.

    Examples
    --------
    >>> from eigensweep import iras
    >>> grid = iras.sampled_map(0.3, [0.5, 0.9], epsilon=1, replicates=4)
    >>> grid.converged_share.values
    array([1., 0.])
    """
    variances = as_vector(spectrum, "spectrum", limits.SIGNAL_VARIANCE)
    dimension = limits.usual_dimension(variances.size) if dimension is None else dimension
    given = sigma, sigma_bar, epsilon, samples, dimension, surrogates, step, noise
    axes: dict[str, list[Any]] = {
        "sigma": as_vector(sigma, "sigma").tolist(),
        "sigma_bar": as_vector(sigma_bar, "sigma_bar", limits.SIGMA_BAR).tolist(),
        "epsilon": as_vector(epsilon, "epsilon", limits.ANY_START).tolist(),
        "samples": _counts(samples, "samples", limits.ROWS),
        "dimension": _counts(dimension, "dimension", limits.DIMENSION),
        "surrogates": _counts(surrogates, "surrogates", limits.ROWS),
        "step": _choices(step, "step", limits.STEPS),
        "noise": _choices(noise, "noise", limits.NOISES),
    }
    sizes = axes["sigma"], axes["samples"], axes["dimension"], axes["surrogates"]
    limits.check_sampling(*sizes, spectrum=variances)
    limits.TOLERANCE.check(tolerance, "tolerance")
    settings = {
        "replicates": limits.REPLICATES.whole(replicates, "replicates"),
        "max_iterations": limits.ITERATIONS.whole(max_iterations, "max_iterations"),
        "tolerance": tolerance,
        "seed": SEED.whole(seed, "seed"),
    }
    if (fits := replicates * math.prod(map(len, axes.values()))) > MAX_FITS:
        raise InputError(
            f"{fits:,} fits are past the {MAX_FITS:,} that one call makes: "
            "run them as an iras_sampled study, which works in chunks."
        )
    grid = xr.Dataset(coords={name: labelled(name, axes[name], AXES[name]) for name in AXES})
    result = grid.assign(_measure(axes, variances, **settings) | _predict(grid, variances))
    for name, long_name in LONG_NAMES.items():
        units = {"units": "rad"} if name == "median_angle" else {}
        result[name].attrs = {"long_name": long_name} | units
    single = [name for name, value in zip(AXES, given, strict=True) if np.ndim(value) == 0]
    return result.transpose(*AXES).squeeze(single).assign_attrs(settings, spectrum=variances)


def _measure(
    axes: dict[str, list[Any]], spectrum: Floats, replicates: Any, seed: Any, **stopping: Any
) -> dict[str, xr.DataArray]:
    # In this order, consecutive fits share their random numbers.
    order = ["noise", "dimension", "samples", "surrogates", "replicate"]
    order += [name for name in AXES if name not in order]
    values = [(axes | {"replicate": range(replicates)})[name] for name in order]
    shape = tuple(map(len, values))
    records = np.zeros((math.prod(shape), 7))
    for record, point in zip(records, track(product(*values), "fits", len(records)), strict=True):
        cell: dict[str, Any] = dict(zip(order, point, strict=True))
        first = all(cell[name] == axes[name][0] for name in OF_THE_FIT)
        step = cell.pop("step")
        data, surrogates, start = sampled_draw(**cell, spectrum=spectrum, seed=seed)
        iras = SampledIras(data, surrogates)
        fit = iras.fit(start, step=step, **stopping)
        angle = angle_between(fit.theta, np.eye(1, len(start))[0])
        record[:4] = fit.status == "converged", fit.status == "no_overlap", angle, fit.iterations
        if first:
            variances, directions = np.linalg.eigh(iras.covariance)
            record[4:] = *variances[:2], directions[0, 0] ** 2
    converged, no_overlap, angles, steps, *of_samples = (
        xr.DataArray(column.reshape(shape), dims=order) for column in records.T
    )
    count = converged.sum("replicate")
    low, high = clopper_pearson(count, replicates)
    return {
        "converged_share": count / replicates,
        "converged_low": low,
        "converged_high": high,
        "no_overlap_share": no_overlap.mean("replicate"),
        "median_angle": angles.median("replicate"),
        "mean_iterations": steps.mean("replicate"),
    } | {
        # An exact sum, as NumPy's order of adding depends on the shape of the grid.
        name: xr.apply_ufunc(
            math.fsum,
            measured.isel(dict.fromkeys(OF_THE_FIT, 0)) / replicates,
            input_core_dims=[["replicate"]],
            vectorize=True,
        )
        for name, measured in zip(("s1", "s2", "overlap"), of_samples, strict=True)
    }


def _predict(grid: xr.Dataset, spectrum: Floats) -> dict[str, xr.DataArray]:
    ratio, options = grid.dimension / grid.samples, {"spectrum": spectrum}
    s1, s2, overlap = xr.apply_ufunc(
        sample_limits, grid.sigma, ratio, kwargs=options, output_core_dims=[()] * 3
    )
    sizes = grid.sigma, grid.samples, grid.dimension, grid.surrogates
    ranges = [
        xr.apply_ufunc(
            surrogate_range, *sizes, kwargs=options | {"noise": noise}, output_core_dims=[()] * 2
        )
        for noise in grid.noise.to_numpy().tolist()
    ]
    return {
        "predicted_s1": s1,
        "predicted_s2": s2,
        "predicted_overlap": overlap,
        "critical_sigma": xr.apply_ufunc(critical_sigma, ratio, kwargs=options),
        "narrowest_sigma_bar": xr.concat([narrowest for narrowest, _ in ranges], grid.noise),
        "widest_sigma_bar": ranges[0][1],
    }


def _counts(values: ArrayLike, name: str, within: Interval) -> list[int]:
    return [within.whole(value, name) for value in as_vector(values, name).tolist()]


def _choices(values: str | Sequence[str], name: str, known: Sequence[str]) -> list[str]:
    listed = np.ravel(values).tolist()
    for value in listed or [""]:
        check_choice(value, known, name)
    return listed
