"""The coefficients of chosen terms by IRAS, with their errors and a score out of sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import folds_of, places
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    combine,
    gradient,
    variables_of,
)
from eigensweep.discovery.forms.constants import LinearFit
from eigensweep.discovery.options import Options
from eigensweep.discovery.relation import Estimate
from eigensweep.discovery.residuals import residuals_on
from eigensweep.iras.sampled import SampledIras
from eigensweep.iras.steps import paper_step, whitener
from eigensweep.streams import stream

FITTED_ROWS = 200_000
SURROGATE_ROWS = 20_000
REACH = 2
"""How much further than the data from the level sets the adversary's surrogates lie."""


def linear_fit(series: Series, options: Options) -> LinearFit:
    def fit(terms: Sequence[Formula], start: Floats) -> Estimate:
        return fit_terms(series, terms, start, options.surrogates, stream(options.seed, "fit"))

    return fit


def fit_terms(
    series: Series,
    terms: Sequence[Formula],
    start: Floats,
    surrogates: Surrogates,
    rng: np.random.Generator,
) -> Estimate:
    """Estimate on the rows that hold the terms' variables, without those that break the law."""
    series = series.complete(variables_of(terms)).thinned(FITTED_ROWS, rng)
    features = Features(terms, series.names)
    series = series.take(~np.isnan(features(series.values).sum(axis=0)))
    theta = start
    for rows in (series.stretches(SURROGATE_ROWS), series):  # the first pass is only a start
        sound = residuals_on(combine(theta, terms), rows).sound
        problem = _Problem(sound, features, theta, sound.units)
        theta = problem.nearest()
    return problem.solve(theta, surrogates, rng)


