"""Which columns of a user's table are variables, and why the others are not."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from eigensweep.arrays import Integers
from eigensweep.io.cells import is_quantity
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.series.ordering import order_rows
from eigensweep.io.tables import Table
from eigensweep.names import Names, find_column, find_columns
from eigensweep.records import Records
from eigensweep.spelling import option

UNNAMED = ("column_1", "Unnamed: 0")


def records_of(
    table: Table,
    *,
    time: str | None = None,
    trajectory: Names = None,
    columns: Names = None,
    needed: Collection[str] = (),
) -> Records:
    """The variables, times and runs of a table. Columns that formulas have `needed` are kept."""
    header = tuple(table.frame.columns)
    asked = find_columns(header, columns, option("columns"))
    runs = table.trajectory if trajectory is None else trajectory
    ids = find_columns(header, runs, option("trajectory"))
    clock = table.time if time is None else find_column(header, time, option("time"))
    ordering, clocks = order_rows(table, clock, ids, {*asked, *needed})
    reasons = {
        name: clocks.get(name) or _why_no_variable(table, name, ordering.codes, bool(asked))
        for name in asked
        or [name for name in header if name not in (ordering.clock, *ordering.ids)]
    }
    numbers = {
        name: numbers_in(table.column(name))
        for name in [*(name for name, reason in reasons.items() if not reason), *needed]
    }
    set_aside = {
        name: reasons.get(name) or "not among the columns asked for"
        for name in header
        if name not in (*numbers, ordering.clock, *ordering.ids)
    }
    return Records(numbers, ordering, table.frame.index, set_aside, header, table.notes)


def _why_no_variable(table: Table, name: str, codes: Integers, is_asked: bool) -> str:
    column = table.frame[name]
    if column.isna().all():
        return "empty"
    if column.dtype.kind in "bMm":
        return "true or false" if column.dtype.kind == "b" else "dates or times"
    if not is_asked and _is_text(table, name):
        return "text"
    return "counts the rows" if not is_asked and _counts_rows(column, codes) else ""


def _is_text(table: Table, name: str) -> bool:
    """A few numbers among remarks make no variable, and nor do dates that cannot be read."""
    if table.frame[name].dtype.kind != "O":
        return False
    filled = table.frame[name].dropna()
    sample = filled.iloc[:: max(len(filled) // 1000, 1)].astype(str)
    numbers = sum(map(is_quantity, sample)) if name in table.faults else 0
    share = max(numbers, pd.to_numeric(sample, errors="coerce").notna().sum()) / len(sample)
    return bool(share < 0.5 or 10 * len(filled) < len(table.frame))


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
