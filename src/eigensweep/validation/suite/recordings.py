"""The same systems, recorded less kindly: in part, once, or with hard noise."""

from numpy import cos, sin

from eigensweep.validation.suite import polynomial, transcendental  # noqa: F401
from eigensweep.validation.suite.builders import add_hamiltonian, vary
from eigensweep.validation.suite.noise import (
    coloured,
    gaussian,
    heavy_tailed,
    low_passed,
    multiplicative,
    quantised,
    unequal,
)

# Only positions are recorded, or angles are wrapped.

vary("coupled_oscillators", "oscillator_positions", "positions-only", hidden=("v1", "v2"))
vary("kepler_unhinted", "kepler_positions", "positions-only", hidden=("vx", "vy"))
vary("double_pendulum", "double_pendulum_angles", "positions-only", hidden=("u", "w"))
add_hamiltonian(
    "wrapped_hoop",
    "positions-only",
    "theta w",  # a bead on a spinning hoop
    lambda a, w: 0.5 * w**2 - 2.17 * cos(a) - 1.63 * sin(a) ** 2,
    [(-1, 1), (1, 4)],
    duration=15,
    wrapped=("theta",),
)
add_hamiltonian(
    "wrapped_rotors",
    "positions-only",
    "a b u w",
    lambda a, b, u, w: u**2 / 2.6 + w**2 / 1.46 - 1.19 * cos(a - b),
    [(-1.5, 1.5)] * 2 + [(-1, 2)] * 2,
    lambda a, b, u, w: u + w,
    duration=25,
    wrapped=("a", "b"),
)

# One trajectory.

for _base, _duration in {
    "nambu": 40,
    "cyclic_three_species": 32,
    "heavy_top": 150,
    "magnetic_mirror": 200,
    "double_pendulum": 30,
    "double_phosphorylation": 6,
    "mapk": 6,
}.items():
    vary(_base, f"one_{_base}", "single-trajectory", runs=1, samples=1000, duration=_duration)

# Hard noise.

for _base, _name, _noise in [
    ("cyclic_three_species", "multiplicative", multiplicative),
    ("nambu", "heavy_tailed", heavy_tailed),
    ("cubic_autocatalator", "coloured", coloured),
    ("nambu", "low_passed", low_passed),
    ("coupled_oscillators", "quantised", quantised),
    ("double_phosphorylation", "unequal", unequal),
    ("nambu", "ten_percent", gaussian(0.1)),
]:
    vary(_base, f"{_name}_{_base}", "hard noise", noise=_noise, tolerance=0.04)
for _base in [
    "coupled_oscillators",
    "magnetic_mirror",
    "food_chain",
    "heavy_top",
    "double_phosphorylation",
]:
    vary(_base, f"low_passed_{_base}", "hard noise", noise=low_passed)
