"""Cases whose invariants hold logarithms, waves, or constants inside a function."""

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt
from numpy.random import Generator

from eigensweep.arrays import Floats
from eigensweep.validation.suite.builders import add, add_hamiltonian, hamilton, level_sets, orbits

# Logarithms and trigonometry.


def _cyclic(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
    return x * (0.83 * y - 1.27 * z), y * (0.61 * z - 0.83 * x), z * (1.27 * x - 0.61 * y)


add(
    "cyclic_three_species",
    "log/trig",
    "x y z",
    orbits(_cyclic, *[(0.3, 2.4)] * 3),
    lambda x, y, z: x + y + z,
    lambda x, y, z: 0.61 * log(x) + 1.27 * log(y) + 0.83 * log(z),
    duration=16,
)

_PAYOFF = np.array(
    [
        [0, 1.3, -0.4, -0.7, 0.2],
        [0, 0, 0.9, 0.6, -1.1],
        [0, 0, 0, 1.2, 0.5],
        [0, 0, 0, 0, 1.4],
        [0, 0, 0, 0, 0],
    ]
)
_NASH = np.array([0.17, 0.26, 0.14, 0.22, 0.21])
_PROJECT = np.eye(5) - np.outer(_NASH, np.ones(5))
_PAYOFF = 4.3 * _PROJECT.T @ (_PAYOFF - _PAYOFF.T) @ _PROJECT
add(
    "replicator",
    "log/trig",
    "a b c d e",  # a zero-sum game of five strategies
    orbits(lambda *x: x * (_PAYOFF @ x), *[(0.1, 1)] * 5, fix=lambda *x: x / np.sum(x, axis=0)),
    lambda *x: np.sum(x, axis=0),
    lambda *x: _NASH @ log(x),
    duration=50,
    has_constraint=True,
)
add(
    "food_chain",
    "log/trig",
    "a b c d",
    orbits(
        lambda a, b, c, d: (
            a * (1.13 - 0.87 * b),
            b * (0.87 * a - 0.42 - 0.64 * c),
            c * (0.64 * b - 0.31 - 0.53 * d),
            d * (0.53 * c - 0.47),
        ),
        *[(0.4, 2.6)] * 4,
    ),
    lambda a, b, c, d: (
        a
        + b
        + c
        + d
        - (0.42 + 0.64 * 0.47 / 0.53) / 0.87 * log(a)
        - 1.13 / 0.87 * log(b)
        - 0.47 / 0.53 * log(c)
        - (0.64 * 1.13 / 0.87 - 0.31) / 0.53 * log(d)
    ),
    duration=50,
)
add(
    "cubic_autocatalator",
    "log/trig",
    "x y",  # Selkov's x y², in a conservative setting
    orbits(lambda x, y: (x * (0.91 - 0.57 * y**2), y * (1.23 * x - 0.78)), (0.2, 1.8), (0.5, 2)),
    lambda x, y: 1.23 * x - 0.78 * log(x) + 0.285 * y**2 - 0.91 * log(y),
    duration=22,
)
add(
    "spherical_pendulum",
    "log/trig",
    "theta w spin",  # 0.73 m long
    orbits(
        lambda a, w, s: (w, sin(a) * (cos(a) * s**2 - 13.44), -2 * w * s / np.tan(a)),
        (0.7, 1.5),
        (-2, 2),
        (1.5, 3.5),
    ),
    lambda a, w, s: sin(a) ** 2 * s,
    lambda a, w, s: w**2 + (sin(a) * s) ** 2 - 26.88 * cos(a),
    duration=4,
)


def _double_pendulum(a: Floats, b: Floats, u: Floats, w: Floats) -> tuple[Floats, ...]:
    coupling, twist = 0.137 * cos(a - b), 0.137 * sin(a - b)
    first, second = -twist * w**2 - 6.43 * sin(a), twist * u**2 - 2.86 * sin(b)
    det = 0.308 * 0.112 - coupling**2
    return (
        u,
        w,
        (0.112 * first - coupling * second) / det,
        (0.308 * second - coupling * first) / det,
    )


add(
    "double_pendulum",
    "log/trig",
    "a b u w",
    orbits(_double_pendulum, (0.4, 1.15), (-1.1, 1.1), (-0.7, 0.7), (-0.7, 0.7)),
    lambda a, b, u, w: (
        0.154 * u**2 + 0.056 * w**2 + 0.137 * u * w * cos(a - b) - 6.43 * cos(a) - 2.86 * cos(b)
    ),
    duration=8,
)
add_hamiltonian(
    "cellular_flow",
    "log/trig",
    "x y",
    lambda x, y: 0.87 * sin(x) * sin(y),
    [(0.3, 1.4)] * 2,
    duration=30,
)

# Constants inside a nonlinearity.

add_hamiltonian(
    "exponential_wall",
    "nonlinear-constant",
    "x v",
    lambda x, v: 0.5 * v**2 + 2.3 * exp(-1.73 * x) + 1.19 * x,
    [(0.3, 1.2), (0.6, 2.8)],
    duration=20,
)
add(
    "adiabat",
    "nonlinear-constant",
    "P V",  # air, in Pa and m³
    level_sets(
        lambda rng, c, n: (c * (v := 2.1e-3 * (1 + 0.55 * sin(0.11 * np.arange(n)))) ** -1.4, v),
        12,
        31,
    ),
    lambda p, v: p * v**1.4,
    duration=19.9,
)
add_hamiltonian(
    "gas_piston",
    "nonlinear-constant",
    "x v",
    lambda x, v: 0.5 * v**2 + 3.7 * x**-0.4 + 1.61 * x,
    [(0.7, 1.2), (0.5, 2.2)],
    duration=18,
)
add(
    "michaelis_predator",
    "nonlinear-constant",
    "x y",
    orbits(
        lambda x, y: (x * (0.77 - 0.52 * y), y * (1.9 * x / (1.37 + x) - 0.81)),
        (0.3, 3),
        (0.6, 2.8),
    ),
    lambda x, y: 1.9 * log(1.37 + x) - 0.81 * log(x) + 0.52 * y - 0.77 * log(y),
    duration=40,
)
add(
    "hill_predator",
    "nonlinear-constant",
    "x y",
    orbits(
        lambda x, y: (x * (0.77 - 0.52 * y), y * (1.9 * x**2.6 / (2.3 + x**2.6) - 0.81)),
        (0.4, 3),
        (0.6, 2.8),
    ),
    lambda x, y: 1.9 / 2.6 * log(2.3 + x**2.6) - 0.81 * log(x) + 0.52 * y - 0.77 * log(y),
    duration=30,
)


def _bonds(r: Floats, s: Floats) -> tuple[Floats, ...]:
    return exp(-1.21 * r), exp(-1.21 * s), exp(1.21 * (r + s))


def _toda(r: Floats, s: Floats, p1: Floats, p2: Floats, p3: Floats) -> tuple[Floats, ...]:
    a, b, c = _bonds(r, s)
    return p2 - p1, p3 - p2, 1.21 * (c - a), 1.21 * (a - b), 1.21 * (b - c)


add(
    "toda_ring",
    "nonlinear-constant",
    "r s p1 p2 p3",
    orbits(_toda, *[(-0.7, 0.7)] * 2, *[(-1.5, 1.5)] * 3),
    lambda r, s, *p: sum(p),
    lambda r, s, *p: 0.5 * np.square(p).sum(axis=0) + sum(_bonds(r, s)),
    lambda r, s, p1, p2, p3: p1 * p2 * p3 - np.multiply(_bonds(r, s), [p3, p1, p2]).sum(axis=0),
    duration=25,
)
add_hamiltonian(
    "lennard_jones",
    "nonlinear-constant",
    "r v",  # an argon dimer, in Å and Å/ps
    lambda r, v: 0.5 * v**2 + 19.94 * ((3.405 / r) ** 12 - (3.405 / r) ** 6),
    [(3.78, 3.9), (0.9, 2.7)],
    duration=7,
)
add_hamiltonian(
    "coupled_pendulums",
    "nonlinear-constant",
    "a b u w",
    lambda a, b, u, w: 0.5 * (u**2 + w**2) - 2.31 * cos(a) - 3.07 * cos(b) - 1.19 * cos(a - b),
    [(-0.6, 0.6), (-0.6, 0.6), (0.6, 1.9), (-1.9, 0.5)],
    duration=30,
)

_SUN = 39.478  # AU³/yr²


def _perihelion(r: Floats, e: Floats, angle: Floats, _: Floats) -> tuple[Floats, ...]:
    speed = sqrt(_SUN * (1 + e) / r)
    return r * cos(angle), r * sin(angle), -speed * sin(angle), speed * cos(angle)


def _kepler(x: Floats, y: Floats, vx: Floats, vy: Floats) -> Floats:
    return 0.5 * (vx**2 + vy**2) - _SUN / sqrt(x**2 + y**2)


add(
    "kepler_unhinted",
    "nonlinear-constant",
    "x y vx vy",
    orbits(hamilton(_kepler), (0.6, 1.1), (0.15, 0.55), (0, 2 * pi), (0, 1), fix=_perihelion),
    _kepler,
    lambda x, y, vx, vy: x * vy - y * vx,
    lambda x, y, vx, vy: vy * (x * vy - y * vx) - _SUN * x / sqrt(x**2 + y**2),
    duration=7.3,
)

_CIRCULATION = np.array([1.13, 0.71, 1.62])


def _vortex_energy(*s: Floats) -> Floats:
    pairs, g = [(0, 1), (0, 2), (1, 2)], _CIRCULATION
    parts = [g[i] * g[j] * log((s[i] - s[j]) ** 2 + (s[i + 3] - s[j + 3]) ** 2) for i, j in pairs]
    return -np.sum(parts, axis=0) / (4 * pi)


add(
    "point_vortices",
    "nonlinear-constant",
    "x1 x2 x3 y1 y2 y3",
    orbits(
        lambda *s: hamilton(_vortex_energy)(*s) / np.tile(_CIRCULATION, 2)[:, None],
        (-1.5, -0.5),
        (-0.4, 0.4),
        (0.5, 1.5),
        *[(-0.9, 0.9)] * 3,
    ),
    _vortex_energy,
    lambda *s: _CIRCULATION @ s[:3],
    lambda *s: _CIRCULATION @ s[3:],
    lambda *s: np.tile(_CIRCULATION, 2) @ np.square(s),
    duration=70,
)


def _s1(rng: Generator, level: float, n: int) -> tuple[Floats, ...]:
    b, c, d = rng.normal(0, 2, (3, n))
    a = level + 3 * b * c - 0.5 * d**2
    return np.where(abs(a) < 5, a, np.nan), b, c, d


def _s2(rng: Generator, level: float, n: int) -> tuple[Floats, ...]:
    a, c = rng.uniform(-3, 3, (2, n))
    sine = (level - 3 * a - sqrt(abs(a)) * c**3) / 2
    half_turns = rng.integers(-2, 3, n)
    return (
        a,
        pi * half_turns + (-1.0) ** half_turns * np.arcsin(np.where(abs(sine) < 1, sine, np.nan)),
        c,
    )


def _s3(rng: Generator, level: float, n: int) -> tuple[Floats, ...]:
    (b, c), d = rng.uniform(-10, 10, (2, n)), rng.uniform(0.5, 5, n)
    a = log(abs(b + d)) - (2 * b * c - level) * d
    return np.where(abs(a) < 10, a, np.nan), b, c, d


_GROUPS = {"duration": 99, "runs": 20, "samples": 100}  # as in ConservNet
add(
    "conservnet_s1",
    "nonlinear-constant",
    "a b c d",
    level_sets(_s1, -5, 5),
    lambda a, b, c, d: a - 3 * b * c + 0.5 * d**2,
    **_GROUPS,
)
add(
    "conservnet_s2",
    "nonlinear-constant",
    "a b c",
    level_sets(_s2, -5, 0),
    lambda a, b, c: 3 * a + 2 * sin(b) + sqrt(abs(a)) * c**3,
    **_GROUPS,
)
add(
    "conservnet_s3",
    "nonlinear-constant",
    "a b c d",
    level_sets(_s3, 1, 4),
    lambda a, b, c, d: 2 * b * c - (log(abs(b + d)) - a) / d,
    **_GROUPS,
)
