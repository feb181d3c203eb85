"""Cutting a sweep into chunks: each axis into segments, and the grid into their products."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from eigensweep.studies.base import Axes, Sweep

MAX_CHUNK_BYTES = 250e6
MAX_CHUNKS = 2_000

Segment = tuple[Any, ...]
Tiling = dict[str, list[Segment]]


def tile(sweep: Sweep, seconds: float, finished: Mapping[str, Sequence[Segment]]) -> Tiling:
    """Segments whose products each take about `seconds`, or longer to stay near MAX_CHUNKS.

    Segments of finished chunks are kept where all their values are still wanted, so the chunks
    of an extended grid are the old ones plus some that hold new cells alone.
    """
    cost = sweep.cost
    weights = {name: dict.fromkeys(values, 1.0) for name, values in sweep.axes.items()}
    dearest_cell = cost.seconds
    for name, factors in cost.weights.items():
        most = max(factors)
        weights[name] = {v: f / most for v, f in zip(sweep.axes[name], factors, strict=True)}
        dearest_cell *= most
    total = dearest_cell * math.prod(sum(axis.values()) for axis in weights.values())
    # How many more cells fit a chunk, by time and by size, as the axes are filled from the last.
    by_time = max(seconds, total / MAX_CHUNKS) / dearest_cell
    by_size = MAX_CHUNK_BYTES / cost.stored_bytes
    tiling: Tiling = {}
    for name in reversed(sweep.axes):
        weight = weights[name]
        kept = [part for part in finished.get(name, []) if all(value in weight for value in part)]
        covered = {value for part in kept for value in part}
        new = {value: w for value, w in weight.items() if value not in covered}
        tiling[name] = [*kept, *_cut(new, by_time, by_size)]
        by_time /= max(sum(weight[value] for value in part) for part in tiling[name])
        by_size /= max(map(len, tiling[name]))
    return {name: tiling[name] for name in sweep.axes}


def _cut(weights: Mapping[Any, float], max_weight: float, max_length: float) -> Iterator[Segment]:
    """Runs of consecutive values, about equal in weight."""
    total = sum(weights.values())
    target = total / max(1, math.ceil(total / max_weight))
    segment: list[Any] = []
    filled = 0.0
    for value, weight in weights.items():
        if segment and (filled >= target or filled + weight > max_weight * (1 + 1e-9)):
            yield tuple(segment)
            segment, filled = [], 0.0
        segment.append(value)
        filled += weight
        if len(segment) + 1 > max_length:
            yield tuple(segment)
            segment, filled = [], 0.0
    if segment:
        yield tuple(segment)


def chunks(tiling: Tiling) -> Iterator[Axes]:
    for segments in product(*tiling.values()):
        yield dict(zip(tiling, segments, strict=True))
