"""Systems whose laws move: with a set point, or as energy leaks. They need `drift=True`."""

from dataclasses import replace

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.systems.biology import protein
from eigensweep.systems.catalogue import System, flow

FRICTION = 0.055
"""The rate at which the pendulum loses energy in small swings."""


def _driven_proteins(trajectories: int, times: Floats, rng: np.random.Generator) -> Floats:
    """The system is linear, so its response to the drive adds to its fluctuations."""
    frequency = 10 * np.pi
    drift = np.array([[-80, -2000, -2000], [150, -70, 0], [150, 0, -70]])
    response = np.linalg.solve(1j * frequency * np.eye(3) - drift, [0.7 * 300, 0, 0])
    phases = frequency * times + rng.uniform(0, 2 * np.pi, (trajectories, 1))
    driven = (np.exp(1j * phases)[..., None] * response).real
    return protein.simulate(trajectories, times, rng) + driven


# Transcription follows K = 300 (1 + 0.7 cos(10πt + phase)).
moving_protein = replace(protein, simulate=_driven_proteins)


def _lineages(trajectories: int, times: Floats, rng: np.random.Generator) -> Floats:
    """A row per cell cycle. A cell divides in the first step that takes it past the threshold."""
    step, memory, deviation = 0.05, 200, 0.1
    kept = np.exp(-step / memory)
    states = np.empty((trajectories, times.size, 3))
    threshold = rng.normal(1, deviation, trajectories)
    for cycle in range(times.size):
        birth = threshold * rng.normal(0.5, 0.025, trajectories)
        growth = rng.gamma(25, 9.4e-4, trajectories)
        age, growing = np.zeros(trajectories), np.arange(trajectories)
        while growing.size:
            # No threshold falls so fast that it could meet a cell within this leap.
            room = np.log(threshold[growing] / birth[growing]) / growth[growing] - age[growing]
            steps = np.maximum(np.floor((room - 5) / (2 * step)), 1)
            fresh = deviation * np.sqrt(1 - kept ** (2 * steps)) * rng.standard_normal(growing.size)
            threshold[growing] = 1 + (threshold[growing] - 1) * kept**steps + fresh
            age[growing] += steps * step
            growing = growing[(birth * np.exp(growth * age) < threshold)[growing]]
        states[:, cycle] = np.column_stack([birth, growth, age])
    return states


# Bacteria divide at a size, birth × exp(growth × cycle), that wanders with a memory of 200 minutes.
sizer = System(
    variables=("birth", "growth", "cycle"),
    simulate=_lineages,
    duration=99,
    laws=[{"log(birth)": 1, "cycle*growth": 1}],
    trajectories=100,
    samples=100,
)

# It loses two thirds of its energy.
damped_pendulum = System(
    variables=("theta", "omega"),
    simulate=flow(
        lambda theta, omega: (omega, -9.81 * np.sin(theta) - FRICTION * omega),
        lambda rng: [rng.choice([-1, 1]) * rng.uniform(0.6, 1.5), 0],
    ),
    duration=20,
    laws=[{"omega**2": 0.5, "cos(theta)": -9.81}],
    samples=400,
)
