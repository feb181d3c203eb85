"""Codes such as -9999, which stand for a gap."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats

MissingValue = float | str | Sequence[float | str] | None

_NINES = re.compile(r"-?(?:9{2,}(?:\.9+)?|\d9{3,}|7{4,}|8{4,})|-999\.25")
FAR = 10
"""A repeated value that lies so many ranges from all others is a code, however it is spelt."""
MIN_LEVELS = 10


def codes_in(given: MissingValue) -> list[str]:
    return (
        [] if given is None else [str(code).strip() for code in np.ravel(np.array(given, object))]
    )


def as_gaps(column: pd.Series, codes: Collection[str]) -> pd.Series:
    """The column with gaps for the codes. -9999 also matches -9999.0."""
    if not codes or column.dtype.kind not in "iufO":
        return column
    numbers = pd.to_numeric(pd.Series([code.replace(",", ".") for code in codes]), errors="coerce")
    typed = numbers.astype(column.dtype) if column.dtype.kind == "f" else numbers
    return column.mask(column.isin([*codes, *typed.dropna()]))


def evident_codes(values: Floats) -> list[float]:
    """The values that cannot be measurements, by their spelling and distance from the rest."""
    present = values[~np.isnan(values)]
    levels, counts = np.unique(present, return_counts=True)
    found = []
    while levels.size:
        suspects = (0, levels.size - 1, int(counts.argmax()))
        if (at := next((at for at in suspects if _is_code(levels, counts, at)), None)) is None:
            break
        found.append(float(levels[at]))
        levels, counts = np.delete(levels, at), np.delete(counts, at)
    return found


def _is_code(levels: Floats, counts: np.ndarray, at: int) -> bool:
    value, count = levels[at], counts[at]
    is_nines = bool(_NINES.fullmatch(f"{value:.7g}"))
    if not is_nines and not (value and count > 1):
        return False
    others = np.delete(levels, at)
    if not others.size:
        return is_nines and value < 0
    # Another code at the far end must not pass for the range of the measurements.
    inner = others[1:-1] if others.size >= MIN_LEVELS else others
    gap, extent = np.abs(others - value).min(), np.ptp(inner)
    if not is_nines:
        return bool(others.size >= MIN_LEVELS and gap > FAR * extent)
    if value <= -999 and (gap > extent / FAR or count > 2 * np.delete(counts, at).max()):
        return True
    is_outside = at in (0, others.size) and (count > 1 or value < 0 or value >= 999)
    return bool(is_outside and (gap > extent or value < 0 <= others[0]))
