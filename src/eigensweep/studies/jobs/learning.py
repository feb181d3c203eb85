"""The job of a learning study, which joins a user's file to the experiment."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from eigensweep.evolution.learning.classification import Classification, two_labels
from eigensweep.evolution.learning.regression import Regression
from eigensweep.evolution.learning.rows import usable
from eigensweep.evolution.learning.subsets import Subsets
from eigensweep.io.tables import read_table
from eigensweep.studies.jobs.learning_experiment import Experiment
lazy from eigensweep.studies.jobs import learning_orbits as orbits


def run_learning(*, subsets: dict[str, Any], **options: Any) -> xr.Dataset:
    experiment, scan = set_up(**options)
    return experiment.run(subsets=Subsets(**subsets), **scan)


def set_up(
    *,
    problem: str,
    noise: float,
    target: str,
    columns: Sequence[str] | None,
    terms: Sequence[str] | None,
    trajectory: str | Sequence[str] | None,
    splits: int,
    degree: int,
    data: Path | None = None,
    **scan: Any,
) -> tuple[Experiment, dict[str, Any]]:
    """The experiment, and the options that are left for running it."""
    if problem == "conserved":
        if data is None:
            experiment = orbits.on_predators(terms, noise)
        else:
            experiment = orbits.on_table(read_table(data), terms or (), trajectory)
    elif data is None:
        experiment = Experiment.synthetic(problem, noise, degree)
    else:
        table = read_table(data, needed=columns and [*columns, target])
        rows, name, inputs = usable(table, target, columns)
        pose: Any = partial(Regression, degree=degree)
        if problem == "classification":
            pose = partial(Classification, splits=splits, labels=two_labels(rows[name]))
        pose = partial(pose, target=name, columns=inputs)
        experiment = Experiment.splitting(problem, pose, table, rows, np.arange(len(rows)))
    return experiment, scan
