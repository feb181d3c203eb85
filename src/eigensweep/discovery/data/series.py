"""Measurements in the form that the search works on: numbers, in order along each trajectory."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.expressions.formulas import Formula, under_logarithms

QUANTILE_ROWS = 50_000
"""So many rows settle a quantile."""


@dataclass(frozen=True)
class Series:
    """`values` (variable, row) with NaN for gaps, and each row's trajectory and time.

    Rows are sorted by trajectory, then by time. `row` is each one's position in the user's table.
    """

    names: tuple[str, ...]
    values: Floats
    trajectory: Integers
    time: Floats
    row: Integers
    errors: Mapping[str, Floats] = field(default_factory=dict)
    """The standard error of each value, for the variables whose errors are known."""

    def __len__(self) -> int:
        return self.row.size

    @cached_property
    def starts(self) -> Integers:
        """The first row of each trajectory."""
        return np.flatnonzero(np.diff(self.trajectory, prepend=-1))

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.starts, append=len(self))

    @property
    def freedom(self) -> int:
        """The rows that are left once each trajectory has its own constant."""
        return len(self) - self.starts.size

    @cached_property
    def spread(self) -> Floats:
        """Each variable's standard deviation within trajectories."""
        return np.sqrt(np.mean(self.centred(self.values) ** 2, axis=1))

    @cached_property
    def weights(self) -> Floats:
        """Each row's inverse variance by the known errors, with a mean of 1."""
        known = [self.errors[name] ** 2 for name in self.names if name in self.errors]
        if not known:
            return np.ones(len(self))
        weights = 1 / np.mean([variance / np.median(variance) for variance in known], axis=0)
        return weights / weights.mean()

    @cached_property
    def units(self) -> Floats:
        """What distances are measured in: the spreads, stretched where a variable is noisier.

        Unless the errors are known, noise can be told from motion only where it is white and the
        motion is smooth.
        """
        noise, further = (np.atleast_1d(self.noise(self.values, lag)) for lag in (1, 2))
        with np.errstate(all="ignore"):
            share = noise / self.spread
        is_clear = (share > 0) & (share < 0.5) & (further < 1.3 * noise) & (len(self) >= 100)
        for at, name in enumerate(self.names):
            if name in self.errors and self.spread[at]:
                error = np.sqrt(np.mean(self.weights * self.errors[name] ** 2))
                share[at], is_clear[at] = error / self.spread[at], True
        stretch = np.ones(share.size)
        if is_clear.any():
            stretch[is_clear] = np.clip(share[is_clear] / np.median(share[is_clear]), 0.1, 10)
        return self.spread * stretch

    def take(self, rows: NDArray[Any] | slice) -> Self:
        if isinstance(rows, slice) or rows.dtype == bool:
            rows = np.arange(len(self))[rows]
            if rows.size == len(self):
                return self
        return replace(
            self,
            values=self.values.take(rows, axis=1),
            trajectory=self.trajectory[rows],
            time=self.time[rows],
            row=self.row[rows],
            errors={name: errors[rows] for name, errors in self.errors.items()},
        )

    def without(self, names: Collection[str]) -> Self:
        kept = [at for at, name in enumerate(self.names) if name not in names]
        if len(kept) == len(self.names):
            return self
        return replace(self, names=tuple(self.names[at] for at in kept), values=self.values[kept])

    def complete(self, names: Collection[str]) -> Self:
        """These variables alone, on the rows that hold them all."""
        part = self.without(set(self.names).difference(names))
        return part.take(~np.isnan(part.values.sum(axis=0)))

    def thinned(self, most: int, rng: np.random.Generator) -> Self:
        """About `most` rows at random, from few enough trajectories that each keeps its course."""
        if len(self) <= most:
            return self
        share = most / len(self)
        share_of_trajectories = min(1.0, max(share, share * self.lengths.mean() / 25))
        count = int(np.ceil(share_of_trajectories * self.starts.size))
        chosen = rng.permutation(self.starts.size) < count
        rows = np.flatnonzero(self.per_row(chosen))
        return self.take(np.sort(rng.choice(rows, min(most, rows.size), replace=False)))

    def stretches(self, most: int, count: int = 20) -> Self:
        """About `most` rows in unbroken runs, for what depends on neighbouring rows."""
        return self.take(self._in_stretches(most, count))

    def _in_stretches(self, most: int, count: int = 20) -> NDArray[np.bool_]:
        if len(self) <= most:
            return np.ones(len(self), dtype=bool)
        return np.arange(len(self)) % (len(self) // count) < most // count

    def per_row(self, per_trajectory: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(per_trajectory).repeat(self.lengths, axis=-1)

    def means(self, features: Floats, weights: Floats | None = None) -> Floats:
        """The mean on each trajectory, along the last axis."""
        if weights is None:
            return np.add.reduceat(features, self.starts, axis=-1) / self.lengths
        totals = np.maximum(np.add.reduceat(weights, self.starts, axis=-1), 1e-300)
        return np.add.reduceat(features * weights, self.starts, axis=-1) / totals

    def medians(self, values: Floats) -> Floats:
        return pd.Series(values).groupby(self.trajectory).median().to_numpy()

    def centred(self, features: Floats, weights: Floats | None = None) -> Floats:
        """Departures from each trajectory's own mean."""
        return features - self.per_row(self.means(features, weights))

    def covariance(self, features: Floats) -> Floats:
        """The covariance within trajectories, over the rows on which all features are defined."""
        defined = ~np.isnan(features.sum(axis=0))
        if defined.all():
            centred = self.centred(features)
        else:
            centred = self.centred(np.where(defined, features, 0), defined * 1.0) * defined
        return centred @ centred.T / max(defined.sum(), 1)

    def trend(self, values: Floats) -> Floats:
        """The straight line in time that fits best on each trajectory, about the mean."""
        time = self.centred(self.time)
        slopes = self.means(self.centred(values) * time) / np.maximum(self.means(time**2), 1e-300)
        return self.per_row(slopes) * time

    def clear_of_zero(self, name: str) -> NDArray[np.bool_]:
        """The rows on which a variable is positive by a margin, so that its logarithm means much.

        Where it moves smoothly, its neighbours in time judge that. A row's own value would keep
        just the rows whose noise is positive.
        """
        values = self.values[self.names.index(name)]
        expected = np.convolve(np.pad(values, 1, mode="reflect"), [0.5, 0, 0.5], mode="valid")
        ends = np.concatenate([self.starts, self.starts - 1])
        expected[ends] = values[ends]
        errors = np.abs(values - expected)[expected <= np.quantile(expected, 0.25)]
        noise = 1.2 * np.median(errors)
        jitter, reach = np.quantile(np.abs([values - expected, values - np.median(values)]), 0.9, 1)
        is_smooth = jitter < 0.3 * reach
        return (values > 0) & (expected > 4 * noise) if is_smooth else values > 0

    def resolved(self, formulas: Iterable[Formula]) -> NDArray[np.bool_]:
        """The rows on which every column under a logarithm is clear of zero."""
        rows = np.ones(len(self), dtype=bool)
        for name in under_logarithms(formulas):
            rows &= self.clear_of_zero(name)
        return rows

    def noise(self, values: Floats, lag: int = 1) -> Floats:
        """The standard deviation of the noise between rows `lag` apart, or NaN if rows are few.

        Fourth differences cancel smooth motion, and a quantile ignores outliers.
        """
        rows = self._in_stretches(QUANTILE_ROWS)
        differences = self.take(rows).differences(values[..., rows], 4, lag)
        if differences.shape[-1] < 20:
            return np.full(values.shape[:-1], np.nan)
        return np.quantile(np.abs(differences), 0.9, axis=-1) / (1.645 * np.sqrt(70))

    def differences(self, values: Floats, order: int, lag: int = 1) -> Floats:
        """Repeated differences between rows `lag` apart, where they share a trajectory."""
        for _ in range(order):
            values = values[..., lag:] - values[..., :-lag]
        reach = order * lag
        return values[..., self.trajectory[reach:] == self.trajectory[:-reach]]
