"""What a population needs to know of a learning problem."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError, check_kind
from eigensweep.evolution.graph import MutationGraph
from eigensweep.evolution.learning.rows import check_table

PREDICTIONS_AT_ONCE = 2_000_000


def check_problem(problem: object) -> None:
    check_kind(problem, LearningProblem, "problem", "a LearningProblem, such as a Regression")


@dataclass(eq=False)
class LearningProblem(ABC):
    """Hypotheses are the states of `graph`, and their complexity is its `sizes`.

    A subclass says how hypotheses predict, and what a prediction loses.

    Parameters
    ----------
    graph : MutationGraph
        The hypotheses, and the operations between them.
    train : pandas.DataFrame
        The training rows.

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import LearningProblem, MutationGraph, Operation
    >>> class Constant(LearningProblem):
    ...     def predict(self, hypotheses, train, rows):
    ...         return [[value] * len(rows) for value in hypotheses]
    ...
    ...     def loss(self, predictions, rows):
    ...         return abs(predictions - rows.y.to_numpy()).mean(axis=1)
    >>> graph = MutationGraph.explore(0, [Operation(lambda value: value + 1)], cut_off=3)
    >>> Constant(graph, pd.DataFrame({"y": [2, 2]})).risk()
    array([2., 1., 0., 1.])
    """

    graph: MutationGraph
    train: pd.DataFrame

    predicts_each_row: ClassVar[bool] = True
    """If so, hypotheses go in batches, to bound the memory. Lines of coefficients need not."""

    @abstractmethod
    def predict(self, hypotheses: Sequence[Any], train: pd.DataFrame, rows: pd.DataFrame) -> Floats:
        """For each hypothesis, fitted to `train`, a line of numbers that a population averages.

        It holds a prediction for each of `rows`, or coefficients that `decide` applies to them.
        """

    @abstractmethod
    def loss(self, predictions: Floats, rows: pd.DataFrame) -> Floats:
        """The mean loss on `rows` of each line of `predictions`."""

    def decide(self, mean_prediction: Floats, rows: pd.DataFrame) -> Any:
        """What a population answers for `rows`, given its members' mean."""
        return mean_prediction

    def describe(self, hypothesis: Any) -> str:
        return str(hypothesis)

    def units(self, rows: pd.DataFrame) -> Integers:
        """A number for each row. Cross-validation keeps rows with the same number together."""
        return np.arange(len(rows))

    def risk(self, rows: pd.DataFrame | None = None, train: pd.DataFrame | None = None) -> Floats:
        """The empirical risk of every hypothesis on `rows`. Both default to the training rows."""
        rows = self.train if rows is None else rows
        check_table(rows, "rows")
        if not len(rows):
            raise InputError("rows: there are none: give a table with at least one.")
        return self._risk(rows, self.train if train is None else train)

    def mean_prediction(self, frequency: Floats, rows: pd.DataFrame) -> Floats:
        """The predictions for `rows`, weighted by each line of `frequency`."""
        check_table(rows, "rows")
        batches = self._batches(rows, self.train)
        return reduce(np.add, (frequency[..., at] @ part for at, part in batches))

    def _risk(self, rows: pd.DataFrame, train: pd.DataFrame) -> Floats:
        return np.concatenate([self.loss(part, rows) for _, part in self._batches(rows, train)])

    def _batches(self, rows: pd.DataFrame, train: pd.DataFrame) -> Iterator[tuple[slice, Floats]]:
        width = len(rows) + len(train) if self.predicts_each_row else 1
        for batch in batch_slices(len(self.graph), width):
            yield batch, np.asarray(self.predict(self.graph.states[batch], train, rows), np.float64)


def batch_slices(hypotheses: int, width: int) -> list[slice]:
    """Batches of hypotheses that fit in memory, if each needs `width` numbers."""
    step = max(1, PREDICTIONS_AT_ONCE // width)
    return [slice(start, start + step) for start in range(0, hypotheses, step)]
