"""The coefficients of chosen terms by IRAS, with their errors and a score out of sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.formulas import Features, Formula, combine, gradient, variables_of
from eigensweep.discovery.moments import gentle_weights
from eigensweep.discovery.residuals import residuals_of
from eigensweep.discovery.series import Series
from eigensweep.discovery.surrogates import Surrogates
from eigensweep.iras.sampled import SampledIras
from eigensweep.iras.steps import paper_step, whitener

FITTED_ROWS = 200_000
SURROGATE_ROWS = 300_000
FOLDS = 10
MIN_OVERLAP = 200
"""The surrogates that must lie among the data for ζ to be more than noise."""


@dataclass(frozen=True)
class Fit:
    """θ with and without the adversary, scaled so that the term that varies most has 1.

    A tightness is the spread of g within trajectories on the data over that on the surrogates.
    """

    terms: tuple[Formula, ...]
    coefficients: Floats
    errors: Floats
    tightness: float
    plain_coefficients: Floats
    plain_tightness: float
    held_out: bool
    adversary: str
    """How the iteration ended. Unless it converged, the coefficients are the plain ones."""

    @property
    def formula(self) -> Formula:
        return combine(self.coefficients, self.terms)


def fit_terms(
    series: Series,
    terms: Sequence[Formula],
    start: Floats,
    surrogates: Surrogates,
    rng: np.random.Generator,
) -> Fit:
    """Fit on the rows that hold the terms' variables, without those that break the law."""
    series = series.complete(variables_of(terms)).thinned(FITTED_ROWS, rng)
    features = Features(terms, series.names)
    series = series.take(~np.isnan(features(series.values).sum(axis=0)))
    theta = start
    for _ in range(2):
        sound = residuals_of(combine(theta, terms), series).sound
        problem = _Problem(sound, features, theta)
        theta = problem.nearest()
    return problem.solve(theta, surrogates, rng)


class _Problem:
    """Weighted terms about each trajectory's mean, in a basis that keeps their digits."""

    def __init__(self, series: Series, features: Features, theta: Floats) -> None:
        self._series, self._features = series, features
        self._guess = combine(theta, features.formulas)
        self._spread = series.spread
        terms = features(series.values)
        weights = self._weights(series.values)
        self._means = series.per_row(series.means(terms, weights))
        self._root = np.sqrt(weights)
        slopes = []
        for holders, slope in features.slopes(series.values, series.spread):
            slopes.append(np.zeros_like(terms))
            slopes[-1][holders] = np.nan_to_num(slope) * self._root
        stacked = np.hstack(slopes)
        self._size = np.linalg.norm(stacked, axis=1)
        self._size[self._size == 0] = 1
        # In this basis the gradients are orthonormal, however alike the terms are.
        _, lengths, turn = np.linalg.svd(np.linalg.qr(stacked.T / self._size, mode="r"))
        self._basis = turn / np.maximum(lengths, 1e-12)[:, None] / self._size
        self._data = self._basis @ ((terms - self._means) * self._root)

    def nearest(self) -> Floats:
        """The θ whose level sets lie nearest to the data, which is what the search scores."""
        return self._basis.T @ np.linalg.svd(np.linalg.qr(self._data.T, mode="r"))[2][-1]

    def solve(self, nearest: Floats, surrogates: Surrogates, rng: np.random.Generator) -> Fit:
        series, data = self._series, self._data
        start = np.linalg.solve(self._basis.T, nearest)
        distance = float(np.linalg.norm(start @ data) / np.linalg.norm(start))
        drawn = self._surrogates(surrogates, _copies(len(series), distance), rng)
        centred = series.centred(drawn)
        folds = _folds(series, len(data))
        plain, *refits = _plain_fits(data, centred, folds)
        theta, adversary, overlap = _iterate(data, drawn.reshape(len(data), -1), start)
        theta = plain if theta is None else theta

        lead = int(
            np.argmax(np.abs(nearest) * self._size * (1 + 1e-6 * (nearest * nearest.sum() > 0)))
        )

        def scaled(vectors: Floats) -> Floats:
            return vectors / (vectors @ self._basis[:, lead])[..., None]

        theta, plain, start = scaled(np.array([theta, plain, start]))
        shifts = scaled(np.array(refits)) - plain
        variance = (len(shifts) - 1) * np.var(shifts @ self._basis, axis=0)
        # The surrogates add their own sampling error. Noise biases every fit, each differently.
        variance = variance * (1 + len(series) / overlap) + ((theta - start) @ self._basis) ** 2
        held_out = series.freedom >= 3 * len(data)

        def tightness(vector: Floats) -> float:
            vectors = vector + shifts[folds] * held_out
            on_surrogates = np.mean(np.tensordot(vector, centred, 1) ** 2)
            return float(
                np.sqrt(np.mean(np.vecdot(vectors, data.T) ** 2) / (on_surrogates or 1e-300))
            )

        coefficients = np.array([theta, plain]) @ self._basis
        coefficients[:, lead], variance[lead] = 1, 0
        return Fit(
            self._features.formulas,
            coefficients[0],
            np.sqrt(variance),
            tightness(theta),
            coefficients[1],
            tightness(plain),
            held_out,
            adversary,
        )

    def _weights(self, values: Floats) -> Floats:
        slopes = gradient(self._guess, self._series.names, values, self._spread)
        return gentle_weights(np.sum(slopes**2, axis=0, keepdims=True))

    def _surrogates(self, surrogates: Surrogates, copies: int, rng: np.random.Generator) -> Floats:
        """Features (term, copy, row) about the data's means. Undefined ones lie at the mean."""
        values = surrogates.draw(self._series, copies, rng)
        shape = (copies, len(self._series))
        terms = self._features(values).reshape(-1, *shape) - self._means[:, None]
        terms *= np.sqrt(self._weights(values)).reshape(shape)
        terms[np.isnan(terms)] = 0
        return np.tensordot(self._basis, terms, 1)


