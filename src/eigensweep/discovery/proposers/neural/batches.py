"""Random batches of rows and of their surrogates, for constant and for drifting g."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient
from eigensweep.discovery.proposers.drift.predictor import Predictor
from eigensweep.discovery.proposers.neural.descent import Batches

STEPS = 50
MEMBERS = 16
TAPS = 3
"""The rows that stand for a window of the past."""
VALIDATED_SHARE = 0.15
NEWTON_STEPS = 6


@dataclass(frozen=True)
class Pool:
    """A series, `surrogates` (variable, copy × row) for it, and the `rows` that batches hold."""

    series: Series
    surrogates: Floats
    rows: Integers
    predictor: Predictor | None = None

    def split(self, rng: np.random.Generator) -> tuple[Self, Self]:
        """Rows to descend on, and rows whose score says when to stop."""
        held = rng.permutation(self.rows.size) < max(VALIDATED_SHARE * self.rows.size, 2)
        return replace(self, rows=self.rows[~held]), replace(self, rows=self.rows[held])

    def draw(self, centre: Floats, scale: Floats, rng: np.random.Generator) -> Batches:
        """Always of one shape, so that JAX compiles once whatever the size of the data."""
        part, groups = self.series.take(self.rows), 8 if self.predictor else 16
        shares = np.maximum(part.lengths - 1, 1e-9) ** 0.5
        owners = rng.choice(shares.size, (STEPS, groups, 1), p=shares / shares.sum())
        members = rng.integers(part.lengths[owners], size=(STEPS, groups, MEMBERS))
        lags, stencil = self._taps()
        rows = self.rows[part.starts[owners] + members][..., None] - lags
        copies = rng.integers(self.surrogates.shape[1] // len(self.series), size=members.shape)

        def inputs(values: Floats, at: Integers) -> NDArray[np.float32]:
            return ((values.T - centre) / scale).astype(np.float32).take(at, axis=0)

        drawn = inputs(self.surrogates, rows + copies[..., None] * len(self.series))
        return Batches(inputs(self.series.values, rows), drawn, stencil.astype(np.float32))

    def _taps(self) -> tuple[Integers, Floats]:
        """How far back each tap lies, and its weight in what should hold still."""
        if self.predictor is None:
            return np.zeros(1, dtype=np.int64), np.ones(1)
        horizon, gains = self.predictor.horizon, self.predictor.gains
        within = ((np.arange(TAPS) + 0.5) / TAPS * horizon).astype(int)
        lags = horizon * np.arange(1, len(gains) + 1)[:, None] + within
        return np.append(0, lags), np.append(1, -np.repeat(gains, TAPS) / TAPS)


def obeying(known: Sequence[Formula], series: Series, surrogates: Floats) -> Floats:
    """The surrogates, each moved until the known laws have the values of its row of the data.

    No function of those laws then tells the surrogates from the data. One that Newton's method
    cannot bring there becomes that row.
    """
    if not known:
        return surrogates
    laws, spread = Features(known, series.names), series.spread
    data = np.tile(series.values, surrogates.shape[1] // len(series))
    wanted = laws(data)
    for _ in range(NEWTON_STEPS):
        slopes = np.nan_to_num([gradient(g, series.names, surrogates, spread) for g in known])
        lengths = np.linalg.norm(slopes, axis=1) + 1e-300
        normals = (slopes / lengths[:, None]).transpose(2, 0, 1)
        misses = np.nan_to_num((laws(surrogates) - wanted) / lengths).T.clip(-1e6, 1e6)
        overlaps = normals @ normals.mT + 1e-4 * np.eye(len(known))
        steps = (normals.mT @ np.linalg.solve(overlaps, misses[..., None]))[..., 0].T
        sizes = np.linalg.norm(steps, axis=0)
        surrogates = surrogates - spread[:, None] * steps / np.maximum(sizes, 1)
    return np.where((sizes < 0.02) & ~np.isnan(laws(surrogates).sum(axis=0)), surrogates, data)
