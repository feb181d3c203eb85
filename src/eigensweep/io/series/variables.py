"""Which columns of a user's table are variables, and why the others are not."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.io.cells import is_quantity
from eigensweep.io.missing import evident_codes
from eigensweep.io.series.long import check_not_long
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.series.ordering import Time, order_rows
from eigensweep.io.series.uncertainties import Errors, error_sources, errors_from
from eigensweep.io.tables import Table, names_a_run
from eigensweep.names import Names, find_column, find_columns
from eigensweep.records import Records
from eigensweep.spelling import option

UNNAMED = ("column_1", "Unnamed: 0")


def records_of(
    table: Table,
    *,
    time: Time = None,
    trajectory: Names = None,
    columns: Names = None,
    errors: Errors = None,
    needed: Collection[str] = (),
) -> Records:
    """The variables, times and runs of a table. Columns that formulas have `needed` are kept."""
    header = tuple(table.frame.columns)
    asked = find_columns(header, columns, option("columns"))
    runs = table.trajectory if trajectory is None else trajectory
    ids = find_columns(header, runs, option("trajectory"))
    clock = table.time if time is None else time and find_column(header, time, option("time"))
    sources = error_sources(table.frame, errors)
    spent = {of: f"the errors of {name}" for name, of in sources.items() if isinstance(of, str)}
    spent = {name: why for name, why in spent.items() if name not in asked}
    ordering, clocks = order_rows(table, clock, ids, {*asked, *needed, *spent})
    spent |= clocks
    placing = (ordering.clock, *ordering.ids)
    reasons = {
        name: spent.get(name) or _why_no_variable(table, name, ordering.codes, bool(asked))
        for name in asked or [name for name in header if name not in placing]
    }
    kept = [*(name for name, reason in reasons.items() if not reason), *needed]
    numbers = {name: numbers_in(table.column(name)) for name in kept}
    notes = (*table.notes, *_take_out_codes(numbers))
    set_aside = {
        name: reasons.get(name) or spent.get(name) or "not among the columns asked for"
        for name in header
        if name not in (*numbers, *placing)
    }
    known = {name: errors_from(table, name, of) for name, of in sources.items() if name in numbers}
    settings = {x: numbers_in(table.frame[x]) for x in ordering.ids if _is_setting(table.frame[x])}
    records = Records(
        numbers, known, settings, ordering, table.frame.index, set_aside, header, notes
    )
    if not asked:
        check_not_long(table, records, [*ids, *filter(names_a_run, header), str(table.file)])
    return records


def _is_setting(label: pd.Series) -> bool:
    if label.dtype.kind not in "iuf" or names_a_run(str(label.name)):
        return False
    return bool(np.median(np.diff(np.unique(label.dropna()), prepend=label.min() - 1)) != 1)


def _take_out_codes(numbers: dict[str, Floats]) -> list[str]:
    """Turn evident codes into gaps, and say so."""
    holders: dict[float, list[str]] = {}
    for name, values in numbers.items():
        for code in evident_codes(values):
            values[values == code] = np.nan
            holders.setdefault(code, []).append(name)
    return [
        f"{code:g} was read as a gap in {names[0] if len(names) == 1 else f'{len(names)} columns'}."
        for code, names in holders.items()
    ]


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
