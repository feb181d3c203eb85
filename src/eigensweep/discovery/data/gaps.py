"""Sets of variables that share enough complete rows, so that gaps cost a law only its own rows."""

import numpy as np

from eigensweep.discovery.data.series import Series
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.errors import InputError

MAX_VIEWS = 6
PROBED_ROWS = 20_000


def views(series: Series) -> list[Series]:
    """Parts of the series without gaps, those with the most values first.

    From each variable a set grows by the variable that costs it the fewest rows. A set is kept
    unless a larger one has at least a third of its rows.
    """
    present = ~np.isnan(series.values[:, :: max(len(series) // PROBED_ROWS, 1)])
    if present.all():
        return [series.complete(series.names)]
    rows: dict[frozenset[int], int] = {}
    for first in np.unique(present, axis=0, return_index=True)[1]:
        rows |= _grown(present, int(first))
    kept: list[frozenset[int]] = []
    for chosen in sorted(rows, key=lambda chosen: (-len(chosen), -rows[chosen])):
        if not any(chosen < other and 3 * rows[other] >= rows[chosen] for other in kept):
            kept.append(chosen)
    kept.sort(key=lambda chosen: -(len(chosen) ** 2) * rows[chosen] ** 0.5)
    parts = [series.complete({series.names[at] for at in chosen}) for chosen in kept[:MAX_VIEWS]]
    parts = [part for part in parts if part.freedom >= len(part.names) + SPARE_ROWS]
    if not parts:
        raise InputError(
            "data: no two columns have enough rows in common: give measurements that were made "
            "at the same times."
        )
    return parts


def _grown(present: np.ndarray, first: int) -> dict[frozenset[int], int]:
    chosen, shared, rows = [first], present[first], {}
    while len(chosen) < len(present):
        counts = np.count_nonzero(present & shared, axis=1)
        counts[chosen] = -1
        chosen.append(int(counts.argmax()))
        if counts.max() <= len(chosen) + SPARE_ROWS:
            break
        shared = shared & present[chosen[-1]]
        rows[frozenset(chosen)] = int(counts.max())
    return rows
