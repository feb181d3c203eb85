"""The score of a subset of terms: how far the data lie from the level sets of its best g.

With C the covariance of the terms within trajectories and N the mean product of their gradients,
θ′Cθ / θ′Nθ is that squared distance, in units of each variable's spread. It is IRAS's ratio (3)
for surrogates that lie next to the data, where the adversary would move them. For a linear g it
equals the ratio against shuffles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.formulas import Features, Formula, gradient
from eigensweep.discovery.series import Series

FLOOR = 1e-12
"""Scores below this are lost in rounding, and count as equal."""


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

    def solve(self, subsets: Integers) -> tuple[Floats, Floats]:
        """The least score and its θ for each row of `subsets`."""
        white = np.linalg.inv(np.linalg.cholesky(blocks(self.scatter, subsets)))
        gains, vectors = np.linalg.eigh(white @ blocks(self.slope, subsets) @ white.mT)
        theta = (white.mT @ vectors[..., -1:])[..., 0]
        return 1 / np.maximum(gains[:, -1], 1e-6), theta

    def unfolded(self, subsets: Integers, theta: Floats, score: Floats) -> Floats:
        """The score, corrected for a g that folds within the scatter of the data.

        (g − c)² scores half of what g does, as its level set has two sheets. Its fold is 1/2.
        """
        fold = score * form(self.bend, subsets, theta) / form(self.whole_slope, subsets, theta)
        return score * (1 + 4 * fold)


def blocks(matrix: Floats, subsets: Integers) -> Floats:
    return matrix[subsets[:, :, None], subsets[:, None, :]]


def form(matrix: Floats, subsets: Integers, theta: Floats) -> Floats:
    """θ′Mθ for each subset and its θ."""
    return np.maximum(np.einsum("si,sij,sj->s", theta, blocks(matrix, subsets), theta), 1e-300)


class Geometry:
    """The terms and their derivatives on the rows of a series, which give their `Moments`."""

    def __init__(self, series: Series, features: Features, rng: np.random.Generator) -> None:
        values, self._series = series.values, series
        slopes = features.slopes(values, series.spread)
        steepness = np.zeros((len(features.formulas), len(series)))
        for holders, slope in slopes:
            steepness[holders] += slope**2
        step = 1e-3 * series.spread[:, None] * rng.choice([-1.0, 1.0], values.shape)
        centre = features(values)
        bends = 1e6 * (features(values + step) - 2 * centre + features(values - step))
        singular = [not term.is_polynomial() for term in features.formulas]
        self._weights = gentle_weights(steepness[singular]) * ~np.isnan(bends.sum(axis=0))
        self._root = np.sqrt(self._weights / max(self._weights.sum(), 1e-300))

        scale = np.sqrt(np.nan_to_num(steepness) @ self._root**2)
        scale[scale == 0] = 1
        self._scale = scale[:, None]
        self._slopes = [(at, self._weighted(slope) / self._scale[at]) for at, slope in slopes]
        self._terms = self._departures(centre) / self._scale
        whole_slope = np.zeros((scale.size, scale.size))
        for holders, slope in self._slopes:
            whole_slope[np.ix_(holders, holders)] += slope @ slope.T
        bend, none = _gram(self._weighted(bends) / self._scale), np.empty(0)
        self._moments = Moments(none, whole_slope, whole_slope, bend, none, scale, series.freedom)

    def moments(self, known: Sequence[Formula] = ()) -> Moments:
        """The moments of what is new: any function of the `known` laws adds nothing to a g."""
        series, terms, slope = self._series, self._terms, self._moments.whole_slope
        for direction in self._directions(known):
            along = np.zeros_like(terms)
            for (holders, slopes), component in zip(self._slopes, direction, strict=True):
                if component.any():
                    along[holders] += slopes * component
            slope = slope - _gram(along)
        for law in known:
            residual = self._departures(Features([law], series.names)(series.values))[0]
            size = np.sum(
                self._weighted(gradient(law, series.names, series.values, series.spread)) ** 2
            )
            terms = terms - np.outer(
                terms @ residual, residual / (residual @ residual + FLOOR * size)
            )
        steps = series.differences(terms, 1)
        variances, directions = np.linalg.eigh(_gram(terms))
        return replace(
            self._moments,
            scatter=(directions * (np.maximum(variances, 0) + FLOOR)) @ directions.T,
            slope=slope,
            steps=_gram(steps) / 2 + FLOOR * np.eye(len(terms)),
        )

    def _directions(self, known: Sequence[Formula]) -> list[Floats]:
        series = self._series
        return orthonormal([gradient(g, series.names, series.values, series.spread) for g in known])

    def _weighted(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0, values) * self._root

    def _departures(self, values: Floats) -> Floats:
        defined = np.where(np.isnan(values), 0, values)
        return self._series.centred(defined, self._weights) * self._root


def gentle_weights(steepness: Floats) -> Floats:
    """Weights that tame the rows where noise is magnified, as by log x next to zero.

    `steepness` holds squared gradients (function, row). An undefined row gets no weight.
    """
    weights = np.ones(steepness.shape[1])
    for squares in steepness:
        defined = ~np.isnan(squares)
        usual = 3 * np.quantile(squares[defined], 0.75) if defined.any() else 0
        weights *= defined
        steep = squares > usual
        if usual:
            weights[steep] = np.minimum(weights[steep], usual / squares[steep])
    return weights


def orthonormal(gradients: Sequence[Floats]) -> list[Floats]:
    """Gram–Schmidt on each row, for gradients (variable, row). A dependent one becomes zero."""
    basis: list[Floats] = []
    for own in map(np.nan_to_num, gradients):
        rest = across(own, basis)
        length = np.linalg.norm(rest, axis=0)
        is_new = length > 1e-6 * np.linalg.norm(own, axis=0)
        basis.append(np.divide(rest, length, out=np.zeros_like(rest), where=is_new))
    return basis


def across(vectors: Floats, basis: Sequence[Floats]) -> Floats:
    for direction in basis:
        vectors = vectors - direction * np.sum(direction * vectors, axis=0)
    return vectors


def _gram(rows: Floats) -> Floats:
    return rows @ rows.T
