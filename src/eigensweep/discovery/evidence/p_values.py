"""p-values: how often unrelated series with the same autocorrelations do as well as the data.

A null draw flips the signs of each variable's cosine transform at random, on each trajectory.
That keeps the spectrum, and is exact for white noise and for random walks, whose cosine
coefficients are independent. The variable's own values are then put in the order of the result,
so every draw has the data's distributions, and the data's shuffles.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from itertools import islice

import numpy as np
import sympy
from scipy.fft import dct, idct

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.outliers import clipped_variance, plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import Features, Formula, variables_of
from eigensweep.iras.steps import whitener
from eigensweep.progress import track
from eigensweep.streams import stream

NULL_ROWS = 1000
SHUFFLED_ROWS = 8000
BATCH = 40
HOPELESS = 0.25
"""A p-value above this after one batch of draws is not refined."""
PACE = 0.3
"""The spread, as a logarithm, of the paces at which unrelated variables run a like course."""


class Hypothesis(Enum):
    """What a null draw keeps of each variable, besides its values."""

    SPECTRUM = "spectrum"
    TREND = "straight trend in time, and the spectrum about it"
    COURSE = "course, which each trajectory runs through at another pace"
    PERSISTENCE = "correlation from one row to the next"


class Null:
    """Unrelated series in the image of the data, and how tightly any g holds on them."""

    def __init__(
        self, series: Series, surrogates: Surrogates, draws: int, seed: int, rows: int = NULL_ROWS
    ) -> None:
        self.size, self._seed = draws, seed
        series = series.thinned(rows, stream(seed, "null rows"))
        self.series = series.take(plausible_rows(series))
        self._groups = surrogates.positions(series.names)
        self._shuffles = Surrogates("shuffle", surrogates.groups)

    @cached_property
    def shuffled(self) -> list[Floats]:
        copies = int(np.clip(SHUFFLED_ROWS // len(self.series), 4, 200))
        drawn = self._shuffles.draw(self.series, copies, stream(self._seed, "null shuffles"))
        return np.split(drawn, copies, axis=1)

    def has_idle_variable(self, g: Formula, ratio: float) -> bool:
        """Whether g holds as well with one of its variables shuffled, as b² does where b = ±1."""
        names = np.array(self.series.names)[:, None]
        return any(
            self.ratio(g, np.where(names == name, self.shuffled[0], self.series.values))
            < 1.6 * ratio
            for name in variables_of([g])
        )

    def draws(self, hypothesis: Hypothesis = Hypothesis.SPECTRUM) -> Iterator[Floats]:
        """Values (variable, row) for the rows of `self.series`."""
        values, rng = self.series.values, stream(self._seed, "null", hypothesis.name)
        for done in range(0, self.size, BATCH):
            batch = np.empty((min(BATCH, self.size - done), *values.shape))
            for group in self._groups:
                batch[:, group] = _drawn(self.series, values[group], len(batch), hypothesis, rng)
            yield from batch

    def ratio(
        self,
        g: Formula | Callable[[Floats], Floats],
        values: Floats | None = None,
        variance: Callable[[Floats], float] = clipped_variance,
    ) -> float:
        """IRAS's ratio (3) of g on the data, or on a draw, to g on the shuffles."""
        if isinstance(g, sympy.Expr):
            g = Features([g], self.series.names)
        on_data = self._residuals(g(self.series.values if values is None else values))
        on_shuffles = np.concatenate([self._residuals(g(copy)) for copy in self.shuffled[:8]])
        # Counts that are mostly zero obey any formula, shuffled or not.
        if not on_data.size or on_shuffles.size < 2 or np.mean(np.diff(on_shuffles) == 0) > 0.6:
            return 1.0
        baseline = variance(on_shuffles)
        return variance(on_data) / baseline if baseline else 1.0

    def _residuals(self, values: Floats) -> Floats:
        values = values.ravel()
        defined = ~np.isnan(values)
        return self.series.centred(np.where(defined, values, 0), defined * 1.0)[defined]

    def p_value(self, observed: float, drawn: Floats) -> float:
        """The share of all, the data included, that are at least as tight as the data."""
        return float(1 + np.sum(drawn <= observed)) / (1 + drawn.size)


