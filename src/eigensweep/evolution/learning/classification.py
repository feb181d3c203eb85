"""Binary classification with the 0-1 loss, by choosing where to split the inputs."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers, as_vector
from eigensweep.errors import InputError
from eigensweep.evolution.learning.cells import Sides, Votes, add_answers, tally
from eigensweep.evolution.learning.problem import LearningProblem, batch_slices
from eigensweep.evolution.learning.rows import check_table, numbers, usable
from eigensweep.evolution.learning.subsets import Subset, Subsets, by_size, subset_graph
from eigensweep.evolution.limits import CANDIDATES
from eigensweep.names import find_column


class Classification(LearningProblem):
    """A hypothesis is a set of splits, and each cell between them takes its majority's label.

    A cell with a tie, or with no rows, takes the overall majority's. The loss is the 0-1 loss.

    Parameters
    ----------
    table : pandas.DataFrame
        The training rows. Those with gaps are left out.
    target : hashable
        The column to predict.
    columns : sequence, optional
        The inputs. By default all columns of numbers that vary and are more than half full.
    splits : int or mapping
        The candidate thresholds of each column, or their least total number, to be placed at even
        quantiles.
    labels : pair, optional
        The two values of the target, if the table lacks one.
    subsets : Subsets, optional
        The size of the hypotheses, and the weights of the operations on them.

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import Classification, learn
    >>> table = pd.DataFrame({"dose": range(12), "cured": [False] * 6 + [True] * 6})
    >>> problem = Classification(table, "cured", splits=3)
    >>> learn(problem, alpha=6, beta=10, generations=5).commonest().index[0]
    'dose > 5.5'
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
        predictions = np.zeros((len(hypotheses), sides.shape[1]))
        for group, splits, answers, _ in self._fits(hypotheses, train):
            cells = np.einsum("hsp,s->hp", sides[splits], 2 ** np.arange(splits.shape[1]))
            predictions[group] = np.take_along_axis(answers, cells, axis=1)
        return predictions[:, pattern]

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
        if self._overrides("predict") or self._overrides("loss"):
            return super()._risk(rows, train)
        votes, gain = self._votes(rows), np.empty(len(self.graph))
        for group, splits, answers, lead in self._fits(self.graph.states, train):
            gain[group] = (answers * (lead if rows is train else tally(splits, *votes))).sum(1)
        return (self._truth(rows).sum() - gain) / len(rows)

    def mean_prediction(self, frequency: Floats, rows: pd.DataFrame) -> Floats:
        if self._overrides("predict"):
            return super().mean_prediction(frequency, rows)
        check_table(rows, "rows")
        sides, pattern = self._patterns(rows)
        weights = np.asarray(frequency, np.float64).reshape(-1, len(self.graph))
        mean = np.zeros((len(weights), sides.shape[1]))
        for group, splits, answers, _ in self._fits(self.graph.states, self.train):
            add_answers(splits, sides, answers, np.ascontiguousarray(weights[:, group]), mean)
        return mean[:, pattern].reshape(*np.shape(frequency)[:-1], len(rows))

    def _overrides(self, method: str) -> bool:
        """Counting by cells is far quicker, but knows only this class's own methods."""
        return getattr(getattr(self, method), "__func__", None) is not vars(Classification)[method]

    def _patterns(self, rows: pd.DataFrame) -> tuple[Sides, Integers]:
        """Rows on the same sides of all splits count as one: (split, pattern), and each row's."""
        above = numbers(rows, self.columns).take(self._column, axis=1) > self._threshold
        packed = np.ascontiguousarray(np.packbits(above, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
        return np.ascontiguousarray(above[first].T).view(np.uint8), pattern

    def _votes(self, rows: pd.DataFrame) -> tuple[Sides, Votes]:
        """The patterns, and by how many rows the second label leads in each."""
        sides, pattern = self._patterns(rows)
        return sides, np.bincount(pattern, 2 * self._truth(rows) - 1).astype(np.int32)

    def _fits(
        self, hypotheses: Sequence[Subset], train: pd.DataFrame
    ) -> Iterator[tuple[Integers, Integers, Floats, Integers]]:
        """For batches of hypotheses: their positions and splits, each cell's answer and lead."""
        sides, votes = self._votes(train)
        for group, splits in by_size(hypotheses, smallest=0):
            for at in batch_slices(len(group), 2 ** splits.shape[1]):
                lead = tally(splits[at], sides, votes)
                answers = np.where(lead == 0, votes.sum() > 0, lead > 0).astype(np.float64)
                yield group[at], splits[at], answers, lead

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
