"""How much of a g's scatter is a fault of its form, whatever the colour of the noise.

Noise may be smooth, but it does not repeat itself. A misfit does: wherever the system comes back
to the same state, or to the same age, g is off in the same way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, rfft

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import folds_of
from eigensweep.discovery.expressions.formulas import Features
from eigensweep.discovery.residuals import Residuals

WAVES, PRODUCTS = 60, 150
RIDGE = 1e-3
CONFIDENCE = 1.645


class Bounds(NamedTuple):
    least: float
    most: float


def predictability(residuals: Residuals, terms: Features, rng: np.random.Generator) -> Bounds:
    """Confidence bounds on the share of the scatter that other runs or stretches predict.

    The predictor is a ridge regression on random Fourier features of the state and of the time,
    and on products of g's terms and variables, which come next in a series expansion.
    """
    rows, distances = residuals.sound, residuals.distances
    feet = residuals.feet / residuals.spread[:, None]
    feet -= feet.mean(axis=1, keepdims=True)
    age = rows.time - rows.per_row(rows.time[rows.starts])
    age = age[None] / (age.std() or 1)
    own = feet[residuals.slopes.any(axis=1)]
    features = np.vstack(
        [
            _waves(own, WAVES, rng),
            _products(np.vstack([own, terms(residuals.feet)]), rng),
            _waves(feet, WAVES, rng),
            _waves(age, 8, rng),
        ]
    )
    predicted = _held_out(rows, rows.centred(features.astype(float)), distances, RIDGE)
    margin = CONFIDENCE / _independent_rows(rows, distances) ** 0.5
    # The lower bound must not count what is given away: the mean of a stretch, since departures
    # sum to zero, and a row's own noise, which shows in its state if the variables' noises differ.
    folds = folds_of(rows)
    within = predicted - (np.bincount(folds, predicted) / np.bincount(folds))[folds]
    return Bounds(
        max(_cosine(within[:-1], distances[1:]) - margin, 0) ** 2,
        min(max(_cosine(predicted, distances), 0) + margin, 1) ** 2,
    )


def periodicity(residuals: Residuals) -> float:
    """A lower confidence bound on the share of the scatter that one run repeats a period later.

    Its first half gives the period, and its second half the autocorrelation at that lag.
    """
    distances = residuals.distances
    half = len(distances) // 2
    correlations = _autocorrelations(distances[:half])
    if (memory := _memory(correlations)) >= half:
        return 0.0
    period = memory + int(correlations[memory:].argmax())
    margin = CONFIDENCE / (_independent_rows(residuals.sound, distances) / 2) ** 0.5
    return max(_cosine(distances[half:], distances[half - period : -period]) - margin, 0)


def excess(residuals: Residuals, laws: Sequence[Residuals]) -> float:
    """The share of the scatter beyond the most noise that these other laws leave room for."""
    shares = residuals.shares
    bounds = np.array(
        [np.maximum(law.shares, 1e-30) / (law.distance**2 + 1e-30) for law in laws]
        or [0 * shares + 1]
    )
    # Each variable may be as noisy as the strictest law allows, but not all of them at once.
    noise = min(shares @ (1 / bounds.max(axis=0)), *(shares / bounds).max(axis=1))
    return max(1 - float(noise) / (residuals.distance**2 or 1), 0)


def _independent_rows(rows: Series, values: Floats) -> float:
    """The effective sample size, from the autocorrelations up to their first zero."""
    correlations = _autocorrelations(values)[: int(rows.lengths.max())]
    return rows.freedom / max(2 * correlations[: _memory(correlations)].sum() - 1, 1) or 1


def _autocorrelations(values: Floats) -> Floats:
    products = irfft(np.abs(rfft(values, 2 * len(values))) ** 2)[: len(values)]
    return products / (products[0] or 1)


def _memory(correlations: Floats) -> int:
    """The first lag at which they are not positive."""
    return 1 + int(np.argmax(np.append(correlations[1:], 0) <= 0))


def _cosine(one: Floats, other: Floats) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1))


def _waves(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Their lengths range from the size of the data down to a tenth of it."""
    size = np.sqrt(np.mean(np.sum(points**2, axis=0))) or 1
    numbers = rng.standard_normal((count, len(points))) * np.geomspace(0.5, 4, count)[:, None]
    phases = numbers @ points / size + rng.uniform(0, 2 * np.pi, (count, 1))
    return np.cos(phases.astype(np.float32))


def _products(factors: Floats, rng: np.random.Generator) -> Floats:
    factors = np.nan_to_num(factors - np.nanmedian(factors, axis=1, keepdims=True))
    factors /= np.abs(factors).max(axis=1, keepdims=True) + 1e-300
    first, second = rng.permutation(np.transpose(np.triu_indices(len(factors))))[:PRODUCTS].T
    products = factors[first] * factors[second]
    return products / (products.std(axis=1, keepdims=True) + 1e-6)


def _held_out(rows: Series, features: Floats, values: Floats, ridge: float) -> Floats:
    folds, predicted = folds_of(rows), np.zeros_like(values)
    gram = features @ features.T + ridge * len(rows) * np.eye(len(features))
    pull = features @ values
    for fold in np.unique(folds):
        part = features[:, held := folds == fold]
        predicted[held] = np.linalg.solve(gram - part @ part.T, pull - part @ values[held]) @ part
    return predicted
