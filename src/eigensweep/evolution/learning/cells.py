"""Kernels on the cells into which sets of splits cut the inputs.

`splits` is (hypothesis, split), and `sides` (split, row) is 1 where a row lies above a split. A
row's cell is the binary number of its sides.
"""

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import kernel

Sides = NDArray[np.uint8]
Votes = NDArray[np.int32]
FEW_CELLS = 8  # up to here, a vectorised pass for each cell beats one scattered pass
BLOCK = 1024  # rows whose cells and sums stay in the fastest cache


@kernel(inline="always")
def _locate(splits: Integers, sides: Sides, start: int, cell: NDArray[np.uint32]) -> None:
    cell[:] = 0
    for at, split in enumerate(splits):
        side, bit = sides[split, start : start + cell.size], np.uint32(1 << at)
        for row in range(cell.size):
            cell[row] += bit * side[row]


@kernel()
def tally(splits: Integers, sides: Sides, votes: Votes) -> Integers:
    """The sum of the rows' votes in each (hypothesis, cell)."""
    sums = np.zeros((len(splits), 1 << splits.shape[1]), np.int64)
    for start in range(0, votes.size, BLOCK):
        block = votes[start : start + BLOCK]
        cell = np.empty(block.size, np.uint32)
        for hypothesis in range(len(splits)):
            _locate(splits[hypothesis], sides, start, cell)
            own = sums[hypothesis]
            if own.size > FEW_CELLS:
                for row in range(block.size):
                    own[cell[row]] += block[row]
                continue
            for wanted in range(own.size):
                total = np.int32(0)
                for row in range(block.size):
                    total = np.int32(total + (block[row] if cell[row] == np.uint32(wanted) else 0))
                own[wanted] += total
    return sums


@kernel()
def add_answers(
    splits: Integers, sides: Sides, answers: Floats, weights: Floats, sums: Floats
) -> None:
    """Add the `answers` of each (hypothesis, cell) to the `sums` of each (population, row)."""
    for start in range(0, sides.shape[1], BLOCK):
        cell = np.empty(min(BLOCK, sides.shape[1] - start), np.uint32)
        answer = np.empty(cell.size)
        for hypothesis in range(len(splits)):
            if not weights[:, hypothesis].any():
                continue
            _locate(splits[hypothesis], sides, start, cell)
            for row in range(cell.size):
                answer[row] = answers[hypothesis, cell[row]]
            for population, weight in enumerate(weights[:, hypothesis]):
                own = sums[population, start : start + cell.size]
                for row in range(cell.size):
                    own[row] += weight * answer[row]
