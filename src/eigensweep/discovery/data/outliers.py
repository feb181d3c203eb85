"""Rows that would mislead a fit."""

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import QUANTILE_ROWS, Series
from eigensweep.iras.steps import whitener

Mask = NDArray[np.bool_]

BULK = 0.9
"""The share of the rows that is taken to be sound."""
GAUSSIAN_AT_BULK = 1.645
BREAKS_AT = 5
"""Standard deviations from its level at which a row breaks a law."""


def robust_deviation(residuals: Floats) -> float:
    """The standard deviation of a Gaussian, judged from the bulk alone."""
    return float(np.quantile(np.abs(residuals), BULK)) / GAUSSIAN_AT_BULK


def clipped_variance(residuals: Floats) -> float:
    """The mean square, in which no row counts for more than one that just breaks the law."""
    return float(
        np.mean(np.minimum(np.abs(residuals), BREAKS_AT * robust_deviation(residuals)) ** 2)
    )


def ordinary_rows(series: Series, features: Floats) -> Mask:
    """All rows but those far from the bulk, by the Mahalanobis distance of their features.

    A row that breaks a law is far in that law's direction, whatever the law is. The covariance
    is refitted to the nearest rows, so that outliers cannot hide each other.
    """
    if series.freedom < 10 * len(features):
        return np.ones(len(series), dtype=bool)
    bulk = np.ones(len(series))
    for _ in range(4):
        centred = series.centred(features, bulk)
        kept = centred * bulk
        covariance = kept @ kept.T / bulk.sum()
        white = whitener(covariance + 1e-12 * np.diag(np.diag(covariance)))
        position = white.T @ centred
        distance = np.linalg.norm(position, axis=0)
        edge = np.quantile(distance, BULK)
        gradual = _in_gradual_excursion(series, position, distance, distance > edge)
        bulk[:] = (distance <= edge) | gradual
    return (distance <= 2.5 * edge) | gradual


def _in_gradual_excursion(series: Series, position: Floats, distance: Floats, far: Mask) -> Mask:
    """A transient comes and goes in small steps, and tells much. A fault jumps."""
    step = np.linalg.norm(np.diff(position), axis=0) * (np.diff(series.trajectory) == 0)
    jump = np.maximum(np.append(step, 0), np.append(0, step))
    starts = np.union1d(series.starts, np.flatnonzero(np.diff(far)) + 1)
    is_gradual = np.maximum.reduceat(jump, starts) < 0.6 * np.maximum.reduceat(distance, starts)
    if far[series.starts].sum() >= max(3, series.starts.size / 2):
        is_gradual |= np.isin(starts, series.starts)  # no fault hits the start of most trajectories
    neighbours = np.maximum(np.append(distance[1:], 0), np.append(0, distance[:-1]))
    is_spike = distance > 3 * neighbours
    return far & ~is_spike & np.repeat(is_gradual, np.diff(starts, append=len(series)))


def plausible_rows(series: Series) -> Mask:
    """All rows but those with a value far outside the range of its own variable."""
    values = series.values[:, :: len(series) // QUANTILE_ROWS + 1]
    low, high = np.quantile(values, [0.03, 0.97], axis=1, keepdims=True)
    margin = np.where(high > low, 2 * (high - low), np.inf)
    return ((series.values >= low - margin) & (series.values <= high + margin)).all(axis=0)
