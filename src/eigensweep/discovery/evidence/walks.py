"""Spurious regression: variables that wander with a common push stay near each other by chance.

The other nulls make the variables unrelated, so they cannot tell that from a law. A law ties the
variables' steps together, or else its departures return to the level, as noise of any colour does.
"""

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.evidence.nulls import TAIL
from eigensweep.discovery.expressions.formulas import Features
from eigensweep.discovery.residuals import Residuals


def step_tightness(residuals: Residuals) -> float:
    """The size of g's steps on one trajectory, over that if the variables stepped independently."""
    sound = ~residuals.broken
    steps = np.diff(residuals.sound.values) / residuals.spread[:, None]
    pushes, weights = steps * residuals.slopes[:, sound][:, 1:], residuals.weights[sound][1:]
    own = np.diff(residuals.departures[sound]) ** 2 @ weights
    return float(np.sqrt(own / (np.sum(pushes**2 @ weights) or 1)))


def chance_of_a_walk(
    residuals: Residuals, terms: Features, draws: int, rng: np.random.Generator
) -> float:
    """That a walk in g's own steps with random signs, less its fit by g's terms, returns as often.

    This is Sargan and Bhargava's test of a unit root. Its statistic has an exponential tail.
    """
    rows, steps = residuals.sound, np.diff(residuals.distances, prepend=residuals.distances[0])
    basis = np.linalg.qr(rows.centred(np.nan_to_num(terms(rows.values))).T)[0]
    walks = rows.centred(np.cumsum(steps * rng.choice([-1, 1], (draws, steps.size)), axis=1))
    drawn = durbin_watson(walks - walks @ basis @ basis.T)
    observed, edge = durbin_watson(residuals.distances), np.quantile(drawn, 1 - TAIL)
    if observed <= edge or drawn.max() == edge:
        return float(np.mean(drawn >= observed))
    return float(TAIL * np.exp((edge - observed) / np.mean(drawn[drawn > edge] - edge)))


def durbin_watson(departures: Floats) -> Floats:
    """2 − 2ρ along the last axis, where ρ is the correlation from one row to the next."""
    return np.sum(np.diff(departures) ** 2, axis=-1) / (np.sum(departures**2, axis=-1) + 1e-300)
