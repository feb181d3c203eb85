"""The edges of a mutation graph, from which the one-step matrix W follows at any α."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from eigensweep.arrays import Floats, Integers

Indices = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Flows:
    """Edges sorted by target: those into state i are `starts[i]:starts[i + 1]`.

    An edge stands for `count` operations of weight `weights[kind]` that lead from `source`.
    """

    starts: Indices
    source: Indices
    kind: Indices
    count: Floats
    weights: Floats

    @classmethod
    def of_edges(
        cls,
        size: int,
        target: Indices,
        source: Indices,
        kind: Indices,
        count: Floats,
        weights: Floats,
    ) -> Flows:
        kinds = max(1, weights.size)
        column = source.astype(np.int32 if size * kinds < 2**31 else np.int64) * kinds + kind
        merged = sparse.csr_array((count, (target, column)), shape=(size, size * kinds))
        source, kind = np.divmod(merged.indices, kinds)
        return cls(
            merged.indptr.astype(np.int32),
            source.astype(np.int32, copy=False),
            kind.astype(np.int32, copy=False),
            merged.data,
            weights,
        )

    @property
    def size(self) -> int:
        return self.starts.size - 1

    @property
    def target(self) -> Indices:
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    def matrix(self, alpha: float) -> sparse.csr_array:
        """W, whose entry (j, i) sums exp(-αw) over the operations that take i to j."""
        rates = np.exp(-alpha * self.weights)[self.kind]
        rates *= self.count
        parts = rates, self.source, self.starts
        matrix = sparse.csr_array(parts, shape=(self.size, self.size), copy=self.weights.size > 1)
        matrix.sum_duplicates()
        return matrix

    def rewired(
        self, size: int, target: Indices, source: Indices, kept: Any = slice(None)
    ) -> Flows:
        """The `kept` edges, with other ends."""
        return Flows.of_edges(
            size, target[kept], source[kept], self.kind[kept], self.count[kept], self.weights
        )

    def reversed(self) -> Flows:
        return self.rewired(self.size, self.source, self.target)

    def split_off_last(self) -> tuple[Flows, Flows]:
        """The edges into all states but the last, and those into the last."""
        end = self.starts[-2]
        first = self.source[:end], self.kind[:end], self.count[:end], self.weights
        last = self.source[end:], self.kind[end:], self.count[end:], self.weights
        return Flows(self.starts[:-1], *first), Flows(self.starts[-2:] - end, *last)

    @cached_property
    def components(self) -> Indices:
        """A label for each state, shared by those that lead to each other."""
        return csgraph.connected_components(self.matrix(0), connection="strong")[1]

    @cached_property
    def cycles(self) -> tuple[Integers, Flows]:
        """The states that lie on a cycle, and the edges among them that do."""
        if self.source.size and not self.components.any():
            return np.arange(self.size), self
        target = self.target
        kept = self.components[target] == self.components[self.source]
        states = np.unique(target[kept]).astype(np.int64)
        number = np.zeros(self.size, dtype=np.int32)
        number[states] = np.arange(states.size)
        return states, self.rewired(states.size, number[target], number[self.source], kept)

    @cached_property
    def downstream_order(self) -> Indices:
        """The states, such that edges off the cycles lead forward. Only speed depends on it."""
        return np.argsort(self.components, kind="stable").astype(np.int32)

    @cached_property
    def layers(self) -> tuple[Integers, Integers]:
        """An order of the states, and the sizes of its layers. Edges skip no layer."""
        pattern = self.matrix(0)
        pattern = pattern + pattern.T
        _, part = csgraph.connected_components(pattern, connection="strong")
        order = np.argsort(part, kind="stable")
        last = np.cumsum(np.bincount(part)) - 1
        for _ in range(2):  # layers from a far end are thinner than from the middle
            depth = csgraph.dijkstra(pattern, indices=order[last], unweighted=True, min_only=True)
            order = np.lexsort((depth, part))
        changes = np.flatnonzero((np.diff(depth[order]) != 0) | (np.diff(part[order]) != 0))
        return order, np.diff(changes + 1, prepend=0, append=self.size)

    @property
    def is_thin(self) -> bool:
        """Whether elimination, layer by layer, costs no more than iteration would."""
        return bool(np.sum(self.layers[1] ** 3.0) <= 1e7 + 1000 * self.size)

    @property
    def is_long(self) -> bool:
        """Whether it has so many layers that Krylov methods crawl."""
        return self.layers[1].size > 100

    @property
    def is_factorisable(self) -> bool:
        """Whether a factorisation fits in memory, as it does for a lattice in the plane."""
        return bool(self.layers[1].max() <= 2500)
