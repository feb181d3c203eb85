"""Allowed ranges of parameters, shared by the library's functions and the config."""

import math
import reprlib
from dataclasses import dataclass
from typing import Literal

from eigensweep.errors import InputError


@dataclass(frozen=True)
class Interval:
    """A range of numbers, with the reason that is given to whoever leaves it."""

    low: float
    high: float
    brackets: Literal["()", "[]", "[)", "(]"]
    why: str

    def __str__(self) -> str:
        return f"{self.brackets[0]}{self.low:g}, {self.high:g}{self.brackets[1]}"

    def __contains__(self, value: float) -> bool:
        above = value >= self.low if self.brackets[0] == "[" else value > self.low
        below = value <= self.high if self.brackets[1] == "]" else value < self.high
        return above and below

    def check(self, value: float, name: str = "") -> None:
        place = f"{name}: " if name else ""
        try:
            inside = value in self
        except TypeError, ValueError:
            raise InputError(f"{place}is {reprlib.repr(value)}: give one number.") from None
        if not inside:
            raise InputError(f"{place}{value} is outside {self}: {self.why}.")

    def whole(self, value: float, name: str) -> int:
        """The value as an integer, if it is one and lies in the range."""
        self.check(value, name)
        if value % 1:
            raise InputError(f"{name}: is {value}: give a whole number.")
        return int(value)


FINITE = Interval(-math.inf, math.inf, "()", "give a finite number")
POSITIVE = Interval(0, math.inf, "()", "give a positive number")
NON_NEGATIVE = Interval(0, math.inf, "[)", "give zero or a positive number")
SEED = Interval(0, 10**18, "[]", "give a whole number in that range")
