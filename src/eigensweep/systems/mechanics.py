"""Mechanical systems, which conserve their energy."""

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.systems.catalogue import System, flow


def _on_ellipse(rng: np.random.Generator, low: float, high: float, speed: float) -> list[float]:
    size, phase = rng.uniform(low, high), rng.uniform(0, 2 * np.pi)
    return [size * np.cos(phase), speed * size * np.sin(phase)]


spring = System(
    variables=("x", "v"),
    simulate=flow(lambda x, v: (v, -4 * x), lambda rng: _on_ellipse(rng, 0.5, 2, 2)),
    duration=10,
    laws=[{"x**2": 2, "v**2": 0.5}],
)

pendulum = System(
    variables=("theta", "omega"),
    simulate=flow(
        lambda theta, omega: (omega, -9.81 * np.sin(theta)),
        lambda rng: _on_ellipse(rng, 0.5, 2.5, 2),
    ),
    duration=8,
    laws=[{"omega**2": 0.5, "cos(theta)": -9.81}],
)

duffing = System(
    variables=("x", "v"),
    simulate=flow(lambda x, v: (v, x - x**3), lambda rng: _on_ellipse(rng, 0.4, 2, 0.7)),
    duration=20,
    laws=[{"v**2": 0.5, "x**2": -0.5, "x**4": 0.25}],
)


def _bound_star(rng: np.random.Generator) -> list[float]:
    """A start below the energy of 1/6, at which a star escapes."""
    x, y = rng.uniform(-0.2, 0.2, 2)
    potential = (x**2 + y**2) / 2 + x**2 * y - y**3 / 3
    speed = np.sqrt(2 * (rng.uniform(0.08, 0.16) - potential))
    return [x, y, *_on_ellipse(rng, speed, speed, 1)]


henon_heiles = System(
    variables=("x", "y", "px", "py"),
    simulate=flow(lambda x, y, px, py: (px, py, -x - 2 * x * y, -y - x**2 + y**2), _bound_star),
    duration=60,
    laws=[{"px**2": 0.5, "py**2": 0.5, "x**2": 0.5, "y**2": 0.5, "x**2*y": 1, "y**3": -1 / 3}],
)


def _gravity(x: Floats, y: Floats, vx: Floats, vy: Floats) -> list[Floats]:
    cube = np.hypot(x, y) ** 3
    return [vx, vy, -x / cube, -y / cube]


def _perihelion(rng: np.random.Generator) -> list[float]:
    distance, eccentricity = rng.uniform(0.6, 1.2), rng.uniform(0.1, 0.5)
    x, y = _on_ellipse(rng, 1, 1, 1)
    speed = np.sqrt((1 + eccentricity) / distance)
    return [distance * x, distance * y, -speed * y, speed * x]


kepler = System(
    variables=("x", "y", "vx", "vy"),
    simulate=flow(_gravity, _perihelion),
    duration=25,
    laws=[{"vx**2": 0.5, "vy**2": 0.5, "1/sqrt(x**2 + y**2)": -1}, {"vy*x": 1, "vx*y": -1}],
    terms=["1/sqrt(x**2 + y**2)"],
)

# Euler's equations for the moments of inertia 1, 2 and 3.
rigid_body = System(
    variables=("w1", "w2", "w3"),
    simulate=flow(
        lambda w1, w2, w3: (-w2 * w3, w3 * w1, -w1 * w2 / 3),
        lambda rng: rng.uniform(0.3, 1.2, 3) * rng.choice([-1, 1], 3),
    ),
    duration=25,
    laws=[{"w1**2": 1, "w2**2": 2, "w3**2": 3}, {"w1**2": 1, "w2**2": 4, "w3**2": 9}],
)
