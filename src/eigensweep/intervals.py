"""Allowed ranges of parameters, shared by the library's functions and the config."""

import math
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
        if value not in self:
            place = f"{name}: " if name else ""
            raise InputError(f"{place}{value} is outside {self}: {self.why}.")


FINITE = Interval(-math.inf, math.inf, "()", "give a finite number")
POSITIVE = Interval(0, math.inf, "()", "give a positive number")
NON_NEGATIVE = Interval(0, math.inf, "[)", "give zero or a positive number")
SEED = Interval(0, 10**18, "[]", "give a whole number in that range")
