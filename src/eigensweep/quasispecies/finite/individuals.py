"""A population of individuals, each with its own genome."""

import math

import numpy as np
from numpy.random import Generator

from eigensweep.arrays import Floats, Integers
from eigensweep.quasispecies.finite import genomes as kernels
from eigensweep.quasispecies.finite.generations import draw_parents
from eigensweep.quasispecies.finite.genomes import DISTANCE, LINE, TRAIT, WORDS, Pool
from eigensweep.quasispecies.finite.limits import AS_FIT
from eigensweep.quasispecies.heredity import Heredity

SPARE_GENERATIONS = 4  # the pool has room for so many before it is compacted again


class Individuals:
    """Wright–Fisher generations for any length of sequence, at a cost that grows with `size`."""

    def __init__(self, heredity: Heredity, size: int, recombination: float) -> None:
        self.heredity, self.size, self.recombination = heredity, size, recombination
        self.length, states = heredity.effects.shape
        self.bits = 1 << ((states - 1).bit_length() - 1).bit_length() if states > 1 else 1
        self.blocks = -(-self.length * self.bits // (64 * WORDS))
        self.effects = np.stack([heredity.effects, heredity.is_mutant], axis=-1)
        changes = heredity.copying.reshape(-1, states, states) * (1 - np.eye(states))
        limits = changes.cumsum(axis=1).transpose(0, 2, 1)
        self.highest_rate = min(float(limits.max()), 1.0)
        self.limits = np.ascontiguousarray(limits / (self.highest_rate or 1))
        self.has_one_outcome = bool(np.isin(self.limits, (0, 1)).all())
        self.gains_from_threads = size > 5000

    @property
    def working_bytes(self) -> float:
        """The most that a run needs, when no two genomes share a block that they could change."""
        events = self.length * self.highest_rate + self.recombination
        pool = 2 * (self.blocks + SPARE_GENERATIONS * events) * 8 * LINE
        return self.size * (pool + 8 * self.blocks + 50 * events + 80)

    def run(self, generations: int, generator: Generator, floor: float) -> Floats:
        """Log mean fitness, master frequency, mean distance and peak frequency by generation.

        The run ends early, and leaves NaN, once the last is at most `floor`.
        """
        course = np.full((generations + 1, 4), np.nan)
        population = _Population(self, generator)
        master, log_master = self.heredity.relative_fitness(population.sums[0, :1])
        peak = AS_FIT * master[0]
        for record in course:
            trait, distance = population.sums
            fitness, log_scale = self.heredity.relative_fitness(trait)
            total = fitness.sum()
            record[0] = log_scale + math.log(total / self.size) if total else -math.inf
            record[1] = np.count_nonzero(distance == 0) / self.size
            viable = distance if fitness.all() else distance[fitness > 0]
            record[2] = viable.sum() / viable.size if total else math.nan
            least = peak * math.exp(min(log_master - log_scale, 1))
            record[3] = np.count_nonzero(fitness >= least) / self.size
            if not total or record[3] <= floor:
                break
            population.reproduce(fitness)
        return course


class _Population:
    def __init__(self, model: Individuals, generator: Generator) -> None:
        self.model, self.generator = model, generator
        self.pool, self.used = _master_blocks(model, generator), model.blocks
        self.genomes = np.tile(np.arange(model.blocks, dtype=np.int32), (model.size, 1))
        self.sums = np.zeros((2, model.size))
        self.sums[0] = self.pool.view(np.float64)[: self.used, TRAIT].sum()
        self._counts = np.empty(model.size, np.int64)

    def reproduce(self, fitness: Floats) -> None:
        model, generator, counts = self.model, self.generator, self._counts
        crossed, _ = _bernoulli(model.size, 1, model.recombination, generator)
        # Every site is tried at the highest rate, and a draw thins that to its own.
        children, sites = _bernoulli(model.size, model.length, model.highest_rate, generator)
        self._make_room(crossed.size + sites.size)
        genomes, sums, chosen = self.genomes, self.sums, np.empty_like(crossed)
        draw_parents(fitness, generator, counts, chosen)
        mates = genomes.take(chosen, axis=0)  # copies, since heirs take their parents' places
        kernels.inherit(counts, genomes, sums)
        if crossed.size:
            cuts = generator.integers(1, model.length, crossed.size)
            events = crossed, mates, cuts, model.effects, model.bits
            self.used = kernels.recombine(self.pool, self.used, genomes, sums, *events)
        draws = np.zeros(sites.size) if model.has_one_outcome else generator.random(sites.size)
        changes = children, sites, draws, model.limits, model.effects
        self.used = kernels.mutate(self.pool, self.used, genomes, sums, *changes, model.bits)

    def _make_room(self, needed: int) -> None:
        if self.used + needed <= len(self.pool):
            return
        self.used = kernels.compact(self.pool, self.used, self.genomes)
        wanted = self.used + SPARE_GENERATIONS * needed + self.genomes.size // 8
        if wanted > len(self.pool):
            larger = _empty_pool(wanted + wanted // 2)
            larger[: self.used] = self.pool[: self.used]
            self.pool = larger


def _bernoulli(
    rows: int, columns: int, chance: float, generator: Generator
) -> tuple[Integers, Integers]:
    """The rows and columns of the successes in a table of independent trials."""
    if chance == 0:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    mean = rows * columns * chance
    waits = generator.standard_exponential(int(mean + 3 * math.sqrt(mean) + 2))
    while (found := kernels.successes(waits, chance, rows, columns))[0][-1] < rows:
        waits = np.append(waits, generator.standard_exponential(waits.size))
    count = found[0].searchsorted(rows)
    return found[0][:count], found[1][:count]


def _empty_pool(blocks: int) -> Pool:
    """Room for blocks that start on cache lines."""
    words = np.empty((blocks + 1) * LINE, np.uint64)
    start = -words.ctypes.data // 8 % LINE
    return words[start : start + blocks * LINE].reshape(blocks, LINE)


def _master_blocks(model: Individuals, generator: Generator) -> Pool:
    """One genome that spells the master, with its codons drawn at random."""
    ranks = (~model.heredity.is_mutant).cumsum(axis=1)
    master = (ranks > generator.integers(ranks[:, -1])[:, None]).argmax(axis=1)
    per_word = 64 // model.bits
    padding = 0, model.blocks * WORDS * per_word - model.length
    states = np.pad(master, padding).astype(np.uint64).reshape(-1, WORDS, per_word)
    effects = np.pad(model.heredity.effects[np.arange(model.length), master], padding)
    pool = _empty_pool(model.blocks)
    pool[:, :WORDS] = (states << np.arange(0, 64, model.bits, dtype=np.uint64)).sum(axis=-1)
    pool.view(np.float64)[:, TRAIT] = effects.reshape(model.blocks, -1).sum(axis=1)
    pool.view(np.float64)[:, DISTANCE] = 0
    return pool
