"""The blocks in which a variable is compressed and written. They depend on its shape alone."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

COMPRESSED_BLOCK = 2**17
BLOCKS_PER_WRITE = 64

Block = tuple[slice, ...]


def compressed_shape(shape: Sequence[int]) -> list[int]:
    return _contiguous(shape, COMPRESSED_BLOCK)


def blocks(shape: Sequence[int]) -> Iterator[Block]:
    """Regions that tile the shape, each made of whole compressed blocks."""
    if not all(shape):
        return
    unit = compressed_shape(shape)
    counts = [math.ceil(size / step) for size, step in zip(shape, unit, strict=True)]
    steps = [n * step for n, step in zip(_contiguous(counts, BLOCKS_PER_WRITE), unit, strict=True)]
    yield from product(
        *(
            [slice(start, min(start + step, size)) for start in range(0, size, step)]
            for size, step in zip(shape, steps, strict=True)
        )
    )


def _contiguous(shape: Sequence[int], cells: int) -> list[int]:
    """The largest block of at most `cells` that is contiguous in memory."""
    return [
        max(1, min(size, cells // math.prod(shape[axis + 1 :]))) for axis, size in enumerate(shape)
    ]
