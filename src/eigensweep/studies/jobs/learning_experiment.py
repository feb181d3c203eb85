"""A learning problem on samples of several sizes, over replicates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from eigensweep.arrays import Integers, labelled
from eigensweep.errors import InputError
from eigensweep.evolution.learning import samples
from eigensweep.evolution.learning.classification import Classification
from eigensweep.evolution.learning.comparison import compare_learners
from eigensweep.evolution.learning.problem import LearningProblem
from eigensweep.evolution.learning.regression import Regression
from eigensweep.evolution.learning.subsets import Subsets
from eigensweep.progress import track
from eigensweep.streams import stream

Draw = Callable[[int, int, np.random.Generator], tuple[pd.DataFrame, pd.DataFrame]]


@dataclass(frozen=True)
class Experiment:
    """`draw(sample size, test rows, generator)` gives two samples, and `pose` a problem on one."""

    draw: Draw
    pose: Callable[..., LearningProblem]
    attrs: dict[str, Any]

    @classmethod
    def synthetic(cls, problem: str, noise: float, degree: int) -> Experiment:
        pose: Callable[..., LearningProblem]
        if problem == "classification":
            sample = samples.classification_sample
            pose = partial(Classification, target="y", splits={"x": samples.SPLITS}, labels=(0, 1))
        else:
            sample, pose = samples.regression_sample, partial(Regression, target="y", degree=degree)

        def draw(train: int, test: int, generator: np.random.Generator) -> Any:
            return sample(train, noise, generator), sample(test, noise, generator)

        return cls(draw, pose, {"problem": problem, "sample_unit": "rows"})

    @classmethod
    def splitting(
        cls,
        problem: str,
        pose: Callable[..., LearningProblem],
        table: pd.DataFrame,
        rows: pd.DataFrame,
        units: Integers,
    ) -> Experiment:
        """Random splits of the table's usable `rows`, which keep each of the `units` whole."""
        count = units.max() + 1
        unit = "rows" if count == len(rows) else "trajectories"

        def draw(train: int, test: int, generator: np.random.Generator) -> Any:
            if train >= count:
                raise InputError(
                    f"sample_size: {train} leaves none of the table's {count} usable {unit} to "
                    f"test on: give at most {count - 1}."
                )
            rank = generator.permutation(count)[units]
            last_tested = np.sort(rank[rank >= train])[:test][-1]
            return rows[rank < train], rows[(rank >= train) & (rank <= last_tested)]

        attrs = {
            "problem": problem,
            "sample_unit": unit,
            "columns": ", ".join(map(str, rows.columns)),
            "rows_used": len(rows),
            "rows_with_gaps": len(table) - len(rows),
        }
        return cls(draw, pose, attrs)

    def run(
        self,
        sample_size: Sequence[int],
        replicate: Sequence[int],
        *,
        test_size: int,
        subsets: Subsets,
        seed: int,
        **grid: Any,
    ) -> xr.Dataset:
        """`compare_learners` over the `grid` of alpha, beta and generations, for each sample."""

        def compare(size: int, copy: int) -> xr.Dataset:
            train, test = self.draw(size, test_size, stream(seed, "learning", size, copy))
            return compare_learners(self.pose(train, subsets=subsets), test, seed=seed, **grid)

        results = [
            [compare(size, copy) for copy in track(replicate, "replicates")] for size in sample_size
        ]
        dims = ["sample_size", "replicate"]
        return (
            xr.combine_nested(results, dims, data_vars="all", combine_attrs="override")
            .assign_coords(
                sample_size=labelled("sample_size", sample_size, "size of the training sample"),
                replicate=labelled("replicate", replicate, "draw of the samples"),
            )
            .assign_attrs(self.attrs)
        )
