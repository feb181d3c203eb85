"""Oscillators whose energy no built-in term can express."""

import numpy as np

from eigensweep.systems.catalogue import System, flow

# A chemical bond. It breaks at an energy of 1.
morse = System(
    variables=("x", "v"),
    simulate=flow(
        lambda x, v: (v, 2 * np.exp(-x) * (np.exp(-x) - 1)),
        lambda rng: [0, np.sqrt(2 * rng.uniform(0.05, 0.85))],
    ),
    duration=25,
    laws=[{"v**2": 0.5, "exp(-2*x)": 1, "exp(-x)": -2}],
    terms=["exp(-x)", "exp(-2*x)"],
)

# A particle of momentum p, near the speed of light, in a well with a Gaussian profile.
relativistic_well = System(
    variables=("x", "p"),
    simulate=flow(
        lambda x, p: (p / np.sqrt(1 + p**2), -8 * x * np.exp(-(x**2))),
        lambda rng: [0, rng.uniform(0.8, 4.5)],
    ),
    duration=20,
    laws=[{"sqrt(1 + p**2)": 1, "exp(-x**2)": -4}],
    terms=["sqrt(1 + p**2)", "exp(-x**2)"],
)
