"""What IRAS accepts."""

import math
from collections.abc import Iterable
from typing import Literal, get_args

from eigensweep.errors import InputError
from eigensweep.intervals import Interval

Step = Literal["paper", "power"]
STEPS: tuple[Step, ...] = get_args(Step)
Noise = Literal["gaussian", "uniform", "laplace", "student"]
NOISES: tuple[Noise, ...] = get_args(Noise)
STUDENT_DEGREES = 5

SIGMA = Interval(0, 1, "()", "the noise must be weaker than the signal")
SIGMA_RESOLVED = Interval(1e-20, 1, "[)", "weaker noise is lost in rounding")
SIGMA_BAR = Interval(1e-20, 1e20, "[]", "the surrogate needs a positive, finite spread")
ITERATIONS = Interval(1, 10**7, "[]", "give a whole number in that range")
DRAWS = Interval(1, math.inf, "[)", "draw one or more")
TOLERANCE = Interval(1e-14, 0.1, "[]", "it is an angle in radians that doubles can resolve")
ANY_START = Interval(-math.inf, math.inf, "[]", "give a number")
DIMENSION = Interval(2, 2000, "[]", "a step solves an eigenproblem of that size")
ROWS = Interval(3, 10**8, "[]", "give a whole number in that range")
REPLICATES = Interval(1, 10**5, "[]", "give a whole number in that range")
SIGNAL_VARIANCE = Interval(1e-20, 1e20, "[]", "give positive variances")
SIGMA_SAMPLED = Interval(1e-10, 1e10, "[]", "give a positive spread")
MAX_DRAWN_VALUES = 5 * 10**8


def usual_dimension(variances: int) -> int:
    """The dimension that goes with a spectrum of so many values, unless one is given."""
    return variances + 1 if variances > 1 else 5


def check_sampling(
    sigma: Iterable[float],
    samples: Iterable[int],
    dimension: Iterable[int],
    surrogates: Iterable[int],
    *,
    spectrum: Iterable[float],
) -> None:
    """Refuse axes of `sampled_map` that do not fit together."""
    weakest, largest = min(spectrum), max(dimension)
    for spread in sigma:
        SIGMA_SAMPLED.check(spread, "sigma")
        if spread**2 >= weakest:
            raise InputError(
                f"sigma: {spread:g} is not below the weakest signal's spread, {weakest**0.5:g}, so "
                "nothing is conserved: lower it."
            )
    if min(samples) <= largest:
        raise InputError(f"samples: {min(samples)} cannot span {largest} dimensions: take more.")
    for name, counts in (("samples", samples), ("surrogates", surrogates)):
        if max(counts) * largest > MAX_DRAWN_VALUES:
            raise InputError(
                f"{name}: {max(counts):,} in {largest} dimensions are over the "
                f"{MAX_DRAWN_VALUES:,} values that are held in memory: take fewer."
            )
