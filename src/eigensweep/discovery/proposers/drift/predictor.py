"""Predictions of g from its own past, and the surrogates that they are compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.outliers import BREAKS_AT, clipped_variance, robust_deviation
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import places

CYCLE_WINDOWS = 3
MAX_GAIN = 1.5
SHIFTED_SHARE = 0.25
"""A surrogate's variables are shifted by up to this share of their trajectory."""
HORIZONS_PER_TRAJECTORY = 12
MAX_HORIZONS = 3
DISTINCT = 2.5
"""The factor by which two time scales must differ to be told apart."""


@dataclass(frozen=True)
class Predictor:
    """g now ≈ a constant for each trajectory + Σ gain × the mean of g over an earlier window.

    The windows are `horizon` rows long, and the last ends `horizon` rows ago. One window, whose
    gain is positive, follows a set point that relaxes or wanders. Several follow one that cycles.
    """

    horizon: int
    gains: tuple[float, ...] = (1.0,)

    @property
    def reach(self) -> int:
        return (len(self.gains) + 1) * self.horizon - 1

    def targets(self, series: Series, *, shifted: bool = False) -> Integers:
        """The rows that have enough of a past, and if `shifted`, enough of a future."""
        end = series.per_row(series.lengths) * (1 - SHIFTED_SHARE * shifted)
        return np.flatnonzero((places(series) >= self.reach) & (places(series) < end))

    def errors(self, series: Series, values: Floats, *, shifted: bool = False) -> Floats:
        """Along the last axis, for the `targets`."""
        now, *earlier = self._windows(series, values, shifted)
        return now - sum(gain * mean for gain, mean in zip(self.gains, earlier, strict=True))

    def explained(self, series: Series, values: Floats) -> float:
        """The share of g's variance within trajectories that its past predicts."""
        variance = clipped_variance(self._windows(series, values, False)[0])
        return 1 - clipped_variance(self.errors(series, values)) / variance if variance else 0.0

    def fitted(self, series: Series, values: Floats) -> Self:
        """With the gains that predict these values best."""
        centred = series.centred(values)
        limit = BREAKS_AT * robust_deviation(centred)
        now, *earlier = self._windows(series, np.clip(centred, -limit, limit), False)
        gains = np.linalg.lstsq(np.transpose(earlier), now, rcond=1e-3)[0]
        gains = gains.clip(0, MAX_GAIN) if gains.size == 1 else gains
        return replace(self, gains=tuple(gains.tolist()))

    def _windows(self, series: Series, values: Floats, shifted: bool) -> list[Floats]:
        """g now and its mean in each window, about their means on each trajectory."""
        rows = self.targets(series, shifted=shifted)
        sums = np.insert(np.cumsum(series.centred(values), axis=-1), 0, 0, axis=-1)
        ends = [rows + 1 - back * self.horizon for back in range(1, len(self.gains) + 1)]
        means = [(sums[..., end] - sums[..., end - self.horizon]) / self.horizon for end in ends]
        return list(map(series.take(rows).centred, [values[..., rows], *means]))


def memories(series: Series) -> Integers:
    """The rows over which each variable forgets its past, up to the longest usable horizon."""
    longest = max(int(np.median(series.lengths)) // HORIZONS_PER_TRAJECTORY, 1)
    lags = np.unique(np.geomspace(1, longest, 24).astype(int))
    changes = [np.mean(series.differences(series.values, 1, lag) ** 2, axis=1) for lag in lags]
    forgotten = np.array(changes) > 2 * (1 - 1 / np.e) * series.spread**2
    forgotten[-1] = True
    return lags[forgotten.argmax(axis=0)]


def horizons(series: Series) -> list[int]:
    """A few distinct memories, longest first. Over fewer rows, any smooth g is predictable."""
    kept: list[int] = []
    for memory in np.sort(memories(series)).tolist():
        if not kept or memory > DISTINCT * kept[-1]:
            kept.append(memory)
    return kept[:MAX_HORIZONS][::-1]


def first_guesses(series: Series, horizon: int) -> list[Predictor]:
    """A set point that stays where it was, and one that cycles as the most regular variable."""
    cycle = Predictor(horizon, (0.0,) * CYCLE_WINDOWS)
    fits = [(cycle.fitted(series, values), values) for values in series.values]
    return [Predictor(horizon), max(fits, key=lambda fit: fit[0].explained(series, fit[1]))[0]]


def shifts(
    series: Series, groups: Sequence[Sequence[int]], copies: int, rng: np.random.Generator
) -> Integers:
    """The source row (variable, copy, row) of surrogates whose groups are out of step in time.

    A shuffle would make every variable unpredictable. These are each as predictable as before.
    """
    sources = np.empty((len(series.names), copies, len(series)), dtype=np.int64)
    last = series.per_row(series.starts + series.lengths - 1)
    for group in groups:
        steps = rng.random((copies, series.starts.size)) * SHIFTED_SHARE * series.lengths
        sources[group] = np.minimum(
            np.arange(len(series)) + series.per_row(steps.astype(int)), last
        )
    return sources


def shifted(values: Floats, sources: Integers) -> Floats:
    """Surrogates as (variable, copy × row)."""
    return np.take_along_axis(values, sources.reshape(len(values), -1), axis=1)
