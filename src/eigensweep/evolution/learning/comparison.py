"""Train and test risk of evolved populations, beside those of risk minimisation."""

import math

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector, flags, labelled
from eigensweep.evolution.learning.population import evolved, minimise_risk
from eigensweep.evolution.learning.problem import LearningProblem, check_problem
from eigensweep.evolution.limits import ALPHA, BETA
from eigensweep.evolution.outcome import PathOutcome
from eigensweep.evolution.scans import ALPHA_NAME, BETA_NAME
from eigensweep.evolution.selection import effective_states
from eigensweep.intervals import Interval
from eigensweep.progress import track

COUNTS = Interval(0, math.inf, "[]", "give numbers of generations")
MINIMISERS = ("plain", "regularised")


def compare_learners(
    problem: LearningProblem,
    test: pd.DataFrame,
    alpha: ArrayLike,
    beta: ArrayLike,
    generations: ArrayLike = (1, 3, 10, 30, 100),
    *,
    seed: int = 0,
) -> xr.Dataset:
    """Measure populations over (α, β, generations), and the two kinds of `minimiser`.

    Parameters
    ----------
    problem : LearningProblem
        The hypotheses and the training rows.
    test : pandas.DataFrame
        Other rows, which steer nothing.
    alpha, beta : array_like
        Values of α and β.
    generations : array_like
        When to measure. The Perron vector is added, as infinitely many generations.
    seed : int
        It decides the folds of the cross-validation.

    Returns
    -------
    xarray.Dataset
        `train_risk`, `test_risk`, their `gap`, the risks of the members' vote, and the
        `effective_hypotheses`. Names that start with `minimiser_` hold the same for risk
        minimisation.

    Examples
    --------
    >>> import pandas as pd
    >>> from eigensweep.evolution import Regression, compare_learners
    >>> table = pd.DataFrame({"x": range(12), "z": [0, 1, 5] * 4}).eval("y = 2 * x")
    >>> result = compare_learners(Regression(table[:8], "y"), table[8:], [2, 8], beta=10)
    >>> dict(result.test_risk.sizes)
    {'alpha': 2, 'beta': 1, 'generations': 6}
    """
    check_problem(problem)
    alphas, betas = as_vector(alpha, "alpha", ALPHA), as_vector(beta, "beta", BETA)
    counts = sorted({*as_vector(np.append(generations, math.inf), "generations", COUNTS).tolist()})
    risks = problem.risk(), problem.risk(test)
    frequency = np.empty((alphas.size, betas.size, len(counts), len(problem.graph)))
    outcomes = np.empty(frequency.shape[:-1])
    for cell in track(list(np.ndindex(alphas.size, betas.size)), "populations"):
        temperatures = float(alphas[cell[0]]), float(betas[cell[1]])
        frequency[cell], outcomes[cell] = evolved(problem, risks[0], *temperatures, counts)
    minimisers = [minimise_risk(problem, penalty, seed=seed) for penalty in (0.0, None)]
    shares = np.array([each.frequency for each in minimisers])
    dims = "alpha beta generations"
    result = xr.Dataset(
        coords={
            "alpha": labelled("alpha", alphas, ALPHA_NAME),
            "beta": labelled("beta", betas, BETA_NAME),
            "generations": labelled("generations", counts, "generations; inf is the Perron vector"),
            "minimiser": labelled("minimiser", MINIMISERS, "kind of risk minimisation"),
        }
    )
    for prefix, over, populations in [("", dims, frequency), ("minimiser_", "minimiser", shares)]:
        for name, (values, long_name) in _measures(problem, test, risks, populations).items():
            result[prefix + name] = labelled(over, values, long_name)
    return result.assign(
        outcome=flags(dims, outcomes, "outcome of the population", PathOutcome),
        penalty=labelled("", minimisers[1].penalty, "cross-validated penalty on complexity"),
        critical_alpha=labelled("", problem.graph.critical_alpha(), "critical α"),
        hypotheses=labelled("", len(problem.graph), "number of hypotheses"),
    )


def _measures(
    problem: LearningProblem, test: pd.DataFrame, risks: tuple[Floats, Floats], frequency: Floats
) -> dict[str, tuple[Floats, str]]:
    train_risk, test_risk = ((frequency * risk).sum(axis=-1) for risk in risks)
    vote_train, vote_test = (_vote_risk(problem, frequency, rows) for rows in (problem.train, test))
    return {
        "train_risk": (train_risk, "mean risk of the members on the training rows"),
        "test_risk": (test_risk, "mean risk of the members on the test rows"),
        "gap": (test_risk - train_risk, "test risk less train risk"),
        "vote_train_risk": (vote_train, "risk of the weighted vote or mean on the training rows"),
        "vote_test_risk": (vote_test, "risk of the weighted vote or mean on the test rows"),
        "effective_hypotheses": (effective_states(frequency), "effective number of hypotheses"),
        "complexity": ((frequency * problem.graph.sizes).sum(axis=-1), "mean complexity"),
    }


def _vote_risk(problem: LearningProblem, frequency: Floats, rows: pd.DataFrame) -> Floats:
    """One (α, β) at a time, so that its rounding does not depend on the grid around it."""
    cells = np.nan_to_num(frequency).reshape(-1, *frequency.shape[-2:])
    risk = np.array([problem.loss(mean, rows) for mean in problem.mean_prediction(cells, rows)])
    return np.where(np.isnan(frequency[..., 0]), np.nan, risk.reshape(frequency.shape[:-1]))
