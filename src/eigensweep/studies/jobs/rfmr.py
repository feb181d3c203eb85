"""How well IRAS recovers the conserved sum of a dataset, as in section IV of the paper.

A dataset has `state` (time, site) without noise, and the `noise_variance` of its measurements.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, Labelled, flags, labelled
from eigensweep.iras.gaussian import gaussian_iterates
from eigensweep.iras.gaussian_orbits import gaussian_outcomes
from eigensweep.iras.limits import STEPS
from eigensweep.iras.outcome import Outcome
from eigensweep.iras.sampled import SampledIras
from eigensweep.iras.steps import angle_between
from eigensweep.iras.surrogates import gaussian_surrogates
from eigensweep.iras.theory.exact import critical_surrogate_variance
from eigensweep.progress import track
from eigensweep.streams import stream
from eigensweep.systems.sampling import add_noise

# The matrix entries in a stack of the map's cells. A small stack spends its time in Python.
MAP_BATCH = 2**16


class Stop(IntEnum):
    CONVERGED = 0
    MAX_ITERATIONS = 1
    NO_OVERLAP = 2


def expected_iterates(
    dataset: xr.Dataset,
    *,
    theta0: Sequence[float],
    surrogate_variance: float,
    iterations: int,
    printed: Sequence[Sequence[float]] = (),
) -> xr.Dataset:
    """The dataset, with the exact iteration on its expected covariance and any printed iterates."""
    covariance = _expected_covariance(dataset, dataset.noise_variance.item())
    thetas = _exact_paths(covariance, surrogate_variance, theta0, iterations)
    result = dataset.drop_attrs(deep=False).assign(
        _theta_and_angle("expected", "step iteration", thetas, "exact, on the expected covariance")
    )
    result["surrogate_variance"] = labelled("", surrogate_variance, "variance of the surrogate")
    if printed:
        rows = np.full(thetas.shape[1:], np.nan)
        rows[1 : len(printed) + 1] = printed[:iterations]
        result = result.assign(_theta_and_angle("printed", "iteration", rows, "as in the paper"))
    return result.assign_coords(_iteration_coordinates(iterations))


def ensemble_iterates(
    replicate: Sequence[int],
    *,
    dataset: xr.Dataset,
    theta0: Sequence[float],
    surrogate_variance: float,
    iterations: int,
    surrogates: int,
    seed: int,
) -> xr.Dataset:
    """For each draw of the noise: the exact iteration on its covariance, and the sampled one."""
    states = dataset.state.to_numpy()
    shape = (len(replicate), len(STEPS), iterations + 1, states.shape[1])
    exact, sampled = np.empty(shape), np.full(shape, np.nan)
    stops = np.empty(shape[:2], dtype=np.int8)
    for row, draw in enumerate(track(replicate, "noise draws")):
        measured = add_noise(states, dataset.noise_variance.item(), seed=seed, replicate=draw)
        rng = stream(seed, "surrogates", draw)
        cloud = gaussian_surrogates(measured, surrogates, covariance=surrogate_variance, rng=rng)
        iras = SampledIras(measured, cloud)
        exact[row] = _exact_paths(iras.covariance, surrogate_variance, theta0, iterations)
        for column, step in enumerate(STEPS):
            fit = iras.fit(theta0, step=step, max_iterations=iterations, tolerance=1e-4)
            stops[row, column] = Stop[fit.status.upper()]
            if fit.status == "converged":
                sampled[row, column] = fit.theta
            sampled[row, column, : len(fit.iterates)] = fit.iterates
    dims = "replicate step iteration"
    return xr.Dataset(
        _theta_and_angle("exact", dims, exact, "exact, on the draw's covariance")
        | _theta_and_angle("sampled", dims, sampled, "by the sampled algorithm")
        | {"sampled_stop": flags("replicate step", stops, "why the sampled run stopped", Stop)},
        {"replicate": labelled("replicate", replicate, "draw of the noise")}
        | _iteration_coordinates(iterations),
    )


def convergence_map(
    map_noise_variance: Sequence[float],
    map_surrogate_variance: Sequence[float],
    *,
    dataset: xr.Dataset,
    theta0: Sequence[float],
    max_iterations: int,
) -> xr.Dataset:
    """The outcome of the paper's exact step on the expected covariance, over (σ², σ̄²)."""
    covariances = _expected_covariance(dataset, map_noise_variance)
    surrogates = np.multiply.outer(map_surrogate_variance, np.eye(dataset.sizes["site"]))
    rows = max(1, MAP_BATCH // surrogates.size)
    batches = [
        gaussian_outcomes(
            covariances[first : first + rows, None],
            surrogates,
            theta0,
            max_iterations=max_iterations,
        )
        for first in track(range(0, len(covariances), rows), "convergence map")
    ]
    outcome, iterations, angle = map(np.concatenate, zip(*batches, strict=True))
    boundary = critical_surrogate_variance(np.linalg.eigvalsh(covariances))
    noise, surrogate = "map_noise_variance", "map_surrogate_variance"
    dims = f"{noise} {surrogate}"
    return xr.Dataset(
        {
            "map_outcome": flags(dims, outcome, "where the iteration ends", Outcome),
            "map_iterations": labelled(dims, iterations, "steps to the outcome, up to the limit"),
            "map_reached": labelled(
                dims, iterations < max_iterations, "whether the outcome came before the limit"
            ),
            "map_angle": labelled(dims, angle, "final angle to v1", "rad"),
            "map_boundary": labelled(noise, boundary, "surrogate variance at which v1 repels"),
        },
        {
            noise: labelled(noise, map_noise_variance, "variance of the measurement noise"),
            surrogate: labelled(surrogate, map_surrogate_variance, "variance of the surrogate"),
        },
    )


def _expected_covariance(dataset: xr.Dataset, noise_variance: ArrayLike) -> Floats:
    noise = np.multiply.outer(noise_variance, np.eye(dataset.sizes["site"]))
    return np.cov(dataset.state, rowvar=False) + noise


def _exact_paths(
    covariance: Floats, surrogate_variance: float, theta0: Sequence[float], iterations: int
) -> Floats:
    surrogate = surrogate_variance * np.eye(len(covariance))
    return np.stack(
        [
            gaussian_iterates(covariance, surrogate, theta0, iterations=iterations, step=step)
            for step in STEPS
        ]
    )


def _theta_and_angle(prefix: str, dims: str, thetas: Floats, how: str) -> dict[str, Labelled]:
    ones = np.ones(thetas.shape[-1])
    signed = np.where(thetas.sum(axis=-1, keepdims=True) < 0, -thetas, thetas)
    return {
        f"{prefix}_theta": labelled(f"{dims} site", signed, f"coefficients of g, {how}"),
        f"{prefix}_angle": labelled(
            dims, angle_between(thetas, ones), f"angle to the conserved sum, {how}", "rad"
        ),
    }


def _iteration_coordinates(iterations: int) -> dict[str, Labelled]:
    return {
        "step": labelled("step", STEPS, "the paper's step or the power step"),
        "iteration": labelled("iteration", np.arange(iterations + 1), "iteration"),
    }
