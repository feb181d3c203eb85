"""Null hypotheses: unrelated series in the image of the data, and how often they do as well."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.fft import dct, idct
from scipy.special import gammainc

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.budget import Budget
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import Features, Formula, rates_among, variables_of
from eigensweep.discovery.rates.columns import differentiable, differentiated
from eigensweep.streams import stream

NULL_ROWS = 400
SHUFFLES = 20
BANDWIDTH = 1.25
"""A periodogram is smoothed over frequencies within this factor."""
TAIL = 0.1
"""The share of the draws to which the tail of their distribution is fitted."""


class NullOptions(Protocol):
    """Those of a search's options that decide its null draws."""

    @property
    def seed(self) -> int: ...
    @property
    def budget(self) -> Budget: ...
    @property
    def surrogates(self) -> Surrogates: ...


class Null(ABC):
    """Draws in which each variable, or each of the user's groups, goes its own way."""

    allowance = 1.0
    """The factor by which drawing alone may raise the ratio of a relation that it keeps."""

    def __init__(self, series: Series, options: NullOptions, rows: int = NULL_ROWS) -> None:
        self._whole, self._rates = series.take(plausible_rows(series)), rates_among(series.names)
        if self._rates:
            self.series = self._whole = differentiable(self._whole, 2 * rows)
        else:
            self.series = self._whole.thinned(rows, stream(options.seed, "null rows"))
        self._options, self._size = options, options.budget.draws
        self._groups = options.surrogates.positions(series.names)
        self._drawn: dict[int, Floats] = {}

    @abstractmethod
    def _draw(self, group: list[int], rng: np.random.Generator) -> Floats:
        """(variable, draw, row) for variables that move together."""

    def draws(self, names: Collection[str]) -> Floats:
        """(variable, draw, row) for the named variables, in the order of the series."""
        return np.array([self._of(name) for name in self.series.names if name in names])

    def _of(self, name: str) -> Floats:
        """A rate's draws are those of its column, differentiated as the data were."""
        if (at := self.series.names.index(name)) in self._drawn:
            return self._drawn[at]
        if column := self._rates.get(name):
            self._drawn[at] = differentiated(self.series, column, self._of(column))
        else:
            group = next(group for group in self._groups if at in group)
            rng = stream(self._options.seed, type(self).__name__, group[0])
            self._drawn.update(zip(group, self._draw(group, rng), strict=True))
        return self._drawn[at]

    def chance(
        self, terms: Sequence[Formula], theta: Floats, dilution: float = 1, broken: float = 0
    ) -> float:
        """That some combination of the terms has as low a ratio on a draw as θ's on the data.

        g gets no credit for a `dilution` with known laws. Draws may leave out the same share of
        `broken` rows as the data.
        """
        series = self.series.complete(variables_of(terms))
        values = np.concatenate([series.values[:, None], self.draws(series.names)], axis=1)
        values, shuffled = self._with_shuffles(series, values, is_fitted=len(terms) > 1)
        ratios = _ratios(series, Features(terms, series.names), values, shuffled, theta, broken)
        return tail_probability(ratios[0] * self.allowance * max(dilution, 1 + 1e-9), ratios[1:])

    @abstractmethod
    def _with_shuffles(
        self, series: Series, values: Floats, *, is_fitted: bool
    ) -> tuple[Floats, Floats]:
        """The data and the draws, and shuffles for each or for all."""

    def _shuffled(self, series: Series, values: Floats) -> Floats:
        shuffled, rng = np.empty_like(values), stream(self._options.seed, "null shuffles")
        for group in self._options.surrogates.positions(series.names):
            order = np.lexsort((rng.random(len(series)), series.trajectory))
            shuffled[group] = values[group][..., order]
        return shuffled


