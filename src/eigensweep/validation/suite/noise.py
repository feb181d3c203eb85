"""Kinds of measurement noise, for values (variable, run, time)."""

from collections.abc import Callable

import numpy as np
from numpy import sqrt
from numpy.random import Generator
from scipy.signal import butter, lfilter

from eigensweep.arrays import Floats

Noise = Callable[[Floats, Generator], Floats]


def _spread(x: Floats) -> Floats:
    return x.std(axis=(1, 2), keepdims=True)


def gaussian(level: float) -> Noise:
    return lambda x, rng: x + level * _spread(x) * rng.standard_normal(x.shape)


def multiplicative(x: Floats, rng: Generator) -> Floats:
    """3% of each value."""
    return x * rng.lognormal(0, 0.03, x.shape)


def heavy_tailed(x: Floats, rng: Generator) -> Floats:
    """Student's t with 2 degrees of freedom, at a scale of 1%."""
    return x + 0.01 * _spread(x) * rng.standard_t(2, x.shape)


def coloured(x: Floats, rng: Generator) -> Floats:
    """AR(0.9), 3%."""
    return x + 0.03 * _spread(x) * autoregressive(rng, x.shape, 0.9)


def low_passed(x: Floats, rng: Generator) -> Floats:
    """1%, through a fourth-order filter at a fifth of the Nyquist frequency."""
    noise = lfilter(*butter(4, 0.2), rng.standard_normal((*x.shape[:2], x.shape[2] + 50)))[..., 50:]
    return x + 0.01 * _spread(x) * noise / noise.std()


def quantised(x: Floats, rng: Generator) -> Floats:
    """Six bits over each column's range."""
    step = np.ptp(x, axis=(1, 2), keepdims=True) / 63
    return step * np.round(x / step)


def unequal(x: Floats, rng: Generator) -> Floats:
    """From 0.2% to 8%, by column."""
    levels = rng.permutation(np.geomspace(0.002, 0.08, len(x)))[:, None, None]
    return x + levels * _spread(x) * rng.standard_normal(x.shape)


def autoregressive(rng: Generator, shape: tuple[int, ...], memory: float) -> Floats:
    shocks = rng.standard_normal((*shape[:-1], shape[-1] + 200))
    return lfilter([sqrt(1 - memory**2)], [1, -memory], shocks)[..., 200:]
