"""The number of mutations in a genome of independent sites: a Poisson binomial distribution."""

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.jit import kernel

BLOCK = 64  # sites whose distribution is kept whole
RAREST = 1e-30  # chances below this are dropped when blocks are joined


def poisson_binomial(same: Floats, other: Floats) -> Floats:
    """The chances of 0, 1, ... mutations, from each site's chances of none and of one.

    Beyond one block the rarest are 0, and the array ends at the last that is not.
    """
    least, chances = _convolved(same, other)
    return np.concatenate([np.zeros(least), chances])


@kernel(fastmath={"contract"})
def _convolved(same: Floats, other: Floats) -> tuple[int, Floats]:
    count = -(-same.size // BLOCK)
    blocks = np.zeros((min(BLOCK, same.size) + 1, count))
    blocks[0] = 1
    for step in range(-(-same.size // count)):
        stay, move = same[step * count : (step + 1) * count], other[step * count :]
        for number in range(step + 1, 0, -1):
            here, below = blocks[number], blocks[number - 1]
            for block in range(stay.size):
                here[block] = here[block] * stay[block] + below[block] * move[block]
        for block in range(stay.size):
            blocks[0, block] *= stay[block]
    least, chances = 0, blocks[:, 0].copy()
    for block in range(1, count):
        joined = np.zeros(chances.size + BLOCK)
        for number in range(BLOCK + 1):
            chance, shifted = blocks[number, block], joined[number:]
            if chance > RAREST:
                for at in range(chances.size):
                    shifted[at] += chance * chances[at]
        first, last = 0, joined.size - 1
        while first < last and joined[first] < RAREST:
            first += 1
        while first < last and joined[last] < RAREST:
            last -= 1
        least, chances = least + first, joined[first : last + 1]
    return least, chances