class Spectra(Null):
    """Amplitude-adjusted surrogates: a variable keeps its distribution and smoothed spectrum.

    The transform is a cosine transform on each trajectory, which does not join the two ends.
    """

    def _draw(self, group: list[int], rng: np.random.Generator) -> Floats:
        series, values = self.series, self.series.values[group]
        drawn = np.empty((len(group), self._size, len(series)))
        centred = series.centred(values[0])
        for length in np.unique(series.lengths):
            rows = series.starts[series.lengths == length, None] + np.arange(length)
            amplitudes = np.sqrt(_smoothed(dct(centred[rows], norm="ortho") ** 2))
            course = idct(amplitudes * rng.standard_normal((self._size, *rows.shape)), norm="ortho")
            ascending = np.take_along_axis(rows, np.argsort(values[0, rows]), axis=1)
            places = rows[:, :1] + np.argsort(course)
            # Resampled, or a series that only rises would often be drawn as it is.
            picks = np.sort(rng.integers(length, size=course.shape))
            picked = np.take_along_axis(ascending[None], picks, axis=-1)
            drawn[:, np.arange(self._size)[:, None, None], places] = values[:, picked]
        return drawn

    def _with_shuffles(
        self, series: Series, values: Floats, *, is_fitted: bool
    ) -> tuple[Floats, Floats]:
        return values, self._shuffled(series, values[:, :SHUFFLES])


class Paces(Null):
    """Each variable runs through a course of its own, at between half its pace and all of it.

    Lines stay lines, waves change their period, and steps their time. Where there are several
    trajectories, each variable takes its course from any of them.
    """

    allowance = 2.0  # a slower course covers less ground, under the same noise

    def _draw(self, group: list[int], rng: np.random.Generator) -> Floats:
        whole, clock = self._whole, self._clock
        runs, done = np.divmod(clock[np.isin(whole.row, self.series.row)], 2)
        shape, runs = (self._size, whole.starts.size), runs.astype(int)
        sources, paces = rng.integers(shape[1], size=shape), 2 ** -rng.random(shape)
        reached = 2 * sources[:, runs] + paces[:, runs] * done
        return np.array([_interpolated(whole, clock, whole.values[at], reached) for at in group])

    def _with_shuffles(
        self, series: Series, values: Floats, *, is_fitted: bool
    ) -> tuple[Floats, Floats]:
        if not is_fitted:  # that the sizes of the variables suit g is a coincidence too
            rng, means = stream(self._options.seed, "sizes"), series.per_row(series.means(values))
            sizes = 2 ** rng.uniform(-0.5, 0.5, (*values.shape[:2], 1))
            values[:, 1:] = (means + sizes * (values - means))[:, 1:]
        return values, self._shuffled(series, values)

    @cached_property
    def _clock(self) -> Floats:
        """A time that goes from 0 to 1 on the first trajectory, from 2 to 3 on the next, ..."""
        whole = self._whole
        time = whole.time if whole.differences(whole.time, 1).all() else np.arange(len(whole)) * 1.0
        first, last = time[whole.starts], time[whole.starts + whole.lengths - 1]
        done = (time - whole.per_row(first)) / whole.per_row(np.maximum(last - first, 1e-300))
        return done + 2 * whole.per_row(np.arange(first.size))


def tail_probability(observed: float, drawn: Floats) -> float:
    """The chance of a draw as low as the one observed.

    Within the lowest tenth of the draws, it follows a power law, fitted by Hill's estimator. That
    is too heavy for a small variance ratio with many degrees of freedom, which is a scaled χ².
    """
    lowest = np.maximum(np.sort(drawn), 1e-14)[: int(TAIL * drawn.size) + 1]
    counted = np.count_nonzero(drawn <= max(observed, 1e-14)) / (drawn.size + 1)
    if observed >= lowest[-1] or lowest[0] == lowest[-1]:
        return counted + 1 / (drawn.size + 1)
    exponent = 1 / np.mean(np.log(lowest[-1] / lowest[:-1]))
    shape = drawn.mean() ** 2 / drawn.var()
    by_gamma = gammainc(shape, shape * observed / drawn.mean()) if drawn.mean() < 0.5 else 1
    return float(max(counted, min(by_gamma, TAIL * (observed / lowest[-1]) ** exponent)))


