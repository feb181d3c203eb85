"""Breadth-first search for the states that operations reach from an ancestor."""

import reprlib
import sys
from array import array
from collections.abc import Callable, Hashable, Sequence
from operator import index as whole
from typing import Any

import numpy as np

from eigensweep.errors import InputError
from eigensweep.evolution.flows import Flows
from eigensweep.evolution.limits import MAX_EDGES, MAX_STATE_BYTES, MAX_STATES
from eigensweep.evolution.operations import Operation

OUTSIDE = -1


class Exploration:
    """`states` in the order of their discovery, their `sizes`, and the edges from each."""

    def __init__(
        self,
        ancestor: Hashable,
        operations: Sequence[Operation],
        cut_off: float,
        size: Callable[[Any], float] | None,
        max_states: int,
    ) -> None:
        self.states: list[Any] = []
        self.sizes: list[float] = []
        self._operations, self._cut_off, self._size = operations, cut_off, size
        self._max_states, self._allowance = max_states, max(1, max_states / MAX_STATES)
        self._number: dict[Hashable, int] = {}
        self._bytes = 0
        self._targets, self._made_by, self._ends = array("i"), array("i"), array("q")
        self._ways: dict[int, int] = {}
        try:
            hash(ancestor)
        except TypeError as error:
            raise InputError(f"ancestor: {error}: give a tuple, a string or a frozenset.") from None
        if self._admit(ancestor, 0) == OUTSIDE:
            raise InputError(f"cut_off: {cut_off} leaves out the ancestor itself: raise it.")
        self._search()

    def flows(self) -> Flows:
        """The edges, with one more state at the end for all that lies beyond the cut-off."""
        outside = len(self.states)
        weights, kind = np.unique(
            [float(op.weight) for op in self._operations], return_inverse=True
        )
        target = np.frombuffer(self._targets, dtype=np.int32)
        target[target == OUTSIDE] = outside
        source = np.repeat(np.arange(outside, dtype=np.int32), np.diff(self._ends, prepend=0))
        count = np.ones(target.size)
        count[list(self._ways)] = list(self._ways.values())
        kinds = kind.astype(np.int32)[np.frombuffer(self._made_by, dtype=np.int32)]
        return Flows.of_edges(outside + 1, target, source, kinds, count, weights)

    def _search(self) -> None:
        known, targets, made_by = self._number.get, self._targets, self._made_by
        plan = [(at, op.apply, op.many, op.ways) for at, op in enumerate(self._operations)]
        for source, state in enumerate(self.states):  # which grows meanwhile
            steps = self.sizes[source] + 1
            for position, apply, many, ways in plan:
                try:
                    result = apply(state)
                    if result is None or (ways and not (count := _counted(ways(state)))):
                        continue
                    for new in result if many else (result,):
                        if new is None:
                            continue
                        if (target := known(new)) is None:
                            target = self._admit(new, steps)
                        if ways:
                            self._ways[len(targets)] = count
                        targets.append(target)
                        made_by.append(position)
                except _LimitError:
                    raise
                except Exception as error:
                    raise self._failure(position, state, error) from error
            self._ends.append(len(targets))
            if len(targets) > MAX_EDGES * self._allowance:
                raise self._too_large(f"{MAX_EDGES * self._allowance:,.0f} edges")

    def _admit(self, state: Hashable, steps: float) -> int:
        try:
            size = steps if self._size is None else self._size(state)
            if not size <= self._cut_off:
                return OUTSIDE
        except Exception as error:
            raise _LimitError(
                f"size: failed on {reprlib.repr(state)} ({error!r}): make it give a number."
            ) from error
        number = self._number[state] = len(self.states)
        self._bytes += sys.getsizeof(state)
        if number >= self._max_states:
            raise self._too_large(f"{self._max_states:,} states")
        if self._bytes > MAX_STATE_BYTES * self._allowance:
            raise self._too_large(f"{MAX_STATE_BYTES * self._allowance / 1e9:.0f} GB of states")
        self.states.append(state)
        self.sizes.append(size)
        return number

    def _too_large(self, limit: str) -> InputError:
        reached = "steps from the ancestor" if self._size is None else "in size"
        return _LimitError(
            f"the state space passes the limit of {limit} at {max(self.sizes):g} {reached}: "
            "give a cut_off below that, or raise max_states."
        )

    def _failure(self, position: int, state: Hashable, error: Exception) -> InputError:
        unhashable = isinstance(error, TypeError) and "unhashable" in str(error)
        remedy = (
            "return a tuple, a string or a frozenset, or set many=True for a list of states"
            if unhashable
            else "make it return None where it is undefined"
        )
        return InputError(
            f"operation {self._operations[position].name} (operations[{position}]) raised "
            f"{error!r} on the state {reprlib.repr(state)}: {remedy}."
        )


class _LimitError(InputError):
    """Raised in the midst of an operation's work, but no fault of the operation."""


def _counted(ways: int) -> int:
    if not 0 <= whole(ways) < 2**53:
        raise ValueError(f"ways gave {ways}, which is no count")
    return ways
