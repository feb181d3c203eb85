"""The rows and variables of a user's records that a search can use, and why the others are not."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.outliers import BULK
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.limits import MAX_CELLS, MAX_MAGNITUDE, MAX_VARIABLES, SPARE_ROWS
from eigensweep.errors import InputError
from eigensweep.records import Records
from eigensweep.spelling import option
from eigensweep.streams import stream

STEADY = "constant on each trajectory"
MAX_PARAMETERS = 3
AT_REST = "Tried in identities only, for keeping one value on nine rows in ten"
UNORDERED = "The order of the rows was not used."


@dataclass(frozen=True)
class Measurements:
    """The series, and how it was taken from the table."""

    series: Series
    row_labels: pd.Index
    time: str | None
    is_dated: bool
    trajectory: tuple[str, ...]
    trajectory_labels: tuple[str, ...]
    columns_set_aside: dict[str, str]
    rows_set_aside: dict[str, Integers]
    """For each reason, positions in the table."""
    notes: tuple[str, ...]
    header: tuple[str, ...]
    parameters: dict[str, Floats]
    """Columns that are steady on each run but differ between runs, by position in the table."""
    flags: tuple[str, ...]
    """Variables that leave one value so rarely that a search would take those rows for outliers."""


def measurements_in(records: Records, needed: Collection[str] = ()) -> Measurements:
    """Columns that are `needed` by formulas are kept even if they do not vary."""
    numbers, ordering, length = records.numbers, records.ordering, len(records.row_labels)
    check_size(len(numbers), length)
    _check_magnitudes(numbers)
    values = np.array(list(numbers.values())).reshape(len(numbers), length)
    rows, rows_set_aside = _usable_rows(values, ordering.codes, ordering.times)
    if not ordering.is_sequence:
        rows = _shuffled(rows, ordering.codes)
    times = ordering.times[rows] if ordering.is_sequence else np.arange(rows.size, dtype=float)
    errors = {name: column[rows] for name, column in records.errors.items()}
    series = Series(
        tuple(numbers), values.take(rows, axis=1), ordering.codes[rows], times, rows, errors
    )
    reasons = records.set_aside | _without_variation(series)
    aside = reasons.keys() - needed
    reasons = {name: reasons[name] for name in records.header if name in aside}
    series = _in_canonical_order(series, [name for name in numbers if name not in reasons])
    _check_enough(series, reasons, ordering.ids)
    flags = tuple(x for x in _resting(series) if x not in needed)
    flags = flags if len(series.names) - len(flags) > 1 else ()
    notes = [UNORDERED] * (not ordering.is_sequence)
    notes += [f"{AT_REST}: {', '.join(sorted(flags, key=records.header.index))}."] * bool(flags)
    return Measurements(
        series,
        records.row_labels,
        ordering.clock,
        ordering.is_dated,
        ordering.ids,
        ordering.labels,
        reasons,
        rows_set_aside,
        (*records.notes, *notes),
        records.header,
        _parameters(records, reasons),
        flags,
    )


def _usable_rows(
    values: Floats, codes: Integers, times: Floats
) -> tuple[Integers, dict[str, Integers]]:
    """Positions in order of trajectory and time, and those that are set aside."""
    usable, set_aside = np.ones(codes.size, dtype=bool), {}

    def drop(reason: str, faulty: Any) -> None:
        if (faulty & usable).any():
            set_aside[reason] = np.flatnonzero(faulty & usable)
            usable[faulty] = False

    drop("no measurement", np.isnan(values).all(axis=0))
    drop("no trajectory", codes < 0)
    drop("no time", np.isnan(times))
    lengths = np.bincount(codes[usable], minlength=codes.max(initial=0) + 1)
    drop("alone in its trajectory", lengths[codes] == 1)
    rows = np.flatnonzero(usable)
    return rows[np.lexsort((times[rows], codes[rows]))], set_aside


def _resting(series: Series) -> Iterator[str]:
    for name, values in zip(series.names, series.values, strict=True):
        present = values[:: max(values.size // 10_000, 1)]
        present = present[~np.isnan(present)]
        if present.size and np.mean(present == np.median(present)) > BULK:
            yield name


def _parameters(records: Records, reasons: dict[str, str]) -> dict[str, Floats]:
    """A parameter may stand in the first row of its run alone, or be the label of the run."""
    steady = {name: records.numbers[name] for name in reasons if reasons[name] == STEADY}
    columns = {
        name: pd.Series(values).groupby(records.ordering.codes).transform("first").to_numpy()
        for name, values in (steady | records.settings).items()
        if name in reasons or name not in records.numbers
    }
    return columns if len(columns) <= MAX_PARAMETERS else {}


def _shuffled(rows: Integers, codes: Integers) -> Integers:
    """At random within each trajectory, so that a sorted table is not taken for a smooth curve."""
    rows = stream(0, "no time").permutation(rows)
    return rows[np.argsort(codes[rows], kind="stable")]


def _without_variation(series: Series) -> dict[str, str]:
    reasons = {}
    for name, values in zip(series.names, series.values, strict=True):
        present = ~np.isnan(values)
        changes = np.diff(values[present]) != 0
        if not changes.any():
            reasons[name] = "constant" if present.any() else "empty"
        elif not changes[np.diff(series.trajectory[present]) == 0].any():
            reasons[name] = STEADY
    return reasons if len(series) else {}


def _in_canonical_order(series: Series, names: list[str]) -> Series:
    """Sorted by the ranks of their values, so that no result depends on names, units or order."""
    probe = series.values[:, :: max(len(series) // 500, 1)]
    ranks = dict(zip(series.names, np.argsort(probe, axis=1, kind="stable").tolist(), strict=True))
    names = sorted(names, key=lambda name: (ranks[name], name))
    values = series.values[[series.names.index(name) for name in names]]
    return replace(series, names=tuple(names), values=values)


def _check_magnitudes(numbers: dict[str, Floats]) -> None:
    for name, values in numbers.items():
        size = np.fmax.reduce(np.abs(values), initial=0)
        if size and not 1 / MAX_MAGNITUDE < size < MAX_MAGNITUDE:
            raise InputError(
                f"column {name}: reaches {size:.0e}, whose powers doubles cannot hold: "
                "change its unit."
            )


def check_size(variables: int, rows: int) -> None:
    if variables > MAX_VARIABLES:
        raise InputError(
            f"{variables:,} columns hold numbers, and the limit is {MAX_VARIABLES}: name those to "
            f"use with {option('columns')}. Rows are times, and columns are variables."
        )
    if variables * rows > MAX_CELLS:
        raise InputError(f"data: holds over {MAX_CELLS:,} values: keep fewer rows or columns.")


def _check_enough(series: Series, reasons: dict[str, str], ids: Collection[str]) -> None:
    variables = len(series.names)
    if not variables:
        others = "; ".join(f"{name}: {reason}" for name, reason in list(reasons.items())[:10])
        raise InputError(
            f"columns: a law needs columns of numbers that vary, and there are "
            f"none{f' ({others})' if others else ''}: give some."
        )
    if series.freedom < variables + SPARE_ROWS:
        runs = max(series.starts.size, 1)
        split = (
            f" By {', '.join(ids)} they are {runs} trajectories, each with a level of its own: if "
            "they share one, remove that column."
        )
        raise InputError(
            f"data: {len(series)} usable rows are too few for {variables} columns: give at least "
            f"{variables + SPARE_ROWS + runs} rows, or name fewer columns. Rows are times, and "
            f"columns are variables.{split * bool(ids)}"
        )
