"""Sets of variables that share enough complete rows, so that gaps cost a law only its own rows."""

from math import comb

import numpy as np
from numpy.typing import NDArray

from eigensweep.discovery.data.series import Series
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.errors import InputError

MAX_VIEWS = 6
PROBED_ROWS = 5000


def views(series: Series) -> list[Series]:
    """Parts of the series without gaps, those with the most values first.

    From each variable a set grows by the variable that costs it the fewest rows, and likewise
    without each variable. The sets that bring most columns together for the first time are kept.
    They depend on the gaps alone, so choosing them costs no significance.
    """
    present = ~np.isnan(series.values[:, :: max(len(series) // PROBED_ROWS, 1)])
    if present.all() or len(present) == 1:
        return [series.complete(series.names)]
    bits = np.packbits(present, axis=1)
    rows: dict[frozenset[int], int] = {}
    for at in np.unique(bits, axis=0, return_index=True)[1].tolist():
        fullest = next(other for other in np.argsort(-present.sum(axis=1)).tolist() if other != at)
        rows |= _grown(bits, at, []) | _grown(bits, fullest, [at])
    kept: list[frozenset[int]] = []

    def merit(chosen: frozenset[int]) -> float:
        """Its pairs and triples, less those of a kept set with at least a third of its rows."""
        shared = [len(chosen & other) for other in kept if 3 * rows[other] >= rows[chosen]]
        new = comb(len(chosen) + 1, 3) - comb(max(shared, default=0) + 1, 3)
        return new ** (2 / 3) * max(rows[chosen] - 2 * len(chosen), 1) ** 0.5

    while rows and len(kept) < MAX_VIEWS and merit(best := max(rows, key=merit)):
        kept.append(best)
    parts = [series.complete({series.names[at] for at in chosen}) for chosen in kept]
    parts = [part for part in parts if part.freedom >= len(part.names) + SPARE_ROWS]
    if not parts:
        raise InputError(
            "data: no two columns have enough rows in common: give measurements that were made "
            "at the same times."
        )
    return parts


def _grown(bits: NDArray[np.uint8], first: int, barred: list[int]) -> dict[frozenset[int], int]:
    chosen, shared, rows = [first], bits[first], {}
    while len(chosen) + len(barred) < len(bits):
        counts = np.bitwise_count(bits & shared).sum(axis=1, dtype=int)
        counts[chosen + barred] = -1
        chosen.append(int(counts.argmax()))
        if counts.max() <= len(chosen) + SPARE_ROWS:
            break
        shared = shared & bits[chosen[-1]]
        rows[frozenset(chosen)] = int(counts.max())
    return rows
