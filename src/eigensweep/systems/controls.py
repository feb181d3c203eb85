"""Systems without any law."""

import numpy as np

from eigensweep.systems.catalogue import System, flow
from eigensweep.systems.stochastic import fluctuations

white_noise = System(
    variables=("a", "b", "c"),
    simulate=lambda runs, times, rng: rng.standard_normal((runs, times.size, 3)),
    duration=199,
)

# At the default spacing, each value keeps 0.95 of the one before.
autoregressive = System(
    variables=("a", "b", "c"), simulate=fluctuations(np.log(0.95) * np.eye(3), 1.0), duration=199
)

random_walks = System(
    variables=("a", "b", "c"),
    simulate=lambda runs, times, rng: rng.standard_normal((runs, times.size, 3)).cumsum(axis=1),
    duration=199,
)

lorenz = System(
    variables=("x", "y", "z"),
    simulate=flow(
        lambda x, y, z: (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z),
        lambda rng: rng.uniform([-15, -15, 5], [15, 15, 40]).tolist(),
    ),
    duration=4,
)

damped_spring = System(
    variables=("x", "v"),
    simulate=flow(lambda x, v: (v, -4 * x - 0.4 * v), lambda rng: rng.normal(0, [1, 2]).tolist()),
    duration=10,
)
