"""Populations of hypotheses: evolved by eq. (11), or set by minimising the risk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.evolution.learning.problem import LearningProblem, check_problem
from eigensweep.evolution.limits import FOLDS
from eigensweep.evolution.outcome import PathOutcome, PathSumError
from eigensweep.evolution.selection import effective_states
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.streams import stream

RELATIVE_PENALTIES = (*np.geomspace(1, 1e-5, 26).tolist(), 0.0)


@dataclass(frozen=True)
class Population:
    """A weighted set of hypotheses, as `learn` and `minimise_risk` give it.

    Attributes
    ----------
    problem : LearningProblem
        The problem that it was fitted to.
    frequency : numpy.ndarray
        The share of each of its hypotheses.
    penalty : float
        The factor on complexity in eq. (8), if any.

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import Regression, minimise_risk
    >>> table = pd.DataFrame({"x": range(12), "z": [0, 1, 5] * 4}).eval("y = 2 * x")
    >>> minimise_risk(Regression(table, "y")).predict(table[:3]).round(6) + 0
    array([0., 2., 4.])
    """

    problem: LearningProblem
    frequency: Floats
    penalty: float = 0.0

    def __repr__(self) -> str:
        name, share = next(iter(self.commonest(1).items()))
        return (
            f"<Population of {self.effective_hypotheses:.3g} hypotheses, {share:.1%} of it {name}>"
        )

    @property
    def effective_hypotheses(self) -> float:
        return float(effective_states(self.frequency))

    @property
    def complexity(self) -> float:
        return float(self.frequency @ self.problem.graph.sizes)

    def commonest(self, count: int = 5) -> pd.Series:
        """The frequencies of the commonest hypotheses, by their descriptions."""
        top = np.argsort(-self.frequency, kind="stable")[: NON_NEGATIVE.whole(count, "count")]
        names = [self.problem.describe(self.problem.graph.states[at]) for at in top]
        return pd.Series(self.frequency[top], names, name="frequency")

    def predict(self, rows: pd.DataFrame) -> Any:
        """The members' weighted vote or mean for each row."""
        return self.problem.decide(self.problem.mean_prediction(self.frequency, rows), rows)

    def risk(self, rows: pd.DataFrame) -> float:
        """The mean loss of that vote or mean."""
        mean = self.problem.mean_prediction(self.frequency[None], rows)
        return float(self.problem.loss(mean, rows)[0])


def learn(
    problem: LearningProblem, alpha: float, beta: float, generations: float = math.inf
) -> Population:
    """The population so many generations after the ancestor. By default, the Perron vector.

    Parameters
    ----------
    problem : LearningProblem
        The hypotheses and the training rows.
    alpha : float
        The inverse temperature α of mutation, above `problem.graph.critical_alpha()`.
    beta : float
        The strength β of selection.
    generations : int or inf
        How long the population evolves. Stopping early regularises.

    Returns
    -------
    Population

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import Regression, learn
    >>> table = pd.DataFrame({"x": range(12), "z": [0, 1, 5] * 4}).eval("y = 2 * x")
    >>> learn(Regression(table, "y"), alpha=8, beta=10, generations=10).commonest().index[0]
    'x'
    """
    check_problem(problem)
    if not (isinstance(generations, Real) and generations == math.inf):
        generations = NON_NEGATIVE.whole(generations, "generations")
    problem.graph.path_sums(alpha)  # names the critical α, if this one diverges
    (frequency,), (outcome,) = evolved(problem, problem.risk(), alpha, beta, [generations])
    if outcome != PathOutcome.CONVERGED:
        raise InputError(
            f"generations: the equilibrium is {outcome.name.lower().replace('_', ' ')}: "
            "give a finite number of generations, or lower alpha."
        )
    return Population(problem, frequency)


def evolved(
    problem: LearningProblem, risk: Floats, alpha: float, beta: float, generations: Sequence[float]
) -> tuple[Floats, list[PathOutcome]]:
    """Frequencies and outcomes after each of the rising generations. The last may be inf."""
    finite = [count for count in generations if count != math.inf]
    frequency = np.full((len(generations), risk.size), np.nan)
    outcomes = [PathOutcome.CONVERGED] * len(generations)
    try:
        if finite:
            history = problem.graph.evolve(alpha, beta, risk, finite, discrete=True)
            frequency[: len(finite)] = history.frequency
    except PathSumError as error:
        return frequency, [error.outcome] * len(generations)
    if len(finite) < len(generations):
        found = problem.graph.quasispecies(alpha, beta, risk)
        frequency[-1], outcomes[-1] = found.frequency, found.outcome
    return frequency, outcomes


def minimise_risk(
    problem: LearningProblem, penalty: float | None = 0.0, *, folds: int = 5, seed: int = 0
) -> Population:
    """Eqs. (8) and (9): equal shares of the hypotheses of least risk + `penalty`·complexity.

    Parameters
    ----------
    problem : LearningProblem
        The hypotheses and the training rows.
    penalty : float or None
        With None, cross-validation on the training rows chooses it.
    folds : int
        The number of folds for that.
    seed : int
        It decides the folds of the cross-validation.

    Returns
    -------
    Population

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import Regression, minimise_risk
    >>> table = pd.DataFrame({"x": range(12), "z": [0, 1, 5] * 4}).eval("y = 2 * x")
    >>> minimise_risk(Regression(table, "y"), penalty=0.01).commonest().index[0]
    'x'
    """
    check_problem(problem)
    risk = problem.risk()
    if penalty is None:
        penalty = _cross_validated(problem, risk, folds, seed)
    NON_NEGATIVE.check(penalty, "penalty")
    return Population(problem, _minimisers(risk + penalty * problem.graph.sizes), penalty)


def _minimisers(cost: Floats) -> Floats:
    best = cost <= cost.min() + 1e-12 * abs(cost.min())
    return best / best.sum()


def _cross_validated(problem: LearningProblem, risk: Floats, folds: int, seed: int) -> float:
    """The middle one of the penalties that do best on held-out training rows."""
    folds = FOLDS.whole(folds, "folds")
    train, units = problem.train, problem.units(problem.train)
    fold = stream(seed, "folds").permutation(units.max() + 1)[units] % folds
    penalties = np.ptp(risk[np.isfinite(risk)]) * np.array(RELATIVE_PENALTIES)
    losses = np.zeros(penalties.size)
    for held in np.unique(fold):
        rest, aside = train[fold != held], train[fold == held]
        fitted, tested = problem.risk(rest, rest), problem.risk(aside, rest)
        for at, penalty in enumerate(penalties):
            chosen = _minimisers(fitted + penalty * problem.graph.sizes) > 0
            losses[at] += len(aside) * tested[chosen].mean()
    best = penalties[_minimisers(losses) > 0]
    return float(best[best.size // 2])
