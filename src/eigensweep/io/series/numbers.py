"""A column of a user's table as numbers, or the reason why it is none."""

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.errors import InputError


def numbers_in(column: pd.Series) -> Floats:
    """Doubles, with NaN for gaps and infinities."""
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
    return np.where(np.isfinite(values), values, np.nan)
