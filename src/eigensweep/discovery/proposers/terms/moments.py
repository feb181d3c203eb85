"""The score of a subset of terms: how far the data lie from the level sets of its best g.

With C the covariance of the terms within trajectories and N the mean product of their gradients,
θ′Cθ / θ′Nθ is that squared distance, in units of each variable's spread. It is IRAS's ratio (3)
for surrogates that lie next to the data, where the adversary would move them. For a linear g it
equals the ratio against shuffles.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula
from eigensweep.discovery.known import Known
from eigensweep.discovery.residuals import gentle_weights

FLOOR = 1e-12
"""Scores below this are lost in rounding, and count as equal."""
STEEP = 15
"""The squared gradient, in units of a term's variance, beyond which it magnifies noise."""
FLAT = 0.03
"""The share of the mean squared gradient below which a row's distance cannot be told."""


@dataclass(frozen=True)
class Moments:
    """Quadratic forms in θ, for terms that are scaled to a mean squared gradient of 1."""

    scatter: Floats
    """C."""
    slope: Floats
    """N, across the gradients of the laws that are known."""
    whole_slope: Floats
    bend: Floats
    """Products of second derivatives."""
    steps: Floats
    """Half the covariance of the changes from row to row. It equals C for white noise."""
    scale: Floats
    freedom: int
    row_by_row: Callable[[Integers, Floats], float]
    """The score of one g, with each row's distance taken from its own gradient."""
    _solved: dict[tuple[int, ...], tuple[float, Floats]] = field(default_factory=dict, init=False)

    def solve(self, subsets: Integers) -> tuple[Floats, Floats]:
        """The least score and its θ for each row of `subsets`."""
        keys, solved = list(map(tuple, subsets.tolist())), self._solved
        if new := [key for key in keys if key not in solved]:
            solved.update(zip(new, zip(*self._solve(np.array(new)), strict=True), strict=True))
        return np.array([solved[k][0] for k in keys]), np.array([solved[k][1] for k in keys])

    def _solve(self, subsets: Integers) -> tuple[Floats, Floats]:
        white = np.linalg.inv(np.linalg.cholesky(blocks(self.scatter, subsets)))
        gains, vectors = np.linalg.eigh(white @ blocks(self.slope, subsets) @ white.mT)
        theta = (white.mT @ vectors[..., -1:])[..., 0]
        return 1 / np.maximum(gains[:, -1], 1e-6), theta

    def unfolded(self, subsets: Integers, theta: Floats, score: Floats) -> Floats:
        """The score, corrected for a g that folds within the scatter of the data.

        (g − c)² scores half of what g does, as its level set has two sheets. Its fold is 1/2.
        A rapid wave has level sets everywhere, and a fold of 1.
        """
        fold = score * form(self.bend, subsets, theta) / form(self.whole_slope, subsets, theta)
        return score * (1 + 4 * fold) + np.minimum(fold, 1) ** 4


def blocks(matrix: Floats, subsets: Integers) -> Floats:
    return matrix.take(subsets[:, :, None] * len(matrix) + subsets[:, None, :])


def form(matrix: Floats, subsets: Integers, theta: Floats) -> Floats:
    """θ′Mθ for each subset and its θ."""
    return np.maximum(np.vecdot(theta, np.matvec(blocks(matrix, subsets), theta)), 1e-300)


class Geometry:
    """The terms and their derivatives on the rows of a series, which give their `Moments`."""

    def __init__(self, series: Series, features: Features, rng: np.random.Generator) -> None:
        values, self._series = series.values, series
        slopes = features.slopes(values, series.units)
        steepness = np.zeros((len(features.formulas), len(series)))
        for holders, slope in slopes:
            steepness[holders] += slope**2
        step = 1e-3 * series.units[:, None] * rng.choice([-1.0, 1.0], values.shape)
        centre = features(values)
        bends = 1e6 * (features(values + step) - 2 * centre + features(values - step))
        singular = [not term.is_polynomial() for term in features.formulas]
        variances = np.diag(series.covariance(centre[singular]))
        self._weights = gentle_weights(steepness[singular], STEEP * variances)
        self._weights *= series.weights * ~np.isnan(bends.sum(axis=0))
        self._root = np.sqrt(self._weights / max(self._weights.sum(), 1e-300))

        scale = np.sqrt(np.nan_to_num(steepness) @ self._root**2)
        # A step such as abs(x)/x has no slope, and must not swamp the other terms.
        departures = self._departures(centre)
        scale = np.maximum(scale, 1e-2 * np.linalg.norm(departures, axis=1))
        scale[scale == 0] = 1
        self._scale = scale[:, None]
        self._slopes = [
            (np.array(at, int), self._weighted(slope) / self._scale[at]) for at, slope in slopes
        ]
        self._terms = departures / self._scale
        whole_slope = np.zeros((scale.size, scale.size))
        for at, slope in self._slopes:
            whole_slope[np.ix_(at, at)] += slope @ slope.T
        self._whole_slope, self._bend = whole_slope, _gram(self._weighted(bends) / self._scale)

    def moments(self, known: Sequence[Formula] = ()) -> Moments:
        """The moments of what is new: any function of the `known` laws adds nothing to a g."""
        series, terms, slope = self._series, self._terms, self._whole_slope
        given = Known(known, series, series.units)
        for direction, offset in zip(given.directions, given.offsets, strict=True):
            along = np.zeros_like(terms)
            for (holders, slopes), component in zip(self._slopes, direction, strict=True):
                if component.any():
                    along[holders] += slopes * component
            slope, terms = slope - _gram(along), terms - along * offset
        if known:
            terms = self._departures(terms / np.where(self._root > 0, self._root, 1))
        steps = series.differences(terms, 1)
        variances, directions = np.linalg.eigh(_gram(terms))
        return Moments(
            scatter=(directions * (np.maximum(variances, 0) + FLOOR)) @ directions.T,
            slope=slope,
            whole_slope=self._whole_slope,
            bend=self._bend,
            steps=_gram(steps) / 2 + FLOOR * np.eye(len(terms)),
            scale=self._scale[:, 0],
            freedom=series.freedom,
            row_by_row=partial(self._row_by_row, terms, given),
        )

    def _row_by_row(self, terms: Floats, given: Known, subset: Integers, theta: Floats) -> float:
        """A function of g can stress the rows with the least noise. Here it gains nothing."""
        whole = np.zeros(len(terms))
        whole[subset] = theta
        slopes = np.zeros_like(self._series.values)
        for total, (holders, slope) in zip(slopes, self._slopes, strict=True):
            own = whole[holders]
            if (used := own.nonzero()[0]).size:
                total += own[used] @ slope[used]
        steepness = np.sum(given.across(slopes) ** 2, axis=0)
        if not steepness.any():
            return np.inf
        weights = self._root**2 / (steepness + FLAT * self._root**2 * steepness.sum() + 1e-300)
        return float(weights @ (theta @ terms[subset]) ** 2 / (weights @ steepness or 1e-300))

    def _weighted(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0, values) * self._root

    def _departures(self, values: Floats) -> Floats:
        defined = np.where(np.isnan(values), 0, values)
        return self._series.centred(defined, self._weights) * self._root


def _gram(rows: Floats) -> Floats:
    return rows @ rows.T
