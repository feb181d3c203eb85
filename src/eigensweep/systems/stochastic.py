"""Linear systems that are driven by noise, sampled without error at any spacing."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import expm, solve_continuous_lyapunov

from eigensweep.arrays import Floats
from eigensweep.systems.catalogue import Simulation


def fluctuations(drift: ArrayLike, noise: ArrayLike, inflow: ArrayLike = 0.0) -> Simulation:
    """The stationary course of dz = (inflow + drift z) dt + noise dW, at evenly spaced times."""
    matrix = np.asarray(drift, dtype=float)
    ones = np.ones(len(matrix))

    def simulate(trajectories: int, times: Floats, rng: np.random.Generator) -> Floats:
        stationary = solve_continuous_lyapunov(matrix, -np.diag(np.square(noise) * ones))
        decay = expm(matrix * (times[1] - times[0]))
        fresh = stationary - decay @ stationary @ decay.T
        states = rng.multivariate_normal(0 * ones, fresh, (times.size, trajectories))
        states[0] = rng.multivariate_normal(0 * ones, stationary, trajectories)
        for step in range(1, times.size):
            states[step] += states[step - 1] @ decay.T
        return states.transpose(1, 0, 2) - np.linalg.solve(matrix, np.multiply(inflow, ones))

    return simulate
