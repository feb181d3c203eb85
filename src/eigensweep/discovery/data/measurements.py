"""The rows and variables of a user's records that a search can use, and why the others are not."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.limits import MAX_CELLS, MAX_MAGNITUDE, MAX_VARIABLES, SPARE_ROWS
from eigensweep.errors import InputError
from eigensweep.records import Records
from eigensweep.spelling import option
from eigensweep.streams import stream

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
    series = Series(tuple(numbers), values[:, rows], ordering.codes[rows], times, rows, errors)
    reasons = records.set_aside | _without_variation(series)
    aside = reasons.keys() - needed
    reasons = {name: reasons[name] for name in records.header if name in aside}
    series = _in_canonical_order(series, [name for name in numbers if name not in reasons])
    _check_enough(series, reasons)
    return Measurements(
        series,
        records.row_labels,
        ordering.clock,
        ordering.is_dated,
        ordering.ids,
        ordering.labels,
        reasons,
        rows_set_aside,
        records.notes + (UNORDERED,) * (not ordering.is_sequence),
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
            reasons[name] = "constant on each trajectory"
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


def _check_enough(series: Series, reasons: dict[str, str]) -> None:
    variables = len(series.names)
    if not variables:
        others = "; ".join(f"{name}: {reason}" for name, reason in list(reasons.items())[:10])
        raise InputError(
            f"columns: a law needs columns of numbers that vary, and there are "
            f"none{f' ({others})' if others else ''}: give some."
        )
    if series.freedom < variables + SPARE_ROWS:
        runs = max(series.starts.size, 1)
        raise InputError(
            f"data: {len(series)} usable rows are too few for {variables} columns: give at least "
            f"{variables + SPARE_ROWS + runs} rows, or name fewer columns. Rows are times, and "
            "columns are variables."
        )
