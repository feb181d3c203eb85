"""What the systems accept."""

import math

from eigensweep.intervals import Interval

RATE = Interval(0, math.inf, "[)", "ribosomes move forwards only")
DENSITY = Interval(0, 1, "[]", "a site lies between empty and full")
SITES = Interval(2, 1000, "[]", "a ring has that many sites")
SAMPLES = Interval(2, 10**7, "[]", "a trajectory has that many samples")
