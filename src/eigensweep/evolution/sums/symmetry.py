"""States that cannot be told apart, and so need solving once.

Colour refinement splits states by their colours and by those of their sources, until nothing
splits. Colours are 64-bit hashes, so two of a million meet by chance once in 10⁷ times.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from eigensweep.arrays import Floats, Integers
from eigensweep.evolution.flows import Flows, Indices
from eigensweep.jit import kernel
from eigensweep.streams import stream

Colours = NDArray[np.uint64]

MAX_ROUNDS = 70  # refinement needs about as many as the graph is long
FEWEST_CHOICES, MOST_CHOICES = 100, 600  # of states to individualise: fewer on a large graph
MAX_IDLE_SEARCHES = 3


@dataclass(frozen=True)
class Lumping:
    """An equitable partition: the members of a class have the same edges coming in from each.

    W maps a vector that is constant on classes to another, and `flows` does that to one
    `member` of each class. This is exact.
    """

    flows: Flows
    label: Indices
    member: Integers
    sizes: Integers

    @classmethod
    def of_single_states(cls, flows: Flows) -> Lumping:
        each = np.arange(flows.size)
        return cls(flows, each, each, np.ones_like(each))


def lump(flows: Flows, *features: Indices) -> Lumping:
    """The coarsest lumping that keeps states apart if they differ in one of the `features`."""
    colours = np.zeros(flows.size, dtype=np.uint64)
    for feature in features:
        colours = _mixed(colours) + np.unique(feature, return_inverse=True)[1].astype(np.uint64)
    stable = _refined(flows, colours, most=flows.size * 3 // 4)
    if stable is None:
        return Lumping.of_single_states(flows)
    _, first, label = np.unique(stable, return_index=True, return_inverse=True)
    label = np.argsort(np.argsort(first))[label]  # in the order of the states
    member, target = np.sort(first), flows.target
    is_member = np.zeros(flows.size, dtype=bool)
    is_member[member] = True
    quotient = flows.rewired(member.size, label[target], label[flows.source], is_member[target])
    return Lumping(quotient, label, member, np.bincount(label))


def orbits(flows: Flows) -> Indices:
    """A label for each state, shared only by states that a symmetry of the graph exchanges.

    Two random runs of individualisation and refinement that end in the same colours give an
    automorphism. A few of those join up most orbits, and any that are missed only cost time.
    """
    label = np.arange(flows.size)
    stable = _refined(flows, np.zeros(flows.size, dtype=np.uint64))
    if stable is None or (fewest := _distinct(stable)) == flows.size:
        return label
    rng = stream(0, "orbits")
    reference = _individualised(flows, stable, rng)
    idle = 0
    while reference is not None and label.max() >= fewest and idle < MAX_IDLE_SEARCHES:
        other, before = _individualised(flows, stable, rng), label.max()
        if other is not None and np.array_equal(np.sort(other), np.sort(reference)):
            pairs = label[np.argsort(reference)], label[np.argsort(other)]
            joins = sparse.coo_array((np.ones(flows.size), pairs), shape=(before + 1,) * 2)
            label = csgraph.connected_components(joins, directed=False)[1][label]
        idle = idle + 1 if label.max() == before else 0
    return label


def _individualised(flows: Flows, stable: Colours, rng: np.random.Generator) -> Colours | None:
    """Give a random state of the commonest colour its own, until every state has."""
    affordable = 300_000_000 // (flows.source.size + 10 * flows.size)
    for _ in range(np.clip(affordable, FEWEST_CHOICES, MOST_CHOICES)):
        palette, counts = np.unique(stable, return_counts=True)
        if palette.size == flows.size:
            return stable
        marked = stable.copy()
        marked[rng.choice(np.flatnonzero(stable == palette[counts.argmax()]))] ^= np.uint64(1)
        if (refined := _refined(flows, marked)) is None:
            break
        stable = refined
    return None


def _refined(flows: Flows, colours: Colours, most: int | None = None) -> Colours | None:
    """Stable colours, unless they take too long or there are more than `most`."""
    count = _distinct(colours)
    of_kind = _mixed(np.arange(flows.weights.size, dtype=np.uint64)) | np.uint64(1)
    for _ in range(MAX_ROUNDS):
        if most is not None and count > most:
            break
        colours = _recoloured(flows.starts, flows.source, flows.kind, flows.count, of_kind, colours)
        before, count = count, _distinct(colours)
        if count == before:
            return colours
    return None


def _distinct(colours: Colours) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(colours))))


@kernel(inline="always")
def _mixed(bits: Colours) -> Colours:
    """The output function of SplitMix64."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel()
def _recoloured(
    starts: Indices,
    source: Indices,
    kind: Indices,
    count: Floats,
    of_kind: Colours,
    colours: Colours,
) -> Colours:
    own = _mixed(colours)
    new = np.empty_like(own)
    for state in range(own.size):
        total = own[state]
        for edge in range(np.uint64(starts[state]), np.uint64(starts[state + 1])):
            ways = np.uint64(np.int64(count[edge]))
            total += own[np.uint32(source[edge])] * (of_kind[np.uint32(kind[edge])] * ways)
        new[state] = total
    return new
