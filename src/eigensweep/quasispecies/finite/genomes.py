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
BYTES = ir.IntType(8).as_pointer()
index = np.uint64  # numba checks a signed index for counting from the end

intrinsic: Callable[[Any], Any] = extending.intrinsic


@intrinsic
def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.int64(word), emit


def _address(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    offset = builder.mul(row, builder.extract_value(array.strides, 0))
    return builder.gep(builder.bitcast(array.data, BYTES), [offset])


@intrinsic
def _prefetch(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, flag = _address(context, builder, table, *arguments), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [BYTES, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [BYTES], kind)
        builder.call(prefetch, [address, flag(0), flag(3), flag(1)])  # to read, and keep, data

    return types.void(table, types.int64), emit


@intrinsic
def _copy(_: Any, pool: Any, source: Any, target: Any) -> Any:
    """A block as one vector, where a loop would move it word by word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        line = ir.VectorType(ir.IntType(64), LINE)
        old, new = (
            builder.bitcast(_address(context, builder, pool, arguments[0], row), line.as_pointer())
            for row in arguments[1:]
        )
        builder.store(builder.load(old, align=8, typ=line), new, align=8)

    return types.void(pool, types.int64, types.int64), emit


@kernel(inline="always")
def _state(word: np.uint64, shift: int | np.uint64, bits: int) -> np.uint64:
    return (word >> np.uint64(shift)) & ((ONE << np.uint64(bits)) - ONE)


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
def inherit(counts: Integers, genomes: Genomes, sums: Floats) -> None:
    """Give each parent as many heirs as it counts. The first keeps the parent's own place, and the
    others take those of the childless, so that most genomes are not copied at all."""
    places, parent_of = np.empty(counts.size, np.uint32), np.zeros(counts.size + 1, np.uint32)
    vacant = born = 0
    for parent in range(counts.size):  # without a loop over each count, whose end mispredicts
        places[index(vacant)] = parent_of[index(born)] = parent
        vacant += counts[parent] == 0
        born += max(counts[parent] - 1, 0)
    elder = np.uint32(0)
    for heir in range(vacant):
        elder, place = max(elder, parent_of[heir]), places[heir]
        sums[0, place], sums[1, place] = sums[0, elder], sums[1, elder]
        for block in range(genomes.shape[1]):
            genomes[place, block] = genomes[elder, block]


@kernel()
def recombine(
    pool: Pool,
    used: int,
    genomes: Genomes,
    sums: Floats,
    children: Integers,
    mates: Genomes,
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
        for block in range(min(genomes.shape[1], 4)):
            block = (cuts[soon] << site_bits >> 6) // WORDS + block - 1
            block = min(max(block, 0), genomes.shape[1] - 1)
            _prefetch(pool, genomes[children[soon], block])
            _prefetch(pool, mates[soon, block])
        cut = cuts[event] << site_bits
        block, word = divmod(cut >> 6, WORDS)
        takes_head = word < WORDS // 2
        trait, distance = 0.0, 0.0
        for whole in range(
            0 if takes_head else block + 1, block if takes_head else genomes.shape[1]
        ):
            own, other = genomes[child, whole], mates[event, whole]
            trait += totals[other, TRAIT] - totals[own, TRAIT]
            distance += totals[other, DISTANCE] - totals[own, DISTANCE]
            genomes[child, whole] = other
        sums[0, child] += trait
        sums[1, child] += distance
        own, other = genomes[child, block], mates[event, block]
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
    totals, fresh, slots = pool.view(np.float64), used, genomes.ravel()
    sites_per_word = index(6 - _trailing_zeros(bits))  # its logarithm
    slot_of = np.empty(children.size + 2 * AHEAD, index)
    slot_of[children.size :] = 0
    for event in range(children.size):
        block = np.uint32(sites[event] >> sites_per_word) // np.uint32(WORDS)
        slot_of[event] = children[event] * genomes.shape[1] + block
    for event in range(children.size):
        _prefetch(slots, slot_of[event + 2 * AHEAD])
        _prefetch(pool, slots[slot_of[event + AHEAD]])
        _prefetch(pool, used + AHEAD)
        child, site = index(children[event]), index(sites[event])
        word, shift = (site >> sites_per_word) % index(WORDS), site * index(bits) & index(63)
        source = slots[slot_of[event]]
        letters = pool[index(source), word]
        was, now = _state(letters, shift, bits), index(0)
        for state in range(limits.shape[2]):
            now += index(limits[site * index(len(limits) > 1), was, state] <= draws[event])
        if now == index(limits.shape[2]):
            continue
        target = index(source if source >= fresh else used)
        used += source < fresh
        trait = effects[site, now, 0] - effects[site, was, 0]
        distance = effects[site, now, 1] - effects[site, was, 1]
        before = totals[index(source), TRAIT], totals[index(source), DISTANCE]
        _copy(pool, source, target)
        slots[slot_of[event]] = target
        pool[target, word] = letters ^ (was ^ now) << shift
        totals[target, TRAIT], totals[target, DISTANCE] = before[0] + trait, before[1] + distance
        sums[0, child] += trait
        sums[1, child] += distance
    return used


@kernel()
def compact(pool: Pool, used: int, genomes: Genomes) -> int:
    """Move the blocks that some genome holds to the front. Returns their number."""
    moved, indices = np.zeros(used, np.int32), genomes.ravel()
    for at in range(indices.size):
        moved[index(indices[at])] = 1
    kept, held = 0, np.empty(used, np.int32)
    for block in range(used):  # without a branch, which would mispredict
        held[index(kept)] = block
        moved[block], kept = kept, kept + moved[block]
    for block in range(kept):
        _copy(pool, held[block], block)
    for at in range(indices.size):
        indices[at] = moved[index(indices[at])]
    return kept
