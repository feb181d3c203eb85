"""Long format: one column names the variable of each row, and another holds its value."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.tables import Table
from eigensweep.names import Names, find_columns, folded, unique_names
from eigensweep.records import Records
from eigensweep.spelling import option

MAX_LABELS = 1000


def widened(table: Table, long: Names) -> Table:
    """A column for each variable. The other columns stay if the variables share their values."""
    place, frame = option("long"), table.with_labels()
    pair = find_columns(frame.columns, long, place)
    if len(pair) != 2:
        raise InputError(f"{place}: give two columns: that of the names, then that of the values.")
    label, value = pair
    frame = frame.assign(**{value: numbers_in(table.column(value))}).dropna(subset=pair)
    if (count := frame[label].nunique()) > MAX_LABELS:
        raise InputError(f"{place}: {label} holds {count:,} names: give the column of names first.")
    others = [name for name in frame.columns if name not in pair]
    keys = _keys(frame, label, others)
    rows = frame.groupby(keys, sort=False, dropna=False)
    shared = [name for name in others if name in keys or rows[name].nunique().max() <= 1]
    wide = frame.assign(**{keys[0]: rows.ngroup()}).pivot(
        index=keys[0], columns=label, values=value
    )
    wide = wide[frame[label].unique()]
    firsts = rows.head(1)[shared]
    wide.columns = unique_names([*shared, *map(str, wide.columns)])[len(shared) :]
    joined = pd.concat([firsts, wide.set_axis(firsts.index)], axis=1)
    return replace(table, frame=joined, spellings={})


def _keys(frame: pd.DataFrame, label: str, others: list[str]) -> list[str]:
    """The columns that tell a variable's values apart. Units, flags and counters add nothing."""
    keys = others
    for name in sorted(others, key=lambda name: -frame[name].nunique()):
        fewer = [key for key in keys if key != name]
        if fewer and not frame.duplicated([*fewer, label]).any():
            keys = fewer
    remedy = "add a column that tells the measurements apart, such as the time or the run"
    if not keys:
        raise InputError(f"{option('long')}: nothing says which values belong together: {remedy}.")
    if len(repeated := frame[label][frame.duplicated([*keys, label]).to_numpy()]):
        place = f"{frame.index.name or 'row'} {repeated.index[0]}"
        raise InputError(f"{place}: is a second value of {repeated.iloc[0]}: {remedy}.")
    return keys


def check_not_long(table: Table, records: Records, named: Collection[str]) -> None:
    """Refuse a lone column of values if text beside it may name their variables."""
    called = [name for name in records.numbers if folded(name) in ("value", "values")]
    values = list(records.numbers) if len(records.numbers) == 1 else called
    labels = [
        name
        for name, column in table.frame.items()
        if values and name not in named and column.dtype.kind == "O" and not column.hasnans
        if 2 <= column.nunique() <= len(column) / 5
    ]
    if labels:
        label = next((name for name in labels if name in records.ordering.ids), labels[-1])
        raise InputError(
            f"the table may be in long format, with the variables named in {label}: if so, give "
            f"{option('long', f'{label},{values[0]}')}. If {label} tells runs apart, give "
            f"{option('trajectory', label)}."
        )
