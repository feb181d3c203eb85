"""Rows that a search never sees, on which its answer can be tested as if it had been given."""

import numpy as np

from eigensweep.arrays import Integers
from eigensweep.discovery.data.series import Series

MANY_TRAJECTORIES = 4
TESTED_SHARE = 0.4
FOLDS = 10


def places(series: Series) -> Integers:
    """Each row's position along its trajectory."""
    return np.arange(len(series)) - series.per_row(series.starts)


def split(series: Series) -> tuple[Series, Series]:
    """Rows to search and rows to test on: every third trajectory, or else the end of each.

    Rows at random would not do, since a smooth series gives away the rows between two others.
    """
    if series.starts.size >= MANY_TRAJECTORIES:
        tested = series.per_row(np.arange(series.starts.size) % 3 == 1)
    else:
        tested = places(series) >= (1 - TESTED_SHARE) * series.per_row(series.lengths)
    return series.take(~tested), series.take(tested)


def folds_of(series: Series) -> Integers:
    """Whole trajectories if there are enough, else stretches of time."""
    if series.starts.size >= FOLDS:
        return series.per_row(np.arange(series.starts.size) % FOLDS)
    return np.arange(len(series)) * min(FOLDS, len(series)) // len(series)


def unbroken(series: Series, most: int) -> Series:
    """About `most` rows at even steps: fewer trajectories, and then every so many rows."""
    count = max(int(most / series.lengths.mean()), MANY_TRAJECTORIES)
    if count < series.starts.size:
        chosen = np.linspace(0, series.starts.size - 1, count).astype(int)
        series = series.take(series.per_row(np.isin(np.arange(series.starts.size), chosen)))
    return series.take(places(series) % max(round(len(series) / most), 1) == 0)
