"""Series that conserve nothing. Some are unrelated, and some are correlated."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy import exp, pi, sin, sqrt
from numpy.random import Generator
from scipy.signal import lfilter

from eigensweep.arrays import Floats
from eigensweep.validation.suite.builders import orbits
from eigensweep.validation.suite.case import SLIGHT, Simulator, as_frame, rng_for
from eigensweep.validation.suite.noise import autoregressive

Shape = tuple[int, int, int]
CONTROLS: dict[str, Callable[[Generator, Shape], Floats]] = {}


def control(make: Callable[[Generator, Shape], Floats]) -> Callable[[Generator, Shape], Floats]:
    CONTROLS[make.__name__] = make
    return make


def sample_control(name: str, seed: int) -> pd.DataFrame:
    """2 to 4 columns of 120 to 400 rows: one run for even seeds, and four for odd ones."""
    rng = rng_for(name, seed)
    values = CONTROLS[name](
        rng, (int(rng.integers(2, 5)), 1 + 3 * (seed % 2), int(rng.integers(120, 401)))
    )
    names = [f"x{at + 1}" for at in range(len(values))]
    return as_frame(names, values, np.arange(values.shape[2], dtype=float))


def each(rng: Generator, shape: Shape, low: float, high: float) -> Floats:
    """A parameter for each column on each run."""
    return rng.uniform(low, high, (*shape[:2], 1))


def wave(rng: Generator, shape: Shape, period: Floats | float) -> Floats:
    return sin(2 * pi * (np.arange(shape[2]) / period + each(rng, shape, 0, 1)))


def attractor(rng: Generator, shape: Shape, simulate: Simulator, step: float) -> Floats:
    return SLIGHT(simulate(rng, shape[1], step * (100 + np.arange(shape[2], dtype=float))), rng)


@control
def seasonal_trend(rng: Generator, shape: Shape) -> Floats:
    """Unrelated monthly series. They share only the calendar."""
    season = wave(rng, shape, 12) + each(rng, shape, 0, 0.5) * wave(rng, shape, 6)
    return (
        10
        + season
        + each(rng, shape, -4, 4) * np.linspace(0, 1, shape[2])
        + 0.3 * autoregressive(rng, shape, 0.5)
    )


@control
def lagged_driver(rng: Generator, shape: Shape) -> Floats:
    """Responses to one driver at different lags. They correlate, but nothing is conserved."""
    driver = autoregressive(rng, (shape[1], shape[2] + 40), 0.9)
    lags = np.cumsum(rng.integers(3, 10, shape[0]))
    return np.array([driver[:, lag : lag + shape[2]] for lag in lags]) + 0.3 * autoregressive(
        rng, shape, 0.5
    )


@control
def garch(rng: Generator, shape: Shape) -> Floats:
    values, variance = rng.standard_normal(shape), np.ones(shape[:2])
    for at in range(shape[2]):
        values[..., at] *= sqrt(variance)
        variance = 0.03 + 0.14 * values[..., at] ** 2 + 0.83 * variance
    return values


@control
def regime_switches(rng: Generator, shape: Shape) -> Floats:
    regime = np.cumsum(rng.random(shape) < 0.025, axis=2) % 2
    return 3 * regime + (0.2 + 0.3 * regime) * autoregressive(rng, shape, 0.6)


@control
def long_memory(rng: Generator, shape: Shape) -> Floats:
    """Fractional Gaussian noise with H = 0.9."""
    lag = abs(np.subtract.outer(*[np.arange(shape[2])] * 2))
    covariance = ((lag + 1) ** 1.8 - 2 * lag**1.8 + abs(lag - 1) ** 1.8) / 2
    return rng.standard_normal(shape) @ np.linalg.cholesky(covariance).T


@control
def counts(rng: Generator, shape: Shape) -> Floats:
    logarithm = rng.uniform(-1.5, 3, (shape[0], 1, 1)) + 0.7 * autoregressive(rng, shape, 0.9)
    return rng.poisson(exp(logarithm)).astype(float)


@control
def spikes(rng: Generator, shape: Shape) -> Floats:
    bursts = (rng.random(shape) < 0.04) * (1 + rng.pareto(1.3, shape))
    return lfilter([1], [1, -0.7], bursts) + 0.05 * rng.standard_normal(shape)


@control
def logistic_growth(rng: Generator, shape: Shape) -> Floats:
    """Rates differ by run, as shared ones would give a true invariant."""
    time = np.linspace(0, 1, shape[2]) - each(rng, shape, 0.25, 0.75)
    return SLIGHT(each(rng, shape, 0.7, 1.6) / (1 + exp(-each(rng, shape, 6, 22) * time)), rng)


@control
def damped_oscillations(rng: Generator, shape: Shape) -> Floats:
    decay = exp(-each(rng, shape, 1, 5) * np.linspace(0, 1, shape[2]))
    return SLIGHT(decay * wave(rng, shape, each(rng, shape, 12, 60)), rng)


@control
def quasi_periodic(rng: Generator, shape: Shape) -> Floats:
    slow, fast = (wave(rng, shape, each(rng, shape, *periods)) for periods in [(25, 90), (7, 25)])
    return SLIGHT(slow + each(rng, shape, 0.3, 1) * fast, rng)


@control
def rossler(rng: Generator, shape: Shape) -> Floats:
    def velocity(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
        return -y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)

    return attractor(rng, shape, orbits(velocity, (2, 7), (-5, 0), (0, 0.3)), 0.3)


@control
def chua(rng: Generator, shape: Shape) -> Floats:
    """With a cubic diode."""

    def velocity(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
        return 10 * (y - x**3 + 0.143 * x), x - y + z, -16 * y

    return attractor(rng, shape, orbits(velocity, (0.05, 0.2), (-0.02, 0.02), (-0.1, 0.1)), 0.15)


@control
def steps(rng: Generator, shape: Shape) -> Floats:
    """Three jumps in each column, at unrelated times."""
    time = np.linspace(0, 1, shape[2])
    return SLIGHT(
        np.sum(
            [each(rng, shape, -2, 2) * (time > each(rng, shape, 0.05, 0.95)) for _ in range(3)],
            axis=0,
        ),
        rng,
    )


@control
def very_short(rng: Generator, shape: Shape) -> Floats:
    """8 to 20 rows of unrelated series that drift."""
    shape = (shape[0], 1, int(rng.integers(8, 21)))
    return 20 + np.cumsum(rng.standard_normal(shape) + each(rng, shape, -1.5, 1.5), axis=2)


@control
def wide(rng: Generator, shape: Shape) -> Floats:
    """30 to 60 columns, and only 5 to 30 more rows."""
    columns = int(rng.integers(30, 61))
    return 8 + autoregressive(rng, (columns, 1, columns + int(rng.integers(5, 31))), 0.7)
