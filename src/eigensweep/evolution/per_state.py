"""A number for each state, however the user gives it."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats
from eigensweep.errors import InputError

PerState = Callable[[Any], float] | Mapping[Any, float] | ArrayLike
"""A function of a state, a mapping from states, or a number for each state in order."""


def per_state(given: PerState, states: Sequence[Any], name: str) -> Floats:
    """The numbers in the order of `states`. They may be inf, but not -inf or NaN."""
    if hasattr(given, "to_dict") and hasattr(given, "index"):  # a pandas Series, by its labels
        given = given.to_dict()
    if callable(given) or isinstance(given, Mapping):
        look_up = given if callable(given) else given.__getitem__
        values = np.empty(len(states))
        for at, state in enumerate(states):
            try:
                values[at] = look_up(state)
            except Exception as error:
                raise InputError(
                    f"{name}: raised {error!r} on the state {reprlib.repr(state)}: "
                    "give a number for every state."
                ) from error
    else:
        try:
            values = np.array(np.broadcast_to(given, len(states)), dtype=np.float64)
        except TypeError, ValueError:
            raise InputError(
                f"{name}: give a function of a state, or {len(states):,} numbers, one for each."
            ) from None
    if (faulty := np.flatnonzero(~(values > -np.inf))).size:
        state = reprlib.repr(states[faulty[0]])
        raise InputError(f"{name}: is {values[faulty[0]]} for the state {state}: give a number.")
    return values
