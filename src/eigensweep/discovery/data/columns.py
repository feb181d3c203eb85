"""Which columns and rows of a user's table are measurements, and why the others are not."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.numbers import check_cells, numbers_in
from eigensweep.discovery.data.ordering import Ordering, order_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.limits import MAX_CELLS, MAX_VARIABLES, SPARE_ROWS
from eigensweep.errors import InputError
from eigensweep.io.cells import is_quantity
from eigensweep.names import Names, find_column

WIDE = 10 * MAX_VARIABLES
"""So many columns of numbers are refused before each is looked at."""
UNNAMED = ("column_1", "Unnamed: 0")


@dataclass(frozen=True)
class Selection:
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


def select(
    frame: pd.DataFrame,
    *,
    time: str | None = None,
    trajectory: Names = None,
    columns: Names = None,
    needed: Collection[str] = (),
) -> Selection:
    """The measurements in a table. Columns that are `needed` by formulas are always kept."""
    asked = find_columns(frame, columns, "columns")
    ids = find_columns(frame, trajectory, "trajectory")
    clock = None if time is None else find_column(frame.columns, time, "time")
    if not asked and (width := frame.select_dtypes("number").count().gt(0).sum()) > WIDE:
        _check_size(width, len(frame))
    ordering = order_rows(frame, clock, ids, {*asked, *needed})
    clock, codes, times = ordering.clock, ordering.codes, ordering.times

    candidates = [name for name in frame.columns if name not in (clock, *ordering.ids)]
    numbers, reasons = _measurements(frame, asked or candidates, ordering, named=bool(asked))
    reasons |= {
        name: "not among the columns asked for"
        for name in candidates
        if name not in numbers and name not in reasons
    }
    numbers |= {name: _variable(frame, name) for name in needed}
    _check_size(len(numbers), len(frame))

    values = np.array(list(numbers.values())).reshape(len(numbers), len(frame))
    rows, rows_set_aside = _usable_rows(values, codes, times)
    series = Series(tuple(numbers), values[:, rows], codes[rows], times[rows], rows)
    reasons |= _without_variation(series)
    reasons = {name: reasons[name] for name in frame.columns if name in reasons.keys() - needed}
    series = _in_canonical_order(series, [name for name in numbers if name not in reasons])
    _check_enough(series, reasons)
    is_dated = clock is not None and frame[clock].dtype.kind in "Mm"
    return Selection(
        series, frame.index, clock, is_dated, ordering.ids, ordering.labels, reasons, rows_set_aside
    )


def find_columns(frame: pd.DataFrame, typed: Names, place: str) -> list[str]:
    """Columns from a list of names or from "a,b". A name with a comma in it stays whole."""
    if isinstance(typed, str):
        typed = [typed] if typed in frame.columns else [n for n in typed.split(",") if n.strip()]
    names = [] if typed is None else np.array(typed, dtype=object, ndmin=1).tolist()
    return list(dict.fromkeys(find_column(frame.columns, name, place) for name in names))


def _measurements(
    frame: pd.DataFrame, names: list[str], ordering: Ordering, *, named: bool
) -> tuple[dict[str, Floats], dict[str, str]]:
    numbers, reasons = {}, {}
    for name in names:
        column = frame[name]
        if column.isna().all():
            reasons[name] = "empty"
        elif column.dtype.kind == "b":
            reasons[name] = "true or false"
        elif column.dtype.kind in "Mm" or name in ordering.set_aside:
            reasons[name] = ordering.set_aside.get(name, "dates or times")
        elif not named and _is_text(frame, name):
            reasons[name] = "text"
        elif not named and _counts_rows(column, ordering.codes):
            reasons[name] = "counts the rows"
        else:
            numbers[name] = _variable(frame, name)
    return numbers, reasons


def _variable(frame: pd.DataFrame, name: str) -> Floats:
    check_cells(frame, name)
    return numbers_in(frame[name])


def _is_text(frame: pd.DataFrame, name: str) -> bool:
    """A few numbers among remarks make no variable, and nor do dates that cannot be read."""
    if frame[name].dtype.kind != "O":
        return False
    filled = frame[name].dropna()
    sample = filled.iloc[:: max(len(filled) // 1000, 1)].astype(str)
    numbers = sum(map(is_quantity, sample)) if name in frame.attrs.get("faults", ()) else 0
    share = max(numbers, pd.to_numeric(sample, errors="coerce").notna().sum()) / len(sample)
    return bool(share < 0.5 or 10 * len(filled) < len(frame))


def _counts_rows(column: pd.Series, codes: Integers) -> bool:
    """From 0 or 1, in the table or in each trajectory. pandas' index may skip some."""
    if column.dtype.kind not in "iuf" or column.hasnans:
        return False
    if column.name in UNNAMED and column.dtype.kind == "i" and column.diff().median() == 1:
        return column.is_monotonic_increasing and column.is_unique
    if column.iloc[0] not in (0, 1):
        return False
    counts = (np.arange(len(column)), column.groupby(codes).cumcount())
    return any((column == column.iloc[0] + count).all() for count in counts)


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


def _without_variation(series: Series) -> dict[str, str]:
    reasons = {}
    for name, values in zip(series.names, series.values, strict=True):
        present = ~np.isnan(values)
        changes = np.diff(values[present]) != 0
        if not changes.any():
            reasons[name] = "constant"
        elif not changes[np.diff(series.trajectory[present]) == 0].any():
            reasons[name] = "constant on each trajectory"
    return reasons if len(series) else {}


def _in_canonical_order(series: Series, names: list[str]) -> Series:
    """Sorted by the ranks of their values, so that no result depends on names, units or order."""
    probe = series.values[:, :: max(len(series) // 500, 1)]
    ranks = dict(zip(series.names, np.argsort(probe, axis=1, kind="stable").tolist(), strict=True))
    names = sorted(names, key=lambda name: (ranks[name], name))
    values = series.values[[series.names.index(name) for name in names]]
    return Series(tuple(names), values, series.trajectory, series.time, series.row)


def _check_size(variables: int, rows: int) -> None:
    if variables > MAX_VARIABLES:
        raise InputError(
            f"columns: {variables:,} hold numbers, and the limit is {MAX_VARIABLES}: name those "
            "to use. Rows are times, and columns are variables."
        )
    if variables * rows > MAX_CELLS:
        raise InputError(f"data: holds over {MAX_CELLS:,} values: keep fewer rows or columns.")


def _check_enough(series: Series, reasons: dict[str, str]) -> None:
    variables = len(series.names)
    if variables < 2 and (len(series) or not variables):
        others = "; ".join(f"{name}: {reason}" for name, reason in list(reasons.items())[:10])
        raise InputError(
            f"columns: a law relates two or more columns of numbers that vary, and there are "
            f"{variables}{f' ({others})' if others else ''}: give more."
        )
    if series.freedom < variables + SPARE_ROWS:
        runs = max(series.starts.size, 1)
        raise InputError(
            f"data: {len(series)} usable rows are too few for {variables} columns: give at least "
            f"{variables + SPARE_ROWS + runs} rows, or name fewer columns. Rows are times, and "
            "columns are variables."
        )
