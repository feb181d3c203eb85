"""The ribosome flow model on a ring (RFMR), which conserves the total density."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector, labelled
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE, POSITIVE
from eigensweep.systems.limits import DENSITY, RATE, SAMPLES, SITES
from eigensweep.systems.sampling import add_noise, integrate


def rfmr_trajectory(rates: ArrayLike, start: ArrayLike, times: ArrayLike) -> Floats:
    """The densities on a ring, where rate_i x_i (1 - x_{i+1}) flows from site i to the next.

    Parameters
    ----------
    rates
        One for each of 2 to 1,000 sites.
    start
        The densities at time 0, each from 0 to 1.
    times
        Increasing, and not negative.

    Returns
    -------
    numpy.ndarray
        Densities (time, site).

    Examples
    --------
    >>> from eigensweep.systems import rfmr_trajectory
    >>> rfmr_trajectory([1, 1], [0.2, 0.6], [50]).round(6).tolist()
    [[0.4, 0.4]]
    """
    rate = as_vector(rates, "rates", RATE)
    density = as_vector(start, "start", DENSITY)
    time = as_vector(times, "times", NON_NEGATIVE)
    SITES.check(rate.size, "number of rates")
    if density.size != rate.size:
        raise InputError(f"start: has {density.size} sites for {rate.size} rates: give one each.")
    if time[-1] == 0 or (np.diff(time) <= 0).any():
        raise InputError("times: do not increase from 0: sort them and give each once.")

    def velocity(x: Floats) -> Floats:
        flow = rate * x * (1 - np.roll(x, -1))
        return np.roll(flow, 1) - flow

    return integrate(velocity, density, time)


def rfmr_dataset(
    rates: ArrayLike,
    start: ArrayLike,
    *,
    time_step: float,
    samples: int,
    noise_variance: float,
    seed: int = 0,
) -> xr.Dataset:
    """The ring's states at time_step × (1, ..., samples), and one noisy measurement of them.

    Parameters
    ----------
    rates, start
        As for `rfmr_trajectory`.
    time_step, samples
        The spacing and the number of the measurements.
    noise_variance
        Of the Gaussian noise on each density.
    seed
        For the noise.

    Returns
    -------
    xarray.Dataset
        `state` and `measured` along time and site, the `total` density, and `noise_variance`.

    Examples
    --------
    >>> from eigensweep.systems import rfmr_dataset
    >>> ring = rfmr_dataset([1, 2], [0.2, 0.6], time_step=0.1, samples=3, noise_variance=1e-4)
    >>> ring.total.round(6).values.tolist()
    [0.8, 0.8, 0.8]
    """
    POSITIVE.check(time_step, "time_step")
    samples = SAMPLES.whole(samples, "samples")
    NON_NEGATIVE.check(noise_variance, "noise_variance")
    times = time_step * np.arange(1, samples + 1)
    states = rfmr_trajectory(rates, start, times)
    measured = add_noise(states, noise_variance, seed=seed)
    return xr.Dataset(
        {
            "state": labelled("time site", states, "ribosome density"),
            "measured": labelled("time site", measured, "ribosome density with noise"),
            "total": labelled("time", states.sum(axis=1), "total density"),
            "noise_variance": labelled("", noise_variance, "variance of the measurement noise"),
        },
        {
            "time": labelled("time", times, "time"),
            "site": labelled("site", np.arange(1, states.shape[1] + 1), "site"),
        },
    )