def _copies(rows: int, distance: float) -> int:
    """Enough for as many surrogates among the data as there are rows, if that can be had."""
    most = max(SURROGATE_ROWS // rows, 1)
    if 4 * distance * most * rows < MIN_OVERLAP:
        return min(most, max(2, 2000 // rows))
    return int(np.clip(max(rows, 2 * MIN_OVERLAP) / (2 * distance * rows), min(2, most), most))


def _folds(series: Series, terms: int) -> Integers:
    """Whole trajectories if there are enough, else stretches of time."""
    if series.starts.size >= FOLDS:
        return series.per_row(np.arange(series.starts.size) % FOLDS)
    return np.arange(len(series)) * min(FOLDS, len(series)) // len(series)


def _plain_fits(data: Floats, surrogates: Floats, folds: Integers) -> Floats:
    """The θ of least ratio (3) without the adversary: on all rows, then without each fold."""
    scatter, spread = [], []
    for fold in range(folds.max() + 1):
        rows, drawn = data[:, folds == fold], surrogates[:, :, folds == fold].reshape(len(data), -1)
        scatter.append(rows @ rows.T)
        spread.append(drawn @ drawn.T)

    def without_each(parts: list[Floats]) -> Floats:
        return np.sum(parts, axis=0) - np.array([np.zeros_like(parts[0]), *parts])

    floor = 1e-15 * np.eye(len(data))
    return paper_step(whitener(without_each(scatter) + floor), without_each(spread))


def _iterate(data: Floats, surrogates: Floats, start: Floats) -> tuple[Floats | None, str, float]:
    """Section II with the power step: θ, how it ended, and the surrogates among the data."""
    if len(data) == 1 or np.linalg.norm(start @ data) < 1e-7 * np.linalg.norm(start):
        return None, "not needed", np.inf
    iras = SampledIras(data.T, surrogates.T)
    weights = iras.weights(start)
    overlap = weights.sum() ** 2 / (weights @ weights or 1)
    if overlap < min(MIN_OVERLAP, data.shape[1]):
        return None, "no overlap", np.inf
    fit = iras.fit(start, step="power", max_iterations=40, tolerance=1e-4)
    if fit.status != "converged":
        return None, fit.status.replace("max_iterations", "not converged").replace("_", " "), np.inf
    return fit.theta, "converged", overlap