def _interpolated(series: Series, clock: Floats, values: Floats, times: Floats) -> Floats:
    """By cubics where the values bend one way. Chords would blur a draw more than noise does."""
    if series.lengths.min() < 4:
        return np.interp(times, clock, values)
    steps = np.diff(clock)
    bends = np.pad(np.diff(np.diff(values) / steps) / (steps[1:] + steps[:-1]), 1)
    for ends, inward in ((series.starts, 1), (series.starts + series.lengths - 1, -1)):
        bends[ends] = 2 * bends[ends + inward] - bends[ends + 2 * inward]
    at = np.clip(np.searchsorted(clock, times, "right") - 1, 0, steps.size - 1)
    done = (times - clock[at]) / steps[at]
    bend = (bends[at] * (2 - done) + bends[at + 1] * (1 + done)) / 3
    bend *= bends[at] * bends[at + 1] > 0
    return values[at] + done * (np.diff(values)[at] - (1 - done) * steps[at] ** 2 * bend)


def _smoothed(power: Floats) -> Floats:
    """Means over neighbouring frequencies, along the last axis. The constant has none."""
    index = np.arange(1, power.shape[-1])
    low = np.ceil(index / BANDWIDTH).astype(int)
    high = np.minimum((index * BANDWIDTH).astype(int), index.size)
    sums = np.cumsum(power[..., ::-1], axis=-1)[..., ::-1]  # from the small end, to keep digits
    means = (sums[..., low] - sums[..., high] + power[..., high]) / (high - low + 1)
    return np.concatenate([0 * power[..., :1], np.maximum(means, 0)], axis=-1)


def _ratios(
    series: Series,
    features: Features,
    values: Floats,
    shuffled: Floats,
    theta: Floats,
    broken: float,
) -> Floats:
    """IRAS's ratio (3): θ's on the data, which come first, and the least on each draw.

    Broken rows are left out by a step of least trimmed squares.
    """

    def evaluated(rows: Floats) -> tuple[Floats, Floats]:
        terms = features(rows.reshape(len(rows), -1)).reshape(len(theta), *rows.shape[1:])
        defined = ~np.isnan(terms.sum(axis=0))
        return (terms if defined.all() else np.where(defined, terms, 0)), defined * 1.0

    (terms, kept), (mixed, defined) = evaluated(values), evaluated(shuffled)
    # Else the few trajectories on which g varies most would be all that counts.
    sizes = series.means(series.centred(theta @ mixed[:, 0], defined[0]) ** 2, defined[0])
    emphasis = series.per_row(1 / (sizes / (sizes.mean() or 1) + 1 / 3))

    def scatter(terms: Floats, kept: Floats) -> tuple[Floats, Floats]:
        centred = series.centred(terms, kept).swapaxes(0, 1)
        weights = emphasis * kept / np.maximum(kept.sum(axis=1, keepdims=True), 1)
        return (centred * weights[:, None]) @ centred.mT, centred

    usual = scatter(mixed, defined)[0]
    if len(usual) < len(kept):
        usual = usual.mean(axis=0, keepdims=True)
    ridge = np.diag(1e-13 * np.diag(usual.mean(axis=0)) + 1e-300)
    white = np.linalg.inv(np.linalg.cholesky(usual + ridge + 1e-13 * usual * np.eye(len(theta))))

    def least(covariance: Floats) -> Floats:
        thetas = white.mT @ np.linalg.eigh(white @ (covariance + ridge) @ white.mT)[1][..., :1]
        thetas[0, :, 0] = theta
        return thetas

    covariance, centred = scatter(terms, kept)
    if spared := round(broken * len(series)):
        squares = (least(covariance).mT @ centred)[:, 0] ** 2 * kept
        covariance, _ = scatter(terms, kept * (squares <= np.sort(squares)[:, [-1 - spared]]))
    thetas = least(covariance)
    on_data, on_shuffles = (thetas.mT @ (matrix + ridge) @ thetas for matrix in (covariance, usual))
    return (on_data / on_shuffles).ravel()
