"""Binary classification with the 0-1 loss, by choosing where to split the inputs."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers, as_vector
from eigensweep.errors import InputError
from eigensweep.evolution.learning.problem import LearningProblem, turns, weighted_sum
from eigensweep.evolution.learning.rows import numbers, usable
from eigensweep.evolution.learning.subsets import Subset, Subsets, by_size, subset_graph
from eigensweep.evolution.limits import CANDIDATES
from eigensweep.names import find_column


class Classification(LearningProblem):
    """A hypothesis is a set of splits, and each cell between them takes its majority's label.

    A cell with a tie, or with no rows, takes the overall majority's. `splits` gives the candidate
    thresholds of each column, or their least total number, to be placed at even quantiles.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        target: Hashable,
        *,
        columns: Sequence[Hashable] | None = None,
        splits: int | Mapping[Hashable, Sequence[float]] = 9,
        labels: Sequence[Any] | None = None,
        subsets: Subsets | None = None,
    ) -> None:
        named = list(splits) if isinstance(splits, Mapping) else columns
        train, self.target, self.columns = usable(table, target, named)
        if labels is not None and np.shape(labels) != (2,):
            raise InputError(f"labels: is {labels!r}: give the two values of {self.target}.")
        self.labels = two_labels(train[self.target]) if labels is None else list(labels)
        if isinstance(splits, Mapping):
            thresholds = [as_vector(each, "splits") for each in splits.values()]
        else:
            CANDIDATES.check(splits, "splits")
            levels = np.linspace(0, 1, math.ceil(splits / len(self.columns)) + 2)[1:-1]
            thresholds = [_even_splits(each, levels) for each in numbers(train, self.columns).T]
        self._column = np.repeat(np.arange(len(thresholds)), list(map(len, thresholds)))
        self._threshold = np.concatenate(thresholds)
        super().__init__(subset_graph(subsets, self._threshold.size), train)

    def predict(
        self, hypotheses: Sequence[Subset], train: pd.DataFrame, rows: pd.DataFrame
    ) -> Floats:
        sides, pattern = self._patterns(rows)
        return np.vstack([part for _, part in self._votes(hypotheses, train, sides)])[:, pattern]

    def loss(self, predictions: Floats, rows: pd.DataFrame) -> Floats:
        return np.mean(_says_second(predictions) != self._truth(rows), axis=-1)

    def decide(self, mean_prediction: Floats, rows: pd.DataFrame) -> Any:
        return np.array(self.labels)[_says_second(mean_prediction).astype(int)]

    def describe(self, hypothesis: Subset) -> str:
        splits = (
            f"{self.columns[self._column[at]]} > {self._threshold[at]:.6g}" for at in hypothesis
        )
        return ", ".join(splits) or "no split"

    def _risk(self, rows: pd.DataFrame, train: pd.DataFrame) -> Floats:
        (sides, pattern), truth = self._patterns(rows), self._truth(rows)
        lead = np.bincount(pattern, 2 * truth - 1)
        parts = self._votes(self.graph.states, train, sides)
        return np.concatenate([truth.sum() - part @ lead for _, part in parts]) / len(rows)

    def _mean_prediction(self, frequency: Floats, rows: pd.DataFrame) -> Floats:
        sides, pattern = self._patterns(rows)
        parts = self._votes(self.graph.states, self.train, sides)
        return weighted_sum(frequency, parts)[..., pattern]

    def _patterns(self, rows: pd.DataFrame) -> tuple[np.ndarray, Integers]:
        """Rows on the same sides of all splits count as one: (split, pattern), and each row's."""
        above = numbers(rows, self.columns)[:, self._column] > self._threshold
        packed = np.ascontiguousarray(np.packbits(above, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
        return np.ascontiguousarray(above[first].T), pattern

    def _votes(
        self, hypotheses: Sequence[Subset], train: pd.DataFrame, sides: np.ndarray
    ) -> Iterator[tuple[slice, Floats]]:
        """For batches of hypotheses, 1 where a pattern gets the second label."""
        trained, pattern = self._patterns(train)
        votes = np.bincount(pattern, 2 * self._truth(train) - 1)
        for at in turns(len(hypotheses), trained.shape[1] + sides.shape[1]):
            batch = hypotheses[at]
            counts = 2 ** np.array(list(map(len, batch)))
            first = (np.cumsum(counts) - counts)[:, None]
            cells = first + _cells(batch, trained)
            lead = np.bincount(cells.ravel(), np.tile(votes, len(batch)), counts.sum())
            second = np.where(lead == 0, votes.sum() > 0, lead > 0).astype(np.float64)
            yield at, second[first + _cells(batch, sides)]

    def _truth(self, rows: pd.DataFrame) -> Floats:
        given = rows[find_column(rows.columns, self.target, "rows")]
        first, second = (given.isin([label]).to_numpy() for label in self.labels)
        if not (first | second).all():
            stranger = given[~(first | second)].iloc[0]
            raise InputError(
                f"column {self.target}: {stranger!r} is new: give one of {self.labels}."
            )
        return second.astype(np.float64)


def two_labels(column: pd.Series) -> list[Any]:
    labels = sorted(column.unique().tolist(), key=str)
    if len(labels) != 2:
        raise InputError(
            f"target: column {column.name} has {len(labels)} different values, such as "
            f"{', '.join(map(repr, labels[:5]))}: give one with two, or use regression."
        )
    return labels


def _cells(hypotheses: Sequence[Subset], sides: np.ndarray) -> Integers:
    """For each hypothesis and pattern, the sides of the chosen splits as a binary number."""
    cells = np.zeros((len(hypotheses), sides.shape[1]), np.int64)
    for group, members in by_size(hypotheses):
        cells[group] = sum(sides[split] << np.int32(at) for at, split in enumerate(members.T))
    return cells


def _says_second(mean_prediction: Floats) -> np.ndarray:
    return mean_prediction > 0.5 + 1e-9  # so that rounding does not settle a tied vote


def _even_splits(values: Floats, levels: Floats) -> Floats:
    """Halfway between different values, as near to the quantiles as ties allow."""
    distinct, counts = np.unique(values, return_counts=True)
    if distinct.size == 1:
        return np.full(levels.size, distinct[0])
    below = np.cumsum(counts)[:-1] / values.size
    gaps = np.abs(below[:, None] - levels).argmin(axis=0)
    return (distinct[gaps] + distinct[gaps + 1]) / 2
