"""What IRAS accepts."""

import math
from typing import Literal, get_args

from eigensweep.intervals import Interval

Step = Literal["paper", "power"]
STEPS: tuple[Step, ...] = get_args(Step)

SIGMA = Interval(0, 1, "()", "the noise must be weaker than the signal")
SIGMA_RESOLVED = Interval(1e-20, 1, "[)", "weaker noise is lost in rounding")
SIGMA_BAR = Interval(1e-20, 1e20, "[]", "the surrogate needs a positive, finite spread")
ITERATIONS = Interval(1, 10**7, "[]", "give a whole number in that range")
DRAWS = Interval(1, math.inf, "[)", "draw one or more")
TOLERANCE = Interval(1e-14, 0.1, "[]", "it is an angle in radians that doubles can resolve")
