"""What is reported of a population on the full sequence space, in one pass over it."""

import math
from dataclasses import dataclass

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import kernel
from eigensweep.quasispecies.sequences.genotypes import Genotypes, distances, middle

TIE = 1 + 1e-7  # frequencies closer than this rank by their index, so rounding cannot reorder them


@dataclass(frozen=True)
class Count:
    class_frequency: Floats
    entropy: float
    participation_ratio: float
    commonest: Integers
    commonest_frequency: Floats
    unmeasured: float = math.nan
    distribution: Floats | None = None


class Census:
    """Counts populations of one landscape, by their distance from its master."""

    def __init__(self, landscape: Genotypes, commonest: int, distribution: bool = False) -> None:
        self.landscape, self.keeps_distribution = landscape, distribution
        shape, master = landscape.fitness.shape, landscape.master_letters
        split = middle(shape)
        self.row_distance = distances(shape[:split], master[:split]).astype(np.int64)
        self.column_distance = distances(shape[split:], master[split:])
        self.split, self.classes = split, len(shape) + 1
        self.commonest = min(commonest, landscape.fitness.size)

    def __call__(self, states: Floats, unmeasured: Floats) -> Count:
        """Amounts need not sum to 1. `unmeasured` holds those outside the array, by distance."""
        population = self.landscape.by_genotype(states)
        sums = np.zeros((self.split + 1, self.column_distance.size))
        index, amount = np.zeros(self.commonest, np.int64), np.full(self.commonest, -1.0)
        rows = population.reshape(self.row_distance.size, -1)
        squares, surprise = _count(rows, self.row_distance, sums, index, amount)
        if (multiplicity := self.landscape.multiplicity) is not None:
            each, amount[:] = population / multiplicity, -1
            _count(each.reshape(rows.shape), self.row_distance, sums.copy(), index, amount)
            squares = float(population @ each)
            surprise -= float(population @ np.log(multiplicity))
        distance = np.arange(self.split + 1)[:, None] + self.column_distance
        classes = np.bincount(distance.ravel(), sums.ravel(), self.classes).astype(float)
        kept = classes.sum()
        classes[: unmeasured.size] += unmeasured
        total = classes.sum()
        return Count(
            classes / total,
            max(0.0, math.log(kept) - surprise / kept),
            kept**2 / squares,
            index,
            amount / total,
            unmeasured.sum() / total,
            population / total if self.keeps_distribution else None,
        )


@kernel(inline="always", fastmath={"contract"})
def _log(x: float) -> float:
    """ln x to 1e-13, finite at 0, in a form that vectorises."""
    bits = np.float64(x).view(np.int64)
    # x = m·2^e, with m between √½ and √2.
    biased = (bits + 0x95F619980C433) >> 52
    mantissa = np.int64(bits - ((biased - 1023) << 52)).view(np.float64)
    exponent = np.float64(np.int32(biased - 1023))
    z = (mantissa - 1) / (mantissa + 1)
    w = z * z
    v = w * w
    even = 2 + v * (2 / 5 + v * (2 / 9 + v * (2 / 13)))
    odd = 2 / 3 + v * (2 / 7 + v * (2 / 11 + v * (2 / 15)))
    return exponent * math.log(2) + z * (even + w * odd)


@kernel(fastmath={"reassoc", "contract"})
def _add_row(row: Floats, sums: Floats, least: float) -> tuple[float, float, int]:
    squares = surprise = 0.0
    above = 0
    for i in range(row.size):
        x = row[i]
        sums[i] += x
        squares += x * x
        surprise += x * _log(x)
        above += x > least
    return squares, surprise, above


@kernel()
def _count(
    rows: Floats, row_distance: Integers, sums: Floats, index: Integers, amount: Floats
) -> tuple[float, float]:
    """Fill the sums by distance and the list of the commonest, and return Σx² and Σx ln x."""
    squares = surprise = 0.0
    for r in range(len(rows)):
        row = rows[r]
        row_squares, row_surprise, above = _add_row(row, sums[row_distance[r]], amount[-1] * TIE)
        squares += row_squares
        surprise += row_surprise
        for i in range(row.size if above else 0):
            place = amount.size
            while place > 0 and row[i] > amount[place - 1] * TIE:
                place -= 1
                if place + 1 < amount.size:
                    index[place + 1], amount[place + 1] = index[place], amount[place]
            if place < amount.size:
                index[place], amount[place] = r * row.size + i, row[i]
    return squares, surprise
