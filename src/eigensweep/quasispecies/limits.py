"""What the quasispecies models accept."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

from eigensweep.errors import InputError, check_choice
from eigensweep.intervals import FINITE, Interval

Convention = Literal["eigen", "kozyrev", "crow-kimura"]

MUTATION_PROBABILITY = Interval(0, 1, "[)", "it is the chance that one site is miscopied")
FITNESS = Interval(0, math.inf, "[)", "a rate of reproduction cannot be negative")
FECUNDITY = Interval(1, math.inf, "()", "a population needs more than one offspring each to live")
ALPHABET_SIZE = Interval(2, 10**6, "[]", "a site has that many letters")
CLASS_LENGTH = Interval(1, 10**6, "[]", "the class solver takes sequences of that length")

SMALLEST_RATE = 1e-100
MAX_BAND_ENTRIES = 8e7
MAX_TAIL_ENTRIES = 1.1e10
MAX_BAND_OPERATIONS = 3e10


def check_convention(convention: str) -> None:
    check_choice(convention, get_args(Convention), "convention")


def check_numbers(**numbers: float) -> None:
    for name, value in numbers.items():
        FINITE.check(value, name)


def check_class_rates(length: int, rates: Sequence[float], convention: Convention) -> None:
    """Refuse rates that the class solver cannot take, before it tries any."""
    if any(0 < rate < SMALLEST_RATE for rate in rates):
        raise InputError(f"mutation_rate: is lost in rounding below {SMALLEST_RATE}: give 0.")
    if convention != "crow-kimura":
        reach = usual_reach(length, max(rates))
        check_band(length + 1, reach, reach, max(rates))


def usual_reach(length: int, rate: float) -> int:
    """A number of mutations that a copy exceeds with a chance below 1e-30, by Chernoff's bound."""
    mean = length * rate
    jump = math.ceil(mean)
    while jump and jump * (1 + math.log(mean / jump)) - mean > math.log(1e-30):
        jump += 1
    return min(jump + 2, length)


def check_lethal_tail(size: int, viable: int) -> None:
    """The classes past the last viable one take offspring from all others, with no band."""
    if viable < size and viable * size > MAX_TAIL_ENTRIES:
        raise InputError(
            f"fitness: is zero from class {viable:,} of {size:,} on, which is past the solver's "
            "limit: shorten the sequence."
        )


def check_band(size: int, lower: int, upper: int, rate: float) -> None:
    operations = size * min(lower, size) * min(upper, size)
    if size * (lower + upper) > MAX_BAND_ENTRIES or operations > MAX_BAND_OPERATIONS:
        raise InputError(
            f"mutation_rate: at {rate:g}, jumps of {max(lower, upper)} among {size} classes "
            "matter, which is past the solver's limit: lower the rate or shorten the sequence."
        )


def class_solve_cost(length: int, rate: float, convention: Convention) -> tuple[float, float]:
    """Estimated seconds and bytes for one equilibrium."""
    reach = 1 if convention == "crow-kimura" else usual_reach(length, rate)
    return 2e-3 + length * (2e-6 + 6e-9 * reach**2), 100.0 * length * reach
