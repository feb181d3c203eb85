"""Hypotheses that are subsets of candidates, such as terms or split points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np

from eigensweep.arrays import Integers
from eigensweep.errors import InputError, check_kind
from eigensweep.evolution.graph import MutationGraph
from eigensweep.evolution.limits import CANDIDATES, MAX_HYPOTHESES, USUAL_HYPOTHESES, WEIGHT
from eigensweep.evolution.operations import Operation
from eigensweep.intervals import FINITE

Subset = tuple[int, ...]


@dataclass(frozen=True)
class Subsets:
    """Start from nothing, and add or remove one candidate at a time.

    Parameters
    ----------
    most : int, optional
        The most candidates in a hypothesis. By default, as many as 5,000 hypotheses allow.
    add_weight, remove_weight : float
        The efforts w of the two operations.

    Examples
    --------
    >>> from eigensweep.evolution import Subsets
    >>> Subsets(most=1).graph(candidates=3).states
    ((), (0,), (1,), (2,))
    """

    most: int | None = None
    add_weight: float = 1.0
    remove_weight: float = 1.0

    def graph(self, candidates: int) -> MutationGraph:
        CANDIDATES.check(candidates, "the number of candidates")
        counts = list(accumulate(math.comb(candidates, size) for size in range(candidates + 1)))
        usual = sum(count <= USUAL_HYPOTHESES for count in counts) - 1
        most = usual if self.most is None else min(FINITE.whole(self.most, "most"), candidates)
        if most < 1 or counts[most] > MAX_HYPOTHESES:
            highest = sum(count <= MAX_HYPOTHESES for count in counts) - 1
            raise InputError(
                f"most: {self.most} of {candidates} candidates is outside the limit of "
                f"{MAX_HYPOTHESES:,} hypotheses: give 1 to {highest}."
            )
        WEIGHT.check(self.add_weight, "add_weight")
        WEIGHT.check(self.remove_weight, "remove_weight")
        return _graph(candidates, most, self.add_weight, self.remove_weight)


def subset_graph(subsets: Subsets | None, candidates: int) -> MutationGraph:
    check_kind(subsets, Subsets | None, "subsets", "Subsets(most, add_weight, remove_weight)")
    return (subsets or Subsets()).graph(candidates)


def by_size(subsets: Sequence[Subset], smallest: int = 1) -> Iterator[tuple[Integers, Integers]]:
    """For each size from `smallest` up, the positions of its subsets, and their members as rows."""
    sizes = np.array(list(map(len, subsets)))
    for size in np.unique(sizes[sizes >= smallest]):
        group = np.flatnonzero(sizes == size)
        yield group, np.array([subsets[at] for at in group.tolist()], np.int64)


@lru_cache(4)  # problems of one shape share their path sums
def _graph(candidates: int, most: int, add_weight: float, remove_weight: float) -> MutationGraph:
    def add(subset: Subset) -> list[Subset]:
        absent = set(range(candidates) if len(subset) < most else ()).difference(subset)
        return [tuple(sorted((*subset, new))) for new in sorted(absent)]

    def remove(subset: Subset) -> list[Subset]:
        return [subset[:at] + subset[at + 1 :] for at in range(len(subset))]

    def overfill(subset: Subset) -> str | None:
        """The many additions that cross the cut-off, which need counting but not listing."""
        return "too many" if len(subset) == most else None

    operations = [
        Operation(add, add_weight, many=True),
        Operation(remove, remove_weight, many=True),
        Operation(overfill, add_weight, ways=lambda _: candidates - most),
    ]
    return MutationGraph.explore((), operations, cut_off=most)
