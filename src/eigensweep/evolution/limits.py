"""Ranges of the model's parameters, and limits of size."""

import math

from eigensweep.intervals import Interval

WEIGHT = Interval(0, math.inf, "()", "a weight is the effort of an operation, a positive number")
ALPHA = Interval(0, math.inf, "[)", "α is the inverse temperature of mutation")
BETA = Interval(0, math.inf, "[)", "β is the inverse temperature of selection")
STATES = Interval(1, 2 * 10**9, "[]", "states are numbered with 32 bits")

MAX_STATES = 2_000_000
MAX_EDGES = 60_000_000
MAX_STATE_BYTES = 1_000_000_000
