"""How a given g behaves on the data: its levels, its scatter, and the rows that break it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import BREAKS_AT, Mask, plausible_rows, robust_deviation
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient, variables_of
from eigensweep.discovery.known import Known

ROUNDING = 1e-14
FINE = 20
"""A variable that moves by fewer of its last digits than these fits many a formula."""


def gentle_weights(steepness: Floats, harmless: Floats | float = 0.0) -> Floats:
    """Weights that tame the rows where noise is magnified, as by log x next to zero.

    `steepness` holds squared gradients (function, row). A row keeps its weight if its gradient is
    usual or `harmless`, and has none if it is undefined.
    """
    weights = np.ones(steepness.shape[1])
    for squares, least in zip(steepness, np.broadcast_to(harmless, len(steepness)), strict=True):
        defined = ~np.isnan(squares)
        usual = max(3 * np.quantile(squares[defined], 0.75), least) if defined.any() else 0
        weights *= defined
        steep = squares > usual
        if usual:
            weights[steep] = np.minimum(weights[steep], usual / squares[steep])
    return weights


def residuals_of(g: Formula, series: Series, known: Sequence[Formula] = ()) -> Residuals:
    """On every row that holds g's variables and lies in its domain, for what is not `known`."""
    return residuals_on(g, series.complete(variables_of([g, *known])), known)


def residuals_on(g: Formula, series: Series, known: Sequence[Formula] = ()) -> Residuals:
    """Likewise on a series without gaps, whose other variables are kept."""
    values = Features([g], series.names)(series.values)[0]
    defined = ~np.isnan(values)
    if (resolved := defined & series.resolved([g])).any():
        defined = resolved
    series, values = series.take(defined), values[defined]
    spread = series.take(plausible_rows(series)).spread
    spread = np.where(spread > 0, spread, 1.0)
    slopes = np.nan_to_num(gradient(g, series.names, series.values, spread))
    if known:
        given = Known(known, series, spread)
        values, slopes = values - given.explained(slopes), given.across(slopes)
    return Residuals(series, values, slopes, spread)


@dataclass(frozen=True)
class Residuals:
    """The `values` of any g on a series without gaps, and its `slopes` per unit of `spread`."""

    series: Series
    values: Floats
    slopes: Floats
    spread: Floats

    @cached_property
    def weights(self) -> Floats:
        return self.series.weights * gentle_weights(np.sum(self.slopes**2, axis=0, keepdims=True))

    @cached_property
    def broken(self) -> Mask:
        """Rows far from their trajectory's median, and beyond what rounding explains."""
        departures = np.abs(self.values - self.series.per_row(self.series.medians(self.values)))
        weighted = departures * np.sqrt(self.weights)
        # Noise may differ between trajectories, so a long one is also judged by its own.
        own = self.series.medians(weighted) / 0.6745 * (self.series.lengths >= 20)
        deviation = np.maximum(robust_deviation(weighted), self.series.per_row(own))
        return (weighted > BREAKS_AT * deviation) & (departures > self._rounding(counts=False))

    @cached_property
    def sound(self) -> Series:
        return self.series.take(~self.broken)

    @cached_property
    def levels(self) -> Floats:
        """The level of g on each trajectory."""
        return self.series.means(self.values, self.weights * np.where(self.broken, 1e-200, 1))

    @cached_property
    def departures(self) -> Floats:
        return self.values - self.series.per_row(self.levels)

    @cached_property
    def distances(self) -> Floats:
        """From the sound rows to their level sets, roughly, in units of the variables' spreads."""
        weights = self.weights[~self.broken]
        steepness = np.mean(weights * np.sum(self.slopes[:, ~self.broken] ** 2, axis=0))
        return self.departures[~self.broken] * np.sqrt(weights / (steepness or 1))

    @property
    def distance(self) -> float:
        return float(np.sqrt(np.mean(self.distances**2)))

    @property
    def feet(self) -> Floats:
        """The sound rows, each moved onto its level set, so that it no longer holds g's noise."""
        slopes = self.slopes[:, ~self.broken]
        steepness = np.sum(slopes**2, axis=0)
        steps = (
            slopes
            * self.departures[~self.broken]
            / (steepness + 1e-3 * np.median(steepness) + 1e-300)
        )
        return self.sound.values - self.spread[:, None] * steps

    @property
    def is_exact(self) -> bool:
        """Whether g has one level for all trajectories, to the digits that were recorded."""
        sound, rounding = self.values[~self.broken], self._rounding(counts=True)[~self.broken]
        return bool((sound - rounding).max() <= (sound + rounding).min() and self.distance < 0.05)

    @property
    def is_finely_exact(self) -> bool:
        is_fine = np.ptp(self.series.values, axis=1) >= FINE * self._resolution
        return self.is_exact and bool(is_fine.all()) and not self.broken.any()

    @property
    def shares(self) -> Floats:
        """Of each variable in the squared gradient, and so in the noise of g."""
        squares = self.slopes**2 @ self.weights
        return squares / (squares.sum() or 1)

    @property
    def finest(self) -> float:
        """The least distance that the digits can show: that of the finest variable's rounding."""
        distances = np.sqrt(self.shares / 12) * self._resolution / self.spread
        return float(distances[self.shares > 0].min(initial=1))

    @property
    def scatter(self) -> float:
        """The standard deviation of g about its levels."""
        return float(np.sqrt(np.mean(self.departures[~self.broken] ** 2)))

    def _rounding(self, *, counts: bool) -> Floats:
        """The most that rounding moves g. Whole numbers are exact unless `counts` says not."""
        steps = self._resolution * (counts | (self._resolution < 1))
        error = steps[:, None] / 2 + ROUNDING * np.abs(self.series.values)
        sensitivity = np.abs(self.slopes) / self.spread[:, None]
        return 1.01 * np.sum(sensitivity * error, axis=0) + 1e-11 * np.abs(self.slopes).sum(axis=0)

    @cached_property
    def _resolution(self) -> Floats:
        probe = self.series.values[:, :: max(len(self.series) // 500, 1)]
        return np.array([_last_digit(values) for values in probe])


def _last_digit(values: Floats) -> float:
    """The place of the last decimal that was recorded, or the spacing of single precision."""
    size = np.abs(values).max()
    for decimals in range(int(13 - np.log10(size or 1))):
        if np.abs(values - np.round(values, decimals)).max() <= ROUNDING * size:
            return 10.0**-decimals
    return 1e-7 * size if size < 1e38 and (values.astype(np.float32) == values).all() else 0.0
