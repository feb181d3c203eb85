"""Derivatives by penalised splines (P-splines), smoothed by their marginal likelihood."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import BSpline
from scipy.linalg import cho_solve_banded, cholesky_banded

from eigensweep.arrays import Floats, Integers

DEGREE, ORDER = 5, 4
"""Of the splines, and of the differences that are penalised."""
PENALTIES = 10.0 ** np.arange(-4, 7.6, 0.5)
UNDERSMOOTHING = 4
"""By so many steps of the penalty. Noise averages out of a law, but a flattened peak does not."""
COARSER = 4
WIDTH = DEGREE + 1


class Differentiator:
    """The linear filter that suits these `values` on unbroken stretches, which begin at `starts`.

    Each stretch has a smoothness of its own.
    """

    def __init__(self, time: Floats, values: Floats, starts: Integers, spacing: float) -> None:
        freedom, scale = time.size - ORDER * starts.size, values.std() or 1.0
        while True:
            splines = _Splines(time, starts, spacing)
            standard = (values - splines.per_row(values[starts])) / scale
            misfits, volumes = np.stack([splines.evidence(standard, p) for p in PENALTIES], axis=1)
            variances = misfits.sum(axis=1) / freedom + 1e-24
            common = np.argmin(freedom * np.log(variances) + volumes.sum(axis=1))
            # A stiffer spline needs fewer knots, as a larger penalty would drown the data's digits.
            if common < PENALTIES.size - 1 or splines.counts.max() < 2 * COARSER * WIDTH:
                break
            spacing *= COARSER
        best = np.argmin(misfits / variances[common] + volumes, axis=0)
        penalties = PENALTIES[np.maximum(best - UNDERSMOOTHING, 0)]
        self._splines, self._factor = splines, splines.factor(np.repeat(penalties, splines.counts))
        stiffness = penalties * (splines.counts - DEGREE) / np.diff(starts, append=time.size)
        reach = splines.per_row(1.5 * spacing * np.maximum(stiffness, 1) ** (0.5 / ORDER))
        first, last = (splines.per_row(time[at]) for at in (starts, np.roll(starts, -1) - 1))
        self.inside = np.minimum(time - first, last - time) > reach
        """The rows far enough from the ends of their stretch for a sound rate."""
        self.noise = float(np.sqrt(variances[common]) * scale)
        echo = self(np.random.default_rng(0).standard_normal(time.size))
        self.error = self.noise * float(np.median(np.abs(echo))) / 0.6745
        """What the `noise` of the values makes in the rates."""

    def __call__(self, values: Floats) -> Floats:
        return self._splines.slopes(self._factor, values - values.mean())


class _Splines:
    """Evenly spaced B-splines on each stretch. All stretches make one banded system."""

    def __init__(self, time: Floats, starts: Integers, spacing: float) -> None:
        self._starts, self._lengths = starts, np.diff(starts, append=time.size)
        position = (time - self.per_row(time[starts])) / spacing
        cells = position.astype(int)
        self.counts = cells[starts + self._lengths - 1] + WIDTH
        self._first = np.cumsum(self.counts) - self.counts
        self._columns = cells + self.per_row(self._first) + np.arange(WIDTH)[:, None]
        pieces = BSpline(np.arange(-DEGREE, WIDTH + 1.0), np.eye(WIDTH), DEGREE)
        self._basis, self._slopes = (
            pieces(position - cells).T,
            pieces(position - cells, 1).T / spacing,
        )
        self._gram = self._banded(self._basis, self._columns)
        left = np.repeat(self._first + self.counts, self.counts) - np.arange(self.counts.sum())
        self._is_penalised = left > ORDER
        columns = np.flatnonzero(self._is_penalised) + np.arange(ORDER + 1)[:, None]
        signs = np.broadcast_to(np.diff(np.eye(ORDER + 1), ORDER), columns.shape)
        self._roughness = self._banded(signs, columns)

    def per_row(self, per_stretch: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_stretch, self._lengths)

    def evidence(self, values: Floats, penalty: float) -> tuple[Floats, Floats]:
        """For each stretch: the penalised sum of squares, and −2 log of Occam's factor."""
        factor = self.factor(penalty)
        weights = self._solved(factor, values)
        residuals = values - np.sum(self._basis * weights[self._columns], axis=0)
        rough = np.pad(np.diff(weights, ORDER), (0, ORDER)) * self._is_penalised
        misfit = np.add.reduceat(residuals**2, self._starts) + penalty * np.add.reduceat(
            rough**2, self._first
        )
        volume = 2 * np.add.reduceat(np.log(factor[0]), self._first)
        return misfit, volume - (self.counts - ORDER) * np.log(penalty)

    def factor(self, penalty: Floats | float) -> Floats:
        return cholesky_banded(
            self._gram + penalty * self._roughness, lower=True, check_finite=False
        )

    def slopes(self, factor: Floats, values: Floats) -> Floats:
        return np.sum(self._slopes * self._solved(factor, values)[self._columns], axis=0)

    def _solved(self, factor: Floats, values: Floats) -> Floats:
        pulls = np.bincount(self._columns.ravel(), (self._basis * values).ravel(), factor.shape[1])
        return cho_solve_banded((factor, True), pulls, check_finite=False)

    def _banded(self, entries: Floats, columns: Integers) -> Floats:
        """A′A by its lower diagonals, for the A that has `entries` in consecutive `columns`."""
        bands = np.zeros((WIDTH, self.counts.sum()))
        for offset in range(count := len(entries)):
            products = entries[: count - offset] * entries[offset:]
            bands[offset] = np.bincount(
                columns[: count - offset].ravel(), products.ravel(), bands.shape[1]
            )
        return bands