class _Problem:
    """Weighted terms about each trajectory's mean, in a basis that keeps their digits."""

    def __init__(self, series: Series, features: Features, theta: Floats, units: Floats) -> None:
        self._series, self._features, self._units = series, features, units
        self._guess = combine(theta, features.formulas)
        self._terms = terms = features(series.values)
        self._flat = 0.1 * np.nanmedian(self._steepness(series.values)) or 1.0
        weights = self._weights(series.values)
        self._means = series.per_row(series.means(terms, weights))
        self._root = np.sqrt(weights)
        slopes = []
        for holders, slope in features.slopes(series.values, units):
            slopes.append(np.zeros_like(terms))
            slopes[-1][holders] = np.nan_to_num(slope) * self._root
        stacked = np.hstack(slopes)
        self._slopes = np.array([slope @ slope.T for slope in slopes])
        self._size = np.linalg.norm(stacked, axis=1)
        self._size[self._size == 0] = 1
        # In this basis the gradients are orthonormal, however alike the terms are.
        _, lengths, turn = np.linalg.svd(np.linalg.qr(stacked.T / self._size, mode="r"))
        self._basis = turn / np.maximum(lengths, 1e-12)[:, None] / self._size
        self._data = self._basis @ ((terms - self._means) * self._root)

    def nearest(self) -> Floats:
        """The θ whose level sets lie nearest to the data, which is what the search scores."""
        return self._basis.T @ np.linalg.svd(np.linalg.qr(self._data.T, mode="r"))[2][-1]

    def solve(self, nearest: Floats, surrogates: Surrogates, rng: np.random.Generator) -> Estimate:
        series, data = self._series, self._data
        start = np.linalg.solve(self._basis.T, nearest)
        distance = float(np.linalg.norm(start @ data) / np.linalg.norm(start))
        values = surrogates.draw(series, int(np.clip(SURROGATE_ROWS // len(series), 2, 200)), rng)
        drawn = self._as_data(values)
        centred, folds = series.centred(drawn), folds_of(series)
        plain, *refits = plain_fits(data, centred, folds)
        if REACH * distance < 0.7:
            drawn = self._as_data(_nearby_surrogates(series, values, REACH * distance, rng))
        theta, adversary = iterate(data, drawn.reshape(len(data), -1), start)

        unbiased, doubts = self._without_bias(start, rng), self._by_noisy_variable(start)
        fits = np.array([theta, plain, unbiased, *refits])
        terms, lead = self._features.formulas, self._lead(nearest)
        return jackknife(terms, fits, self._basis, lead, series, data, centred, adversary, doubts)

    def _without_bias(self, start: Floats, rng: np.random.Generator) -> Floats:
        """By simulation and extrapolation (SIMEX): as much noise again moves θ as far again."""
        rows, start = self._series.thinned(SURROGATE_ROWS, rng), start / np.linalg.norm(start)
        pairs = int(np.clip(SURROGATE_ROWS // (2 * len(rows)), 1, 100))
        copies = rows.take(np.tile(np.arange(len(rows)), 2 * pairs))
        runs = np.cumsum(np.resize(places(rows) == 0, len(copies)))
        noise = rng.standard_normal((len(rows.names), pairs * len(rows)))
        noise = np.hstack([noise, -noise]) * np.linalg.norm(start @ self._data)
        values = copies.values + noise * self._units[:, None] / np.sqrt(copies.weights)
        values = np.where(np.isnan(self._features(values).sum(axis=0)), copies.values, values)

        def fit(series: Series) -> Floats:
            theta = _Problem(series, self._features, self._basis.T @ start, self._units).nearest()
            theta = np.linalg.solve(self._basis.T, theta)
            return theta / (theta @ start)

        return start + fit(rows) - fit(replace(copies, values=values, trajectory=runs))

    def _by_noisy_variable(self, start: Floats) -> Floats:
        """How θ would shift if one variable held all the noise, times the chance of that.

        The fit assumes the `units`. That is safe as far as white noise accounts for the scatter.
        """
        series, start = self._series, start / np.linalg.norm(start)
        pulls = self._basis @ self._slopes @ self._basis.T @ start
        shares = np.maximum(pulls @ start, 1e-300)
        variances, directions = np.linalg.eigh(self._data @ self._data.T)
        least = max(float(variances[0]), 0.0)
        white = np.nan_to_num(series.noise(series.values) / series.units) ** 2
        doubt = 0 if series.errors else min(abs(1 - float(shares @ white) / (least or 1)), 1)
        inverse = directions[:, 1:] / (variances[1:] - least + 1e-300) @ directions[:, 1:].T
        return doubt * least * pulls @ inverse / np.sqrt(shares)[:, None]

    def _lead(self, theta: Floats) -> int:
        """The term that varies most. Rounding does not settle a tie."""
        variation = np.abs(theta) * np.std(self._series.centred(self._terms), axis=1)
        return int(np.argmax(variation > (1 - 1e-6) * variation.max()))

    def _weights(self, values: Floats) -> Floats:
        """They turn departures of g into distances, so that noise is the same on every row."""
        known = np.resize(self._series.weights, values.shape[1])
        return known * np.nan_to_num(self._flat / (self._steepness(values) + self._flat))

    def _steepness(self, values: Floats) -> Floats:
        slopes = gradient(self._guess, self._series.names, values, self._units)
        return np.sum(slopes**2, axis=0)

    def _as_data(self, values: Floats) -> Floats:
        """Surrogates as (term, copy, row), about the data's means. Undefined ones count for 0."""
        shape = (-1, len(self._series))
        terms = self._features(values).reshape(len(self._means), *shape) - self._means[:, None]
        terms *= np.sqrt(self._weights(values)).reshape(shape)
        terms[np.isnan(terms)] = 0
        return np.tensordot(self._basis, terms, 1)


def _nearby_surrogates(
    series: Series, surrogates: Floats, share: float, rng: np.random.Generator
) -> Floats:
    """The data, moved each way by a share of the difference between two surrogates.

    ζ gives weight only to surrogates next to a level set. Few others lie there, and those that
    do are spread along it unlike the data, which biases θ.
    """
    steps = (surrogates - np.roll(surrogates, len(series), axis=1)) * share / np.sqrt(2)
    stretch = series.units / np.where(series.spread > 0, series.spread, 1)
    steps = steps[:, rng.permutation(steps.shape[1])] * stretch[:, None]
    rows = np.tile(series.values, steps.shape[1] // len(series))
    return np.hstack([rows + steps, rows - steps])


def jackknife(
    terms: Sequence[Formula],
    fits: Floats,
    basis: Floats,
    lead: int,
    rows: Series,
    data: Floats,
    surrogates: Floats,
    adversary: str,
    doubts: Floats | None = None,
) -> Estimate:
    """From `fits` in a `basis`: θ, the plain θ, θ without bias, and the plain θ without each fold.

    An error holds the bias too, and any `doubts`: rows of further shifts, for a θ of length 1.
    """
    unit = fits[2] / np.linalg.norm(fits[2])
    moved = unit + (np.zeros((0, unit.size)) if doubts is None else doubts)
    moved = moved @ basis / (moved @ basis[:, lead])[:, None]
    fits = fits / (fits @ basis[:, lead])[:, None]
    (theta, plain, unbiased), shifts = fits[:3], fits[3:] - fits[1]
    variance = (len(shifts) - 1) * np.var(shifts @ basis, axis=0) + (
        (theta - unbiased) @ basis
    ) ** 2
    variance += np.sum((moved - unbiased @ basis) ** 2, axis=0)
    held_out = rows.freedom >= 3 * len(data)

    def tightness(vector: Floats) -> float:
        on_data = np.mean(np.vecdot(vector + shifts[folds_of(rows)] * held_out, data.T) ** 2)
        on_surrogates = np.mean(np.tensordot(vector, surrogates, 1) ** 2)
        return float(np.sqrt(on_data / on_surrogates)) if on_surrogates else 1.0

    coefficients = np.array([theta, plain]) @ basis
    coefficients[:, lead], variance[lead] = 1, 0
    return Estimate(
        terms=tuple(terms),
        coefficients=coefficients[0],
        errors=np.sqrt(variance),
        tightness=tightness(theta),
        plain_coefficients=coefficients[1],
        plain_tightness=tightness(plain),
        held_out=held_out,
        adversary=adversary,
    )


def plain_fits(data: Floats, surrogates: Floats, folds: Integers) -> Floats:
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


def iterate(data: Floats, surrogates: Floats, start: Floats) -> tuple[Floats, str]:
    """Section II with the power step: θ, and how it ended. Unless it converged, θ is the start."""
    if len(data) == 1 or np.linalg.norm(start @ data) < 1e-7 * np.linalg.norm(start):
        return start, "not needed"
    fit = SampledIras(data.T, surrogates.T).fit(
        start, step="power", max_iterations=60, tolerance=1e-4
    )
    return (fit.theta, "converged") if fit.status == "converged" else (start, "not converged")