class SearchNull:
    """The null of a search: in each draw, the least ratio that each tier of terms can reach.

    No subset of a tier does better than the whole, so this covers any way of choosing terms.
    Tiers are put on one scale by their own null distributions, and the best tier counts.
    """

    def __init__(self, null: Null, features: Features, tiers: Sequence[Integers]) -> None:
        self._null, self._features, self._tiers = null, features, tiers
        self._least: dict[Hypothesis, list[list[float]]] = {
            hypothesis: [] for hypothesis in Hypothesis
        }
        self._coming = {hypothesis: self._least_ratios(hypothesis) for hypothesis in Hypothesis}

    def p_value(self, ratio: float, subset: Sequence[int], hypothesis: Hypothesis) -> float:
        """For a g with this ratio, which is made of these terms."""
        early = self._p_value(ratio, subset, hypothesis, min(BATCH, self._null.size))
        return (
            early if early > HOPELESS else self._p_value(ratio, subset, hypothesis, self._null.size)
        )

    def _p_value(
        self, ratio: float, subset: Sequence[int], hypothesis: Hypothesis, draws: int
    ) -> float:
        done = self._least[hypothesis]
        if (missing := draws - len(done)) > 0:
            done.extend(track(islice(self._coming[hypothesis], missing), "null draws", missing))
        least = np.log(np.maximum(done[:draws], 1e-16))
        centre, spread = least.mean(axis=0), least.std(axis=0) + 1e-9
        observed = (np.log(max(ratio, 1e-30)) - centre) / spread
        holds_g = [set(subset) <= set(tier.tolist()) for tier in self._tiers]
        drawn = ((least - centre) / spread).min(axis=1)
        return self._null.p_value(observed[holds_g].min(initial=np.inf), drawn)

    @cached_property
    def _on_shuffles(self) -> Floats:
        covariance = self._null.series.covariance
        return np.mean([covariance(self._features(copy)) for copy in self._null.shuffled], axis=0)

    def _least_ratios(self, hypothesis: Hypothesis) -> Iterator[list[float]]:
        ridge = 1e-13 * np.diag(np.diag(self._on_shuffles))
        blocks = [np.ix_(tier, tier) for tier in self._tiers]
        whites = [whitener((self._on_shuffles + ridge)[block]) for block in blocks]
        for values in self._null.draws(hypothesis):
            covariance = self._null.series.covariance(self._features(values)) + ridge
            yield [
                np.linalg.eigvalsh(white.T @ covariance[block] @ white)[0]
                for block, white in zip(blocks, whites, strict=True)
            ]


def _drawn(
    series: Series, values: Floats, draws: int, hypothesis: Hypothesis, rng: np.random.Generator
) -> Floats:
    """(draw, variable, row) for the variables of one group, which move together."""
    if hypothesis is Hypothesis.COURSE:
        return _at_another_pace(series, values, draws, rng)
    drawn = np.empty((len(values), draws, len(series)))
    centred = series.centred(values)
    varying = centred - series.trend(values) if hypothesis is Hypothesis.TREND else centred[:1]
    for length in np.unique(series.lengths):
        rows = series.starts[series.lengths == length, None] + np.arange(length)
        shape = (draws, *rows.shape)
        if hypothesis is Hypothesis.PERSISTENCE:
            cosines = rng.standard_normal((1, *shape)) * _markov_spectrum(
                series, centred[0], length
            )
        else:
            cosines = dct(varying[:, None, rows], norm="ortho") * np.sign(rng.random(shape) - 0.5)
        course = idct(cosines, norm="ortho")
        if hypothesis is Hypothesis.TREND:
            # In the order of a strong trend, the data's values would be the data again.
            drawn[:, :, rows] = (values - varying)[:, None, rows] + course
        else:
            ascending = np.take_along_axis(rows, np.argsort(values[0, rows], kind="stable"), axis=1)
            order = np.argsort(course[0])
            if hypothesis is Hypothesis.SPECTRUM:
                order = _restored(order, values[0, ascending], np.abs(cosines[0]))
            places = rows[:, :1] + order
            drawn[:, np.arange(draws)[:, None, None], places] = values[:, None, ascending]
    return drawn.swapaxes(0, 1)


def _at_another_pace(
    series: Series, values: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """Each trajectory starts faster and ends slower, or the other way round."""
    rows, first = np.arange(len(series)), series.per_row(series.starts)
    steps = series.per_row(np.maximum(series.lengths - 1, 1))
    pace = series.per_row(rng.lognormal(0, PACE, (draws, series.starts.size)))
    done = (rows - first) / steps
    reached = first + steps * pace * done / (1 + (pace - 1) * done)
    return np.stack([np.interp(reached, rows, variable) for variable in values], axis=1)


def _restored(order: Integers, ascending: Floats, amplitudes: Floats) -> Integers:
    """Putting the values in a new order roughens the series. This restores its spectrum."""
    series = np.empty(order.shape)
    np.put_along_axis(series, order, ascending[None], axis=-1)
    return np.argsort(idct(np.copysign(amplitudes, dct(series)), norm="ortho"))


def _markov_spectrum(series: Series, centred: Floats, length: int) -> Floats:
    """Amplitudes of an AR(1) series. Short series hide their persistence, so it is raised."""
    roughness = np.sum(series.differences(centred, 1) ** 2) / (2 * centred @ centred or 1)
    persistence = min(1 - roughness + 4 / series.lengths.mean(), 1)
    frequencies = np.pi * np.arange(1, length) / length
    return np.append(0, (1 - 2 * persistence * np.cos(frequencies) + persistence**2) ** -0.5)
