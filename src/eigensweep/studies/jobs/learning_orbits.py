"""Experiments on choosing the terms of a conserved quantity."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.evolution.learning.conserved import ConservedQuantity
from eigensweep.evolution.learning.subsets import Subsets
from eigensweep.names import Names
from eigensweep.studies.jobs.learning_experiment import Experiment
from eigensweep.systems.biology import lotka_volterra
from eigensweep.systems.catalogue import sample_system

PREDATOR_TERMS = ("x", "y", "log(x)", "log(y)", "x**2", "x*y", "y**2", "1/x", "1/y")
ROWS_PER_TRAJECTORY = 10


def on_predators(terms: Sequence[str] | None, noise: float) -> Experiment:
    """Short, noisy orbits of the Lotka-Volterra system, whose law has the first four terms."""

    def draw(train: int, test_rows: int, generator: np.random.Generator) -> Any:
        orbits = sample_system(
            lotka_volterra,
            trajectories=train + max(1, test_rows // ROWS_PER_TRAJECTORY),
            samples=ROWS_PER_TRAJECTORY,
            noise=noise,
            seed=int(generator.integers(10**18)),
        )
        rows = orbits.to_dataframe().reset_index()
        return rows[rows["trajectory"] < train], rows[rows["trajectory"] >= train]

    pose = partial(ConservedQuantity, terms=terms or PREDATOR_TERMS, trajectory="trajectory")
    return Experiment(draw, pose, {"problem": "conserved quantity", "sample_unit": "trajectories"})


def on_table(table: pd.DataFrame, terms: Sequence[str], trajectory: Names) -> Experiment:
    whole = ConservedQuantity(table, terms, trajectory=trajectory, subsets=Subsets(most=1))
    pose = partial(ConservedQuantity, terms=whole.terms, trajectory=whole.trajectory)
    units = whole.units(whole.train)
    return Experiment.splitting("conserved quantity", pose, table, whole.train, units)
