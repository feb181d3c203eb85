"""Biological systems that conserve or regulate something."""

from dataclasses import replace

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats
from eigensweep.streams import stream
from eigensweep.systems.catalogue import System, flow, sample_system
from eigensweep.systems.rfmr import rfmr_trajectory
from eigensweep.systems.stochastic import fluctuations


def _rings(trajectories: int, times: Floats, rng: np.random.Generator) -> Floats:
    starts = rng.uniform(0.05, 0.95, (trajectories, 5))
    return np.array([rfmr_trajectory((2, 5, 5, 0, 1), start, times) for start in starts])


rfmr = System(
    variables=("x1", "x2", "x3", "x4", "x5"),
    simulate=_rings,
    duration=2,
    laws=[{"x1": 1, "x2": 1, "x3": 1, "x4": 1, "x5": 1}],
)

sir = System(
    variables=("S", "I", "R"),
    simulate=flow(
        lambda s, i, r: (-0.5 * s * i, 0.5 * s * i - 0.2 * i, 0.2 * i),
        lambda rng: rng.uniform([0.6, 0.01, 0], [1, 0.1, 0.2]).tolist(),
    ),
    duration=50,
    laws=[{"S": 1, "I": 1, "R": 1}, {"R": 1, "log(S)": 0.4}],
)


def _catalysis(enzyme: Floats, substrate: Floats, bound: Floats, _: Floats) -> list[Floats]:
    binding, release = 2 * enzyme * substrate - 0.5 * bound, bound
    return [release - binding, -binding, binding - release, release]


enzyme = System(
    variables=("E", "S", "C", "P"),
    simulate=flow(_catalysis, lambda rng: rng.uniform([0.5, 1, 0, 0], [1.5, 3, 0.3, 0.5]).tolist()),
    duration=8,
    laws=[{"E": 1, "C": 1}, {"S": 1, "C": 1, "P": 1}],
)


def _predation(x: Floats, y: Floats) -> list[Floats]:
    return [0.2 * x - 0.025 * x * y, 0.02 * x * y - 0.1 * y]


lotka_volterra = System(
    variables=("x", "y"),
    simulate=flow(_predation, lambda rng: rng.uniform([1.5, 4], [4, 8]).tolist()),
    duration=150,
    laws=[{"x": 0.02, "log(x)": -0.1, "y": 0.025, "log(y)": -0.2}],
)

# Two proteins repress the mRNA that makes them, so their sum is regulated.
protein = System(
    variables=("M", "P", "S"),
    simulate=fluctuations(
        drift=[[-80, -2000, -2000], [150, -70, 0], [150, 0, -70]],
        noise=[0, 0.5, 0.5],
        inflow=[300, 0, 0],
    ),
    duration=0.599,
    laws=[{"P": 1, "S": 1}],
    trajectories=100,
    samples=600,
)


def published_lotka_volterra(seed: int = 0) -> xr.Dataset:
    """The example of IRAS's authors: small orbits, with noise that is normal to them."""
    starts = flow(_predation, lambda rng: rng.uniform([4, 7], [5, 8]).tolist())
    system = replace(lotka_volterra, simulate=starts, duration=500)
    clean = sample_system(system, trajectories=64, samples=500, noise=0, seed=seed)
    x, y = clean.x.to_numpy(), clean.y.to_numpy()
    along_x, along_y = _predation(x, y)
    deviation = np.sqrt(np.mean(np.square([x, y])) / 1e4)
    shift = stream(seed, "normal noise").normal(0, deviation, x.shape) / np.hypot(along_x, along_y)
    return clean.assign(x=clean.x - shift * along_y, y=clean.y + shift * along_x)
