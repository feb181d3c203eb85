"""Measurements in the form that the search works on: numbers, in order along each trajectory."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers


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

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return replace(
            self,
            values=np.ascontiguousarray(self.values[:, rows]),
            trajectory=self.trajectory[rows],
            time=self.time[rows],
            row=self.row[rows],
        )

    def complete(self, names: Collection[str]) -> Self:
        """These variables alone, on the rows that hold them all."""
        kept = [at for at, name in enumerate(self.names) if name in names]
        part = replace(self, names=tuple(self.names[at] for at in kept), values=self.values[kept])
        present = ~np.isnan(part.values.sum(axis=0))
        return part if present.all() else part.take(present)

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

    def per_row(self, per_trajectory: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_trajectory, self.lengths, axis=-1)

    def means(self, features: Floats, weights: Floats | None = None) -> Floats:
        """The mean on each trajectory, along the last axis."""
        if weights is None:
            return np.add.reduceat(features, self.starts, axis=-1) / self.lengths
        totals = np.maximum(np.add.reduceat(weights, self.starts), 1e-300)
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

    def differences(self, values: Floats, order: int, lag: int = 1) -> Floats:
        """Repeated differences between rows `lag` apart, where they share a trajectory."""
        for _ in range(order):
            values = values[..., lag:] - values[..., :-lag]
        reach = order * lag
        return values[..., self.trajectory[reach:] == self.trajectory[:-reach]]
