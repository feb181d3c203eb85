"""What discovery accepts."""

import math

from eigensweep.intervals import Interval

MAX_VARIABLES = 100
MAX_CELLS = 200_000_000
MAX_MAGNITUDE = 1e60
MAX_OWN_TERMS = 100
MAX_FORMULA_LENGTH = 2000
SPARE_ROWS = 2
"""Rows beyond one per term and one per trajectory, without which any data would fit."""

SIGNIFICANCE = Interval(0.001, 0.5, "[]", "it is the accepted chance of a false law")
MAX_GAP = Interval(0, math.inf, "(]", "it is the longest pause within a trajectory")
