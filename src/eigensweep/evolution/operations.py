"""A mutation: a partial map of states, with the effort that it takes."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from eigensweep.errors import InputError
from eigensweep.evolution.limits import WEIGHT


@dataclass(frozen=True)
class Operation:
    """A mutation. A path through it is weighted by exp(-α·`weight`).

    Parameters
    ----------
    apply : callable
        Gives the new state from a state, or None where the operation is undefined.
    weight : float
        The effort w.
    name : str
        Its name in messages. By default that of `apply`.
    many : bool
        `apply` gives any number of new states, such as one for each position, and each counts as
        an operation of its own.
    ways : callable, optional
        The number of operations that this one stands for at a state, which lets a state be a whole
        class, such as all strings of one length.

    Examples
    --------
    >>> from eigensweep.evolution import MutationGraph, Operation
    >>> double = Operation(lambda genes: 2 * genes, weight=0.5)
    >>> MutationGraph.explore(1, [double], cut_off=3).states
    (1, 2, 4, 8)
    """

    apply: Callable[[Any], Any]
    weight: float = 1.0
    name: str = ""
    _: KW_ONLY
    many: bool = False
    ways: Callable[[Any], int] | None = None

    def __post_init__(self) -> None:
        if not self.name:
            object.__setattr__(self, "name", getattr(self.apply, "__name__", repr(self.apply)))
        if not callable(self.apply):
            raise InputError(f"operation {self.name}: give a function from a state to a state.")
        WEIGHT.check(self.weight, f"operation {self.name}: weight")
