"""The sum over the paths from each state back to itself, which eq. (7) takes off the diagonal."""

from functools import cached_property, lru_cache, partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError
from eigensweep.evolution.flows import Flows, Indices
from eigensweep.evolution.sums.solver import PathSolver
from eigensweep.evolution.sums.symmetry import lump, orbits
from eigensweep.progress import track

MOST_LUMPED_ORBITS = 8
SMALLEST_BLOCK = 48
MAX_BLOCK_BYTES = 2e9
MAX_SECONDS = 600


class Returns:
    """The diagonal of (I - W)⁻¹ - I, by whichever of two exact methods is quicker.

    One takes a sparse solve for each orbit of the graph's symmetries. The other eliminates the
    graph's layers from both ends, by the Schur complements of a block-tridiagonal matrix.
    """

    def __init__(self, flows: Flows) -> None:
        self._size = flows.size
        self._states, self._cycles = flows.cycles

    @cached_property
    def alike(self) -> Indices:
        """A label for each state, shared by states with equal sums at every α."""
        label = np.full(self._size, -1)
        if self._states.size:
            label[self._states] = orbits(self._cycles)
        return label

    def at(self, alpha: float) -> Floats:
        sums = np.zeros(self._size)
        if self._states.size:
            by_layers = self._prefers_layers
            sums[self._states] = self._by_layers(alpha) if by_layers else self._by_orbits(alpha)
        return sums

    @cached_property
    def _prefers_layers(self) -> bool:
        count = self.alike.max() + 1
        by_orbits = count * (1e-3 + 6e-8 * self._cycles.source.size)  # seconds
        if count == 1:
            return False
        blocks = np.diff(_block_edges(self._cycles.layers[1])).astype(float)
        fits = 8 * (np.sum(blocks**2) + 4 * blocks.max() ** 2) <= MAX_BLOCK_BYTES
        by_layers = np.sum(5e-4 + 2e-10 * blocks**3) if fits else np.inf
        if min(by_orbits, by_layers) > MAX_SECONDS:
            raise InputError(
                f"graph: {self._states.size:,} states lie on cycles with little symmetry, and "
                f"eq. (7) needs the returning paths of each, about {by_orbits / 60:,.0f} minutes "
                "for each α: lower the cut-off, or leave them in with keep_returns=True."
            )
        return bool(by_layers < by_orbits)

    @cached_property
    def _orbits(self) -> tuple[Indices, list[tuple[Flows, int]]]:
        """Each state's orbit, and for each orbit a graph and the state in it to start from."""
        _, members, label = np.unique(
            self.alike[self._states], return_index=True, return_inverse=True
        )
        if members.size > MOST_LUMPED_ORBITS:
            return label, [(self._cycles, member) for member in members.tolist()]
        starts = []
        for member in members:
            around = lump(self._cycles, np.arange(label.size) == member)
            starts.append((around.flows, int(around.label[member])))
        return label, starts

    def _by_orbits(self, alpha: float) -> Floats:
        label, starts = self._orbits
        solver_on = lru_cache(1)(partial(PathSolver, alpha=alpha))
        sums = []
        for flows, state in track(starts, "returning paths"):
            solver = solver_on(flows)
            sums.append(solver.solve(solver.matrix @ np.eye(1, flows.size, state)[0])[state])
        return np.array(sums)[label]

    def _by_layers(self, alpha: float) -> Floats:
        order, layers = self._cycles.layers
        matrix = self._cycles.matrix(alpha)[order][:, order]
        blocks = [slice(*ends) for ends in pairwise(_block_edges(layers))]
        from_below = [np.zeros(())]
        for block, above in pairwise(blocks):
            from_below.append(_excursions(matrix, above, block, from_below[-1]))
        sums, from_above = np.empty(order.size), np.zeros(())
        for at, block in reversed(list(enumerate(blocks))):
            loops = matrix[block, block].toarray() + from_below.pop() + from_above
            repeated = np.linalg.inv(np.eye(len(loops)) - loops)
            sums[order[block]] = np.einsum("ij,ji->i", loops, repeated)
            if at:
                from_above = _excursions(matrix, blocks[at - 1], block, from_above)
        return sums


def _excursions(matrix: sparse.csr_array, home: slice, away: slice, further: Floats) -> Floats:
    """Sums over the paths that leave one block for the next, and end on first coming back."""
    loops = matrix[away, away].toarray() + further
    visits = np.linalg.solve(np.eye(len(loops)) - loops, matrix[away, home].toarray())
    return matrix[home, away] @ visits


def _block_edges(layers: Integers) -> Integers:
    """Where blocks of whole layers begin and end. Thin layers share a block."""
    ends = np.cumsum(layers)
    _, first = np.unique(ends // SMALLEST_BLOCK, return_index=True)
    return np.unique([0, *ends[first], ends[-1]])
