"""Kernels for one generation of counts: selection, crossover and the multinomial draw."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import kernel

GROUP = 64
DRAWS_PER_BINOMIAL = 10  # one binomial variate costs about as much as so many single draws


@kernel()
def multinomial(weights: Floats, size: int, generator: Generator, counts: Integers) -> None:
    """Fill `counts` with `size` draws, in proportion to weights that are not all zero.

    Binomial variates share the draws among groups of types, and within a crowded group. The
    cost is thus bounded by the number of types, and falls with the number of draws.
    """
    groups = (weights.size + GROUP - 1) // GROUP
    masses, shares = np.empty(groups), np.empty(groups, np.int64)
    for group in range(groups):
        masses[group] = _total(weights[group * GROUP : (group + 1) * GROUP])
    running = np.empty(max(groups, GROUP * (1 + DRAWS_PER_BINOMIAL)))
    _by_binomials(masses, size, generator, shares, running)
    counts[:] = 0
    for group in range(groups):
        if not shares[group]:
            continue
        own = slice(group * GROUP, (group + 1) * GROUP)
        if shares[group] > DRAWS_PER_BINOMIAL * weights[own].size:
            _by_binomials(weights[own], shares[group], generator, counts[own], running)
        else:
            _one_by_one(weights[own], shares[group], generator, counts[own], running)


@kernel()
def draw_parents(fitness: Floats, generator: Generator, counts: Integers, mates: Integers) -> None:
    """Fill `counts` with each individual's heirs, and `mates` with second parents, shuffled."""
    if mates.size:
        multinomial(fitness, mates.size, generator, counts)
        drawn = 0
        for parent in range(counts.size):
            for _ in range(counts[parent]):  # Fisher and Yates's shuffle, inside out
                place = int(generator.random() * (drawn + 1))
                mates[drawn] = mates[place]
                mates[place] = parent
                drawn += 1
    multinomial(fitness, counts.size, generator, counts)


@kernel(fastmath={"reassoc"})
def _total(weights: Floats) -> float:
    total = 0.0
    for at in range(weights.size):
        total += weights[at]
    return total


@kernel()
def _by_binomials(
    weights: Floats, size: int, generator: Generator, counts: Integers, left: Floats
) -> None:
    total = 0.0
    for at in range(weights.size - 1, -1, -1):  # summed from the end, so that nothing cancels
        total += weights[at]
        left[at] = total
    for at in range(weights.size):
        drawn = size > 0 and weights[at] > 0
        counts[at] = generator.binomial(size, weights[at] / left[at]) if drawn else 0
        size -= counts[at]


@kernel()
def _one_by_one(
    weights: Floats, size: int, generator: Generator, counts: Integers, below: Floats
) -> None:
    total = 0.0
    for at in range(weights.size):
        below[at] = total
        total += weights[at]
    below[weights.size : GROUP] = total
    highest = np.nextafter(total, 0)
    points = below[GROUP : GROUP + size]
    for at in range(size):
        points[at] = min(total * generator.random(), highest)
    for point in points:
        found = np.uint64(0)
        for step in range(5, -1, -1):  # a binary search of the group, without branches
            found += np.uint64(below[found + (np.uint64(1) << step)] <= point) << np.uint64(step)
        counts[found] += 1


@kernel(fastmath={"reassoc"})
def select(
    counts: Integers,
    fitness: Floats,
    distance: NDArray[np.int32],
    peak: float,
    parents: Floats,
    record: Floats,
) -> None:
    """The types' shares of the offspring, and a `record` of the population.

    It holds the total fitness, the number of masters, the mean distance of the viable, and the
    number whose fitness reaches `peak`.
    """
    total, masters, viable, distances, on_peak = 0.0, 0, 0, 0, 0
    for at in range(counts.size):
        parents[at] = counts[at] * fitness[at]
        total += parents[at]
        masters += counts[at] * (distance[at] == 0)
        on_peak += counts[at] * (fitness[at] >= peak)
        alive = counts[at] * (fitness[at] > 0)
        viable += alive
        distances += alive * distance[at]
    record[0], record[1], record[2], record[3] = total, masters, distances / viable, on_peak
    if total > 0:
        parents *= 1 / total


@kernel(fastmath={"reassoc", "contract"})
def cross(parents: Floats, shape: Integers, chance: float) -> Floats:
    """The frequencies after a share `chance` was joined to another at a random crossover point."""
    mixed, weight = (1 - chance) * parents, chance / (shape.size - 1)
    heads = 1
    for letters in shape[:-1]:
        heads *= letters
        table, joined = parents.reshape(heads, -1), mixed.reshape(heads, -1)
        head, tail = np.zeros(heads), np.zeros(table.shape[1])
        for row in range(heads):
            for column in range(tail.size):
                head[row] += table[row, column]
                tail[column] += table[row, column]
        for row in range(heads):
            for column in range(tail.size):
                joined[row, column] += weight * head[row] * tail[column]
    return mixed


@kernel()
def run_by_matrix(
    counts: Integers,
    fitness: Floats,
    distance: NDArray[np.int32],
    peak: float,
    offspring: Floats,
    generator: Generator,
    fewest_on_peak: float,
    records: Floats,
) -> None:
    """Many generations of few types. `offspring` holds the chances (from, to) of mutation."""
    size, parents, expected = int(counts.sum()), np.empty(counts.size), np.empty(counts.size)
    for record in records:
        select(counts, fitness, distance, peak, parents, record)
        if record[0] == 0 or record[3] <= fewest_on_peak:
            return
        expected[:] = 0
        for parent in range(counts.size):
            if parents[parent] > 0:
                for child in range(counts.size):
                    expected[child] += parents[parent] * offspring[parent, child]
        multinomial(expected, size, generator, counts)
