"""What the Wright–Fisher model accepts."""

from eigensweep.intervals import Interval

POPULATION_SIZE = Interval(1, 10**12, "[]", "a population has that many individuals")
GENERATIONS = Interval(1, 10**7, "[]", "a run has that many generations")
SUMMED_GENERATIONS = Interval(4, 10**7, "[]", "a run is summed up by its quarters")
REPLICATES = Interval(1, 10**6, "[]", "a cell has that many replicates")
COMPARED_REPLICATES = Interval(2, 10**6, "[]", "an interval needs that many replicates")
RECOMBINATION = Interval(0, 1, "[]", "it is the chance that an offspring has two parents")

AS_FIT = 1 - 1e-9  # sums of the same effects in another order differ by rounding
MAX_RECORDS = 2 * 10**8
MAX_LISTED_TYPES = 2**22
