"""The columns and rows of a table that a learning problem uses."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.errors import InputError, check_kind
from eigensweep.evolution.limits import FEWEST_ROWS
from eigensweep.names import find_column


def check_table(table: object, name: str) -> None:
    check_kind(table, pd.DataFrame, name, "a pandas DataFrame, such as read_table returns")


def usable(
    table: pd.DataFrame, target: Hashable, columns: Sequence[Hashable] | None
) -> tuple[pd.DataFrame, Hashable, list[Hashable]]:
    """The rows without gaps, the target and the inputs.

    By default the inputs are all columns of numbers that vary, and that are more than half full.
    """
    check_table(table, "table")
    target = find_column(table.columns, target, "target")
    if columns is None:
        numeric = table.select_dtypes(["number", "bool"])
        fit = (numeric.nunique() > 1) & (numeric[table[target].notna()].notna().mean() > 0.5)
        inputs = [name for name in numeric if name != target and fit[name]]
    else:
        typed = columns if pd.api.types.is_list_like(columns) else [columns]
        inputs = list(dict.fromkeys(find_column(table.columns, name, "columns") for name in typed))
    if target in inputs:
        raise InputError(f"columns: {target} is the target: leave it out of the inputs.")
    if not inputs:
        raise InputError(f"columns: give at least one column of numbers other than {target}.")
    rows = table[[*inputs, target]].dropna()
    if len(rows) < FEWEST_ROWS:
        emptiest = table[[*inputs, target]].isna().sum().idxmax()
        raise InputError(
            f"table: only {len(rows)} rows have no gap, and {FEWEST_ROWS} are needed: "
            f"give more rows, or leave out columns with gaps, such as {emptiest}."
        )
    numbers(rows, inputs)
    return rows, target, inputs


def numbers(rows: pd.DataFrame, columns: Sequence[Hashable]) -> Floats:
    """These columns as an array of finite numbers."""
    values = np.empty((len(rows), len(columns)))
    for at, name in enumerate(columns):
        column = rows[name if name in rows else find_column(rows.columns, name, "rows")]
        if column.dtype.kind not in "biuf":
            raise InputError(f"column {name}: does not hold numbers: code it as such, or omit it.")
        values[:, at] = column.to_numpy(np.float64, na_value=np.nan)
    if not np.isfinite(values).all():
        row, at = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"{rows.index.name or 'row'} {rows.index[row]}, column {columns[at]}: "
            f"is {values[row, at]}: give a finite number, or drop the row."
        )
    return values
