"""The typed table that `io` hands to the science."""

from dataclasses import dataclass

import pandas as pd

from eigensweep.arrays import Floats, Integers


@dataclass(frozen=True)
class Ordering:
    """For each row, its time and the code of its trajectory: NaN and -1 if it has none."""

    times: Floats
    codes: Integers
    labels: tuple[str, ...]
    """The label of each code."""
    ids: tuple[str, ...]
    """The columns that the labels come from."""
    clock: str | None = None
    """The column that the times come from. Without one they count the rows."""
    is_dated: bool = False
    is_sequence: bool = True
    """False if the order of the rows means nothing."""


@dataclass(frozen=True)
class Records:
    """Columns of doubles with NaN for gaps, in the rows' own order."""

    numbers: dict[str, Floats]
    errors: dict[str, Floats]
    """The standard errors of the columns that have any."""
    settings: dict[str, Floats]
    """Labels of runs that may be quantities, as a stiffness is and a serial number is not."""
    ordering: Ordering
    row_labels: pd.Index
    set_aside: dict[str, str]
    """Why each other column is no variable."""
    header: tuple[str, ...]
    notes: tuple[str, ...]
