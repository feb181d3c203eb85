"""Regression with the squared loss, by choosing terms."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.evolution.learning.problem import LearningProblem
from eigensweep.evolution.learning.rows import numbers, usable
from eigensweep.evolution.learning.subsets import Subset, Subsets, by_size, subset_graph
from eigensweep.evolution.limits import CANDIDATES, DEGREE

RIDGE = 1e-12  # only to settle terms that the training rows cannot tell apart


class Regression(LearningProblem):
    """A hypothesis is a set of terms, fitted with a constant by least squares.

    Terms are products of up to `degree` centred inputs. The loss is the squared error over the
    variance of the training targets, so the ancestor's risk is 1 in any units.

    Parameters
    ----------
    table : pandas.DataFrame
        The training rows. Those with gaps are left out.
    target : hashable
        The column to predict.
    columns : sequence, optional
        The inputs. By default all columns of numbers that vary and are more than half full.
    degree : int
        The most factors in a term.
    subsets : Subsets, optional
        The size of the hypotheses, and the weights of the operations on them.

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import Regression
    >>> table = pd.DataFrame({"x": range(12), "z": [0, 1, 5] * 4}).eval("y = 2 * x")
    >>> Regression(table, "y").risk().round(2)  # no term, x, z, both
    array([1.  , 0.  , 0.95, 0.  ])
    """

    predicts_each_row = False

    def __init__(
        self,
        table: pd.DataFrame,
        target: Hashable,
        *,
        columns: Sequence[Hashable] | None = None,
        degree: int = 1,
        subsets: Subsets | None = None,
    ) -> None:
        degree = DEGREE.whole(degree, "degree")
        train, self.target, self.columns = usable(table, target, columns)
        count = len(self.columns)
        CANDIDATES.check(math.comb(count + degree, degree) - 1, "the number of terms")
        self._terms = [
            list(factors)
            for order in range(1, degree + 1)
            for factors in combinations_with_replacement(range(count), order)
        ]
        inputs = numbers(train, self.columns)
        self._centre, self._spread = inputs.mean(axis=0), _spread(inputs)
        self._variance = _spread(self._truth(train)) ** 2
        super().__init__(subset_graph(subsets, len(self._terms)), train)

    def predict(
        self, hypotheses: Sequence[Subset], train: pd.DataFrame, rows: pd.DataFrame
    ) -> Floats:
        """The constant, and the coefficients."""
        terms, truth = self._design(train), self._truth(train)
        centre, spread = terms.mean(axis=0), _spread(terms)
        terms = (terms - centre) / spread
        gram = terms.T @ terms / len(train) + RIDGE * np.eye(len(self._terms))
        overlap = terms.T @ (truth - truth.mean()) / len(train)
        coefficients = np.zeros((len(hypotheses), len(self._terms)))
        for group, used in by_size(hypotheses):
            fits = np.linalg.solve(gram[used[:, :, None], used[:, None, :]], overlap[used, None])
            coefficients[group[:, None], used] = fits[..., 0]
        coefficients /= spread
        return np.column_stack([truth.mean() - coefficients @ centre, coefficients])

    def loss(self, predictions: Floats, rows: pd.DataFrame) -> Floats:
        # The triangular factor gives the same squared errors as the rows do, from far fewer.
        table = np.column_stack([np.ones(len(rows)), self._design(rows), self._truth(rows)])
        reduced = np.asarray(np.linalg.qr(table, mode="r"))
        errors = predictions @ reduced[:, :-1].T - reduced[:, -1]
        return np.sum(errors**2, axis=-1) / (len(rows) * self._variance)

    def decide(self, mean_prediction: Floats, rows: pd.DataFrame) -> Floats:
        return mean_prediction[0] + self._design(rows) @ mean_prediction[1:]

    def describe(self, hypothesis: Subset) -> str:
        terms = (
            "·".join(
                f"{self.columns[factor]}" + f"^{power}" * (power > 1)
                for factor, power in Counter(self._terms[at]).items()
            )
            for at in hypothesis
        )
        return ", ".join(terms) or "a constant"

    def _design(self, rows: pd.DataFrame) -> Floats:
        inputs = (numbers(rows, self.columns) - self._centre) / self._spread
        return np.column_stack([inputs[:, factors].prod(axis=1) for factors in self._terms])

    def _truth(self, rows: pd.DataFrame) -> Floats:
        return numbers(rows, [self.target])[:, 0]


def _spread(values: Floats) -> Floats:
    """The standard deviation of each column, or 1 where that is only rounding."""
    spread = values.std(axis=0)
    return np.where(spread > 1e-14 * np.abs(values).max(axis=0), spread, 1.0)
