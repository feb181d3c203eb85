"""Which columns and rows of a user's table are measurements, and why the others are not."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.limits import MAX_CELLS, MAX_MAGNITUDE, MAX_VARIABLES, SPARE_ROWS
from eigensweep.discovery.series import Series
from eigensweep.errors import InputError
from eigensweep.io.columns import find_column, folded
from eigensweep.io.series import Names

TIME_NAMES = ("time", "times", "timestamp", "date", "datetime", "year", "month", "day", "step")
TRAJECTORY_NAMES = ("trajectory", "traj", "run", "replicate", "trial")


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
    taken = {*asked, *ids, clock, *needed}
    free = [name for name in frame.columns if name not in taken and frame[name].notna().any()]
    ids = ids or [name for name in free if folded(name) in TRAJECTORY_NAMES]
    clock = clock or _evident_time(frame, free)
    for name in [*ids, *filter(None, [clock])]:
        if len(frame) and frame[name].isna().all():
            raise InputError(f"column {name}: is empty, so it cannot order the rows: fill it in.")
    codes, labels = _trajectories(frame, ids)
    times = _times(frame[clock]) if clock else np.arange(len(frame), dtype=float)
    if clock and not ids:
        _check_one_trajectory(times, clock)

    candidates = [name for name in frame.columns if name not in (clock, *ids)]
    numbers, reasons = _measurements(frame, asked or candidates, named=bool(asked))
    reasons |= {
        name: "not among the columns asked for"
        for name in candidates
        if name not in numbers and name not in reasons
    }
    numbers |= {name: _numbers(frame[name]) for name in needed}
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
        series, frame.index, clock, is_dated, tuple(ids), labels, reasons, rows_set_aside
    )


def find_columns(frame: pd.DataFrame, typed: Names, place: str) -> list[str]:
    """Columns from a list of names or from "a,b". A name with a comma in it stays whole."""
    if isinstance(typed, str):
        typed = [typed] if typed in frame.columns else [n for n in typed.split(",") if n.strip()]
    names = [] if typed is None else np.array(typed, dtype=object, ndmin=1).tolist()
    return list(dict.fromkeys(find_column(frame.columns, name, place) for name in names))


def _evident_time(frame: pd.DataFrame, free: list[str]) -> str | None:
    """A column of dates, or one that is called time. A capital T is more often a temperature."""
    named = [
        name
        for name in free
        if frame[name].dtype.kind in "iuf"
        and (name.split(" ")[0] == "t" or folded(name).split(" (")[0] in TIME_NAMES)
    ]
    dated = [name for name in free if frame[name].dtype.kind in "Mm"]
    return max([*dated, *named], key=lambda name: frame[name].nunique(), default=None)


def _trajectories(frame: pd.DataFrame, ids: list[str]) -> tuple[Integers, tuple[str, ...]]:
    """A code for each row, -1 without an id, and the label of each code."""
    if not ids:
        return np.zeros(len(frame), dtype=np.int64), ("all",)
    groups = frame[ids].reset_index(drop=True).groupby(ids, sort=False, observed=True)
    codes = groups.ngroup().fillna(-1).to_numpy(dtype=np.int64)
    found, first = np.unique(codes, return_index=True)
    keys = frame[ids].iloc[first[found >= 0]].itertuples(index=False)
    return codes, tuple(", ".join(str(part).removesuffix(".0") for part in key) for key in keys)


def _times(column: pd.Series) -> Floats:
    """Numbers as they are. Dates and durations in days from the first."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "O" and pd.to_numeric(column, errors="coerce").isna().all():
        try:
            column = pd.to_datetime(column, format="ISO8601", utc=True)
        except (ValueError, TypeError):
            raise InputError(
                f"time: {column.name} holds neither numbers nor dates such as 2024-12-31: "
                "convert it, or name another column."
            ) from None
    if column.dtype.kind in "Mm":
        return ((column - column.min()) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    return _numbers(column)


def _check_one_trajectory(times: Floats, clock: str) -> None:
    steps = np.diff(times[~np.isnan(times)])
    restarts = min((steps < 0).sum(), (steps > 0).sum())
    if restarts and np.unique(times).size <= 0.6 * times.size:
        raise InputError(
            f"trajectory: {clock} starts again {restarts} times, so the table holds several "
            "trajectories: name the column that tells them apart."
        )


def _measurements(
    frame: pd.DataFrame, names: list[str], *, named: bool
) -> tuple[dict[str, Floats], dict[str, str]]:
    numbers, reasons = {}, {}
    for name in names:
        column = frame[name]
        if column.isna().all():
            reasons[name] = "empty"
        elif column.dtype.kind in "Mmb":
            reasons[name] = "true or false" if column.dtype.kind == "b" else "dates or times"
        elif not named and _is_text(column):
            reasons[name] = "text"
        elif not named and _counts_rows(column):
            reasons[name] = "counts the rows"
        else:
            numbers[name] = _numbers(column)
    return numbers, reasons


def _is_text(column: pd.Series) -> bool:
    sample = column.dropna().iloc[:1000].astype(object)
    return bool(pd.to_numeric(sample, errors="coerce").isna().mean() > 0.5)


def _counts_rows(column: pd.Series) -> bool:
    if column.dtype.kind not in "iuf" or column.hasnans:
        return False
    return column.iloc[0] in (0, 1) and bool((np.diff(column) == 1).all())


def _numbers(column: pd.Series) -> Floats:
    if column.dtype.kind == "c":
        raise InputError(f"column {column.name}: is complex: give each part a column of its own.")
    if column.dtype.kind not in "iuf":
        parsed = pd.to_numeric(column.astype(object), errors="coerce")
        unread = column[(parsed.isna() & column.notna()).to_numpy()]
        if len(unread):
            raise InputError(
                f"column {column.name}, {column.index.name or 'row'} {unread.index[0]}: "
                f"{unread.iloc[0]!r} is not a number: correct it, or leave the column out."
            )
        column = parsed
    values = column.to_numpy(dtype=float, na_value=np.nan)
    size = np.abs(values).max(initial=0, where=np.isfinite(values))
    if size and not 1 / MAX_MAGNITUDE < size < MAX_MAGNITUDE:
        raise InputError(
            f"column {column.name}: reaches {size:.0e}, whose powers doubles cannot hold: "
            "change its unit."
        )
    return np.where(np.isfinite(values), values, np.nan)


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
            f"{variables + SPARE_ROWS + runs} rows, or name fewer columns."
        )
