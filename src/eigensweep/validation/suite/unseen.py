"""Systems and controls that were written after the search and the verdict had been designed."""

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt
from numpy.random import Generator

from eigensweep.arrays import Floats
from eigensweep.validation.suite.builders import add, add_hamiltonian, add_network, orbits
from eigensweep.validation.suite.case import SLIGHT
from eigensweep.validation.suite.controls import Shape, attractor, control, each
from eigensweep.validation.suite.noise import autoregressive


def _drifting_gain(x: Floats, rng: Generator) -> Floats:
    """A gain that wanders by 1.5% over some thirty samples, and 1% of white noise."""
    return SLIGHT(x * (1 + 0.015 * autoregressive(rng, x.shape, 0.97)), rng)


add_network(
    "g_protein",
    [
        "L + R = LR",
        "LR + G = LRG",
        "LRG > LR + Ga + Gbg",
        "Ga > Gd",
        "Gd + Gbg > G",
        "Ga + E = GaE",
    ],
    duration=5,
)
add(
    "three_waves",  # resonant amplitudes, with the Manley-Rowe relations
    "polynomial",
    "a b c",
    orbits(lambda a, b, c: (-1.31 * b * c, 0.74 * a * c, 0.57 * a * b), *[(0.3, 1.8)] * 3),
    lambda a, b, c: a**2 / 1.31 + b**2 / 0.74,
    lambda a, b, c: a**2 / 1.31 + c**2 / 0.57,
    duration=25,
)
add(
    "mexican_hat",
    "polynomial",
    "x y vx vy",
    orbits(
        lambda x, y, vx, vy: (vx, vy, *((1.7 - 1.16 * (x**2 + y**2)) * np.array([x, y]))),
        *[(-1.4, 1.4)] * 4,
    ),
    lambda x, y, vx, vy: vx**2 + vy**2 - 1.7 * (x**2 + y**2) + 0.58 * (x**2 + y**2) ** 2,
    lambda x, y, vx, vy: x * vy - y * vx,
    duration=30,
)
add(
    "phugoid",  # Lanchester's glider without drag: speed, climb angle and height
    "log/trig",
    "v theta h",
    orbits(
        lambda v, a, h: (-9.81 * sin(a), 0.068 * v - 9.81 * cos(a) / v, v * sin(a)),
        (13, 18),
        (-0.4, 0.4),
        (40, 55),
    ),
    lambda v, a, h: v**2 + 19.62 * h,
    lambda v, a, h: v * cos(a) - 0.068 / 29.43 * v**3,
    duration=25,
)
add_hamiltonian(
    "flux_qubit",  # a Josephson junction in a superconducting ring
    "log/trig",
    "phi V",
    lambda phi, v: 0.5 * v**2 + 0.19 * (phi - 1.3) ** 2 - 2.4 * cos(phi),
    [(-1, 1), (1, 4)],
    duration=30,
)
add_hamiltonian(
    "gaussian_trap",  # an atom in optical tweezers
    "nonlinear-constant",
    "x v",
    lambda x, v: 0.5 * v**2 - 3.1 * exp(-0.83 * x**2),
    [(-0.2, 0.2), (0.9, 2.3)],
    duration=20,
)
add_hamiltonian(
    "plummer_sphere",  # a star in a cluster
    "nonlinear-constant",
    "x y vx vy",
    lambda x, y, vx, vy: 0.5 * (vx**2 + vy**2) - 4.3 / sqrt(x**2 + y**2 + 0.62),
    [(0.6, 1.5), (-0.5, 0.5), (-0.6, 0.6), (0.5, 1.6)],
    lambda x, y, vx, vy: x * vy - y * vx,
    duration=25,
)
add(
    "bead_on_parabola",
    "positions-only",
    "x v",
    orbits(lambda x, v: (v, -x * (5.9 + 1.44 * v**2) / (1 + 1.44 * x**2)), (0.5, 1.6), (-1, 1)),
    lambda x, v: (1 + 1.44 * x**2) * v**2 + 5.9 * x**2,
    duration=12,
    hidden=("v",),
)
add(
    "one_rikitake",  # the two-disc dynamo without friction
    "single-trajectory",
    "x y z",
    orbits(
        lambda x, y, z: (y * (z + 0.7), x * (z - 0.7), -1.3 * x * y),
        (1, 2),
        (0.2, 0.8),
        (-0.5, 0.5),
    ),
    lambda x, y, z: 1.3 * x**2 + (z + 0.7) ** 2,
    lambda x, y, z: 1.3 * y**2 + (z - 0.7) ** 2,
    duration=40,
    runs=1,
    samples=1000,
)
add(
    "drifting_gain_goodwin",  # the growth cycle of employment and the wage share
    "hard noise",
    "e w",
    orbits(lambda e, w: (e * (0.94 - 1.52 * w), w * (1.7 * e - 1.1)), (0.2, 0.55), (0.3, 0.9)),
    lambda e, w: 1.7 * e - 1.1 * log(e) + 1.52 * w - 0.94 * log(w),
    duration=25,
    noise=_drifting_gain,
    tolerance=0.04,
)


@control
def geometric_walks(rng: Generator, shape: Shape) -> Floats:
    """Share prices: a common market moves them, and nothing holds them together."""
    returns = rng.standard_normal(shape[1:]) + 0.8 * rng.standard_normal(shape)
    return each(rng, shape, 20, 200) * exp(np.cumsum(0.001 + 0.02 * returns, axis=2))


@control
def rising_market(rng: Generator, shape: Shape) -> Floats:
    """The same over a longer rise, on one run. The null of walks was made for this one."""
    returns = rng.standard_normal(600) + 0.6 * rng.standard_normal((shape[0], 1, 600))
    growth = rng.uniform(0.001, 0.003, (shape[0], 1, 1))
    return 1000 * exp(np.cumsum(growth + 0.014 * returns, axis=2))


@control
def chirps(rng: Generator, shape: Shape) -> Floats:
    """Unrelated tones whose pitch and loudness glide."""
    time = np.linspace(0, 1, shape[2])
    turns = each(rng, shape, 0, 1) + (each(rng, shape, 2, 8) + each(rng, shape, 1, 6) * time) * time
    return SLIGHT((1 + each(rng, shape, -0.5, 1) * time) * sin(2 * pi * turns), rng)


@control
def sawteeth(rng: Generator, shape: Shape) -> Floats:
    """Stocks that run down, and are refilled at unrelated periods."""
    phase = np.arange(shape[2]) / each(rng, shape, 20, 150) + each(rng, shape, 0, 1)
    return SLIGHT(1 + exp(-each(rng, shape, 0.2, 3) * (phase % 1)), rng)


@control
def smooth_wander(rng: Generator, shape: Shape) -> Floats:
    """Twice integrated noise, as unrelated gyroscopes drift."""
    return np.cumsum(np.cumsum(rng.standard_normal(shape), axis=2), axis=2)


@control
def thomas(rng: Generator, shape: Shape) -> Floats:
    """Thomas's cyclically symmetric attractor."""

    def velocity(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
        return sin(y) - 0.18 * x, sin(z) - 0.18 * y, sin(x) - 0.18 * z

    return attractor(rng, shape, orbits(velocity, (0.5, 2), (-2, 0), (-1, 1)), 0.8)
