"""Choosing the terms of a conserved quantity, with the score of `discover` as the risk."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.expressions.formulas import Features, variables_of
from eigensweep.discovery.proposers.terms.moments import Moments, form
from eigensweep.discovery.request import Formulas, Request
from eigensweep.discovery.scoring import subset_score
from eigensweep.errors import InputError
from eigensweep.evolution.learning.problem import LearningProblem
from eigensweep.evolution.learning.rows import numbers
from eigensweep.evolution.learning.subsets import Subset, Subsets, by_size, subset_graph
from eigensweep.names import Names, find_column


class ConservedQuantity(LearningProblem):
    """A hypothesis is a set of terms, which stands for the best conserved g that they make up.

    Its loss is the mean squared distance from the rows to g's level sets, as in `subset_score`.
    A population averages its members' coefficients, and predicts the values of that mean g.

    Parameters
    ----------
    data : DataFrame, array or path
        The measurements, as for `discover`.
    terms : sequence of str
        The candidate terms.
    trajectory : str or sequence of str, optional
        The columns that label the runs.
    subsets : Subsets, optional
        The size of the hypotheses, and the weights of the operations on them.

    Examples
    --------
    >>> from eigensweep.evolution import ConservedQuantity, Subsets, minimise_risk
    >>> from eigensweep.systems import sample_system
    >>> orbits, terms = sample_system("lotka_volterra"), ["x", "y", "log(x)", "log(y)", "x*y"]
    >>> problem = ConservedQuantity(orbits, terms, trajectory="trajectory", subsets=Subsets(most=4))
    >>> minimise_risk(problem).commonest().index[0]
    'x, y, log(x), log(y)'
    """

    predicts_each_row = False

    def __init__(
        self,
        data: Any,
        terms: Formulas,
        *,
        trajectory: Names = None,
        subsets: Subsets | None = None,
    ) -> None:
        request = Request(data, None)
        self.terms = request.formulas(terms, "terms")
        self.columns = sorted(variables_of(self.terms))
        if len(self.columns) < 2:
            raise InputError("terms: a law relates two or more columns: give terms that hold them.")
        self.trajectory = list(request.select(trajectory, self.columns, self.terms).trajectory)
        train = request.frame[list(dict.fromkeys(self.trajectory + self.columns))].dropna()
        self._known: dict[bytes, Moments] = {}
        super().__init__(subset_graph(subsets, len(self.terms)), train)

    def predict(
        self, hypotheses: Sequence[Subset], train: pd.DataFrame, rows: pd.DataFrame
    ) -> Floats:
        """Coefficients, with each g equally steep, and rising where the g of all terms rises."""
        moments = self._moments(train)
        theta = np.zeros((len(hypotheses), len(self.terms)))
        for group, used in by_size(hypotheses):
            theta[group[:, None], used] = moments.solve(used)[1]
        (fullest,) = moments.solve(np.arange(len(self.terms))[None])[1]
        fullest *= np.sign(fullest[np.abs(fullest).argmax()])
        slopes = theta @ moments.slope
        size = np.sqrt(np.maximum((slopes * theta).sum(axis=1), 1e-300))
        return theta / np.copysign(size, slopes @ fullest)[:, None] / moments.scale

    def loss(self, predictions: Floats, rows: pd.DataFrame) -> Floats:
        moments = self._moments(rows)
        theta = predictions * moments.scale
        every = np.arange(len(self.terms))[None]
        score = form(moments.scatter, every, theta) / form(moments.slope, every, theta)
        return np.where(theta.any(axis=1), moments.unfolded(every, theta, score), 1.0)

    def decide(self, mean_prediction: Floats, rows: pd.DataFrame) -> Floats:
        return mean_prediction @ Features(self.terms, self.columns)(numbers(rows, self.columns).T)

    def describe(self, hypothesis: Subset) -> str:
        return ", ".join(str(self.terms[at]) for at in hypothesis) or "no term"

    def units(self, rows: pd.DataFrame) -> Integers:
        """Whole trajectories, if there are several."""
        if self.trajectory and (runs := rows.groupby(self.trajectory, sort=False).ngroup()).any():
            return runs.to_numpy()
        return super().units(rows)

    def _moments(self, rows: pd.DataFrame) -> Moments:
        names = {find_column(rows, name, "rows"): name for name in self.trajectory + self.columns}
        table = rows[list(names)].rename(columns=names)
        key = hashlib.sha256(pd.util.hash_pandas_object(table, index=False).to_numpy()).digest()
        if key not in self._known:
            self._known[key] = subset_score(table, self.terms, trajectory=self.trajectory).moments
        return self._known[key]
