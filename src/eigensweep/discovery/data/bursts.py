"""Bursts of measurements, between which a system may have been disturbed."""

from dataclasses import replace

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.measurements import Measurements
from eigensweep.discovery.data.series import Series
from eigensweep.errors import InputError
from eigensweep.spelling import option

PAUSE = 20
"""The usual steps of time that a pause lasts at least."""
MIN_ROWS = 10


def in_bursts(measured: Measurements, max_gap: float | None) -> Measurements:
    """Each burst as a trajectory with a level of its own.

    Without a `max_gap`, only a record that evidently consists of bursts is split.
    """
    series = measured.series
    steps = np.where(np.diff(series.trajectory) == 0, np.diff(series.time), 0)
    if measured.time is None or not steps.any():
        return measured
    gap = max_gap or PAUSE * float(np.median(steps[steps > 0]))
    pauses = np.append(False, steps > gap)
    split = replace(series, trajectory=series.trajectory + np.cumsum(pauses))
    if not pauses.any() or not (max_gap or _are_bursts(series, split, steps, gap)):
        return measured
    if split.freedom < len(split) / 2:
        raise InputError(f"{option('max_gap')}: leaves most rows alone: give a longer pause.")
    note = (
        f"Each of {pauses.sum():,} pauses of over {gap:.3g}{' days' * measured.is_dated} starts a "
        f"new trajectory. {option('max_gap')} sets that length."
    )
    labels = _labels(measured, series.trajectory[split.starts])
    split = replace(split, trajectory=split.per_row(np.arange(split.starts.size)))
    return replace(measured, series=split, trajectory_labels=labels, notes=(*measured.notes, note))


def _are_bursts(whole: Series, split: Series, steps: Floats, gap: float) -> bool:
    """Whether pauses fill most of the time, and yet the variables move within the bursts."""
    is_long = split.per_row(split.lengths) >= MIN_ROWS
    if steps[steps > gap].sum() < steps.sum() / 2 or is_long.mean() < 0.9:
        return False
    shares = [
        split.complete([name]).spread[0] / (whole.complete([name]).spread[0] or np.nan)
        for name in whole.names
    ]
    return bool(np.nanmedian(shares) > 0.5)


def _labels(measured: Measurements, runs: Integers) -> tuple[str, ...]:
    numbers = np.arange(runs.size) - np.searchsorted(runs, runs) + 1
    return tuple(
        f"{measured.trajectory_labels[run]}, " * bool(measured.trajectory) + f"burst {number}"
        for run, number in zip(runs, numbers, strict=True)
    )
