"""Kernels on genomes that share their unchanged stretches, by copy on write.

A genome is a row of indices into a pool of blocks. A block fills one cache line: six words of
packed states, then the sums of its sites' effects on the trait and on the distance. So a
mutation copies one block, whatever the length of the genome.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import kernel

Pool = NDArray[np.uint64]
Genomes = NDArray[np.int32]
WORDS, TRAIT, DISTANCE, LINE = 6, 6, 7, 8
AHEAD = 16  # events whose blocks are already on their way from memory
ONE = np.uint64(1)

intrinsic: Callable[[Any], Any] = extending.intrinsic


@intrinsic
def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.int64(word), emit


@intrinsic
def _prefetch(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, byte), [offset])
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        builder.call(prefetch, [address, flag(0), flag(3), flag(1)])  # to read, and keep, data

    return types.void(table, types.int64), emit


@kernel(inline="always")
def _state(word: np.uint64, shift: int, bits: int) -> np.uint64:
    return (word >> np.uint64(shift)) & ((ONE << np.uint64(bits)) - ONE)


@kernel(inline="always")
def _copy(pool: Pool, source: int, target: int) -> None:
    for word in range(LINE):
        pool[target, word] = pool[source, word]


@kernel()
def successes(waits: Floats, chance: float, rows: int, columns: int) -> tuple[Integers, Integers]:
    """The row and column of each success in a table of Bernoulli trials, one for each wait.

    The waits are exponential variates. Successes may lie beyond the last row.
    """
    row, column = np.empty(waits.size, np.int64), np.empty(waits.size, np.int64)
    scale, position = -1 / math.log1p(-chance), -1
    for at, wait in enumerate(waits):
        position = min(position + 1 + int(min(scale * wait, rows * columns)), rows * columns)
        column[at] = position
    for at in range(waits.size):
        row[at] = (column[at] + 0.5) / columns  # exact below 2⁵¹, and vectorised
        column[at] -= row[at] * columns
    return row, column


@kernel()
def inherit(
    counts: Integers, genomes: Genomes, sums: Floats, heirs: Genomes, their_sums: Floats
) -> None:
    """Give each parent's genome and sums to as many `heirs` as it counts."""
    parent_of = np.zeros(counts.size + 1, np.int32)
    born = 0
    for parent in range(counts.size):  # without a loop over each count, whose end mispredicts
        parent_of[born] = parent
        born += counts[parent]
    parent = 0
    for heir in range(counts.size):
        parent = max(parent, parent_of[heir])
        their_sums[0, heir], their_sums[1, heir] = sums[0, parent], sums[1, parent]
        for block in range(genomes.shape[1]):
            heirs[heir, block] = genomes[parent, block]


@kernel()
def recombine(
    pool: Pool,
    used: int,
    genomes: Genomes,
    sums: Floats,
    parents: Genomes,
    children: Integers,
    mates: Integers,
    cuts: Integers,
    effects: Floats,
    bits: int,
) -> int:
    """Give each child its mate's sites on one side of the cut. Returns the blocks in use.

    Both parents are drawn alike, so either side will do: it is the one with less to compare.
    """
    totals, site_bits = pool.view(np.float64), _trailing_zeros(bits)
    lowest_bits = ~np.uint64(0) // ((ONE << np.uint64(bits)) - ONE)  # one for each site of a word
    for event, child in enumerate(children):
        soon = min(event + AHEAD, children.size - 1)
        _prefetch(parents, mates[min(soon + AHEAD, mates.size - 1)])
        for block in range(min(genomes.shape[1], 4)):
            block = (cuts[soon] << site_bits >> 6) // WORDS + block - 1
            block = min(max(block, 0), genomes.shape[1] - 1)
            _prefetch(pool, genomes[children[soon], block])
            _prefetch(pool, parents[mates[soon], block])
        mate, cut = mates[event], cuts[event] << site_bits
        block, word = divmod(cut >> 6, WORDS)
        takes_head = word < WORDS // 2
        trait, distance = 0.0, 0.0
        for whole in range(
            0 if takes_head else block + 1, block if takes_head else genomes.shape[1]
        ):
            own, other = genomes[child, whole], parents[mate, whole]
            trait += totals[other, TRAIT] - totals[own, TRAIT]
            distance += totals[other, DISTANCE] - totals[own, DISTANCE]
            genomes[child, whole] = other
        sums[0, child] += trait
        sums[1, child] += distance
        own, other = genomes[child, block], parents[mate, block]
        if own == other:
            continue
        _copy(pool, own, used)
        head = (ONE << np.uint64(cut & 63)) - ONE
        trait, distance = 0.0, 0.0
        for at in range(0 if takes_head else word, word + 1 if takes_head else WORDS):
            old, new = pool[own, at], pool[other, at]
            changes = old ^ new
            if at == word:
                changes &= head if takes_head else ~head
            pool[used, at] = old ^ changes
            for step in range(site_bits):
                changes |= changes >> np.uint64(1 << step)
            changes &= lowest_bits
            while changes:
                shift = _trailing_zeros(changes)
                site = np.uint64((block * WORDS + at) * 64 + shift >> site_bits)
                was, now = _state(old, shift, bits), _state(new, shift, bits)
                trait += effects[site, now, 0] - effects[site, was, 0]
                distance += effects[site, now, 1] - effects[site, was, 1]
                changes &= changes - ONE
        totals[used, TRAIT] += trait
        totals[used, DISTANCE] += distance
        sums[0, child] += trait
        sums[1, child] += distance
        genomes[child, block] = used
        used += 1
    return used


@kernel()
def mutate(
    pool: Pool,
    used: int,
    genomes: Genomes,
    sums: Floats,
    children: Integers,
    sites: Integers,
    draws: Floats,
    limits: Floats,
    effects: Floats,
    bits: int,
) -> int:
    """Change each site to the first state whose limit is above its uniform draw, if there is one.

    `limits` is (site, from, to), or serves all sites. Returns the blocks in use.
    """
    totals, fresh = pool.view(np.float64), used
    sites_per_word = 6 - _trailing_zeros(bits)  # its logarithm
    for event, child in enumerate(children):
        soon = min(event + AHEAD, children.size - 1)
        _prefetch(pool, genomes[children[soon], (sites[soon] >> sites_per_word) // WORDS])
        site = sites[event]
        block, word = divmod(site >> sites_per_word, WORDS)
        shift, source = (site * bits) & 63, genomes[child, block]
        was = _state(pool[source, word], shift, bits)
        now, draw = 0, draws[event]
        for state in range(limits.shape[2]):
            now += limits[site if len(limits) > 1 else 0, was, state] <= draw
        if now == limits.shape[2]:
            continue
        target = source if source >= fresh else used
        used += source < fresh
        _copy(pool, source, target)
        genomes[child, block] = target
        pool[target, word] ^= (was ^ np.uint64(now)) << np.uint64(shift)
        for quantity in range(2):
            change = effects[site, now, quantity] - effects[site, was, quantity]
            totals[target, TRAIT + quantity] += change
            sums[quantity, child] += change
    return used


@kernel()
def compact(pool: Pool, used: int, genomes: Genomes) -> int:
    """Move the blocks that some genome holds to the front. Returns their number."""
    moved, indices = np.zeros(used, np.int32), genomes.ravel()
    for held in indices:
        moved[held] = 1
    kept = 0
    for index in range(used):
        if moved[index]:
            _copy(pool, index, kept)
            moved[index] = kept
            kept += 1
    for at, held in enumerate(indices):
        indices[at] = moved[held]
    return kept
