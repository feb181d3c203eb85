"""Ranges of the model's parameters, and limits of size."""

import math

from eigensweep.intervals import Interval

WEIGHT = Interval(0, math.inf, "()", "a weight is the effort of an operation, a positive number")
ALPHA = Interval(0, math.inf, "[)", "α is the inverse temperature of mutation")
BETA = Interval(0, math.inf, "[)", "β is the inverse temperature of selection")
ANY_SIZE = Interval(-math.inf, math.inf, "[]", "it bounds the size of a state")
STATES = Interval(1, 2 * 10**9, "[]", "states are numbered with 32 bits")

MAX_STATES = 2_000_000
MAX_EDGES = 60_000_000
MAX_STATE_BYTES = 1_000_000_000

CUT_OFF = Interval(2, 100_000, "[]", "it is the greatest length of a string")
SITES = Interval(2, 16, "[]", "all 2^sites variants are solved for")
SAMPLED_PROTEINS = Interval(3, 5000, "[]", "the Shapiro-Wilk test takes that many")
FAMILY_SIZE = Interval(4, 100_000, "[]", "it is the number of genes in the largest family")

CANDIDATES = Interval(1, 500, "[]", "choose fewer columns, a lower degree or other splits")
DEGREE = Interval(1, 20, "[]", "it is the most factors in a term")
FOLDS = Interval(2, 1000, "[]", "cross-validation holds out one of that many parts at a time")
NOISE = Interval(0, 1, "[]", "it is a share")
GENERATIONS = Interval(1, 10**6, "[]", "the Perron vector, their limit, is always stored")
SAMPLE_SIZE = Interval(2, 10**6, "[]", "it is the size of the training sample")
FEWEST_ROWS = 4
USUAL_HYPOTHESES = 5_000
MAX_HYPOTHESES = 200_000
