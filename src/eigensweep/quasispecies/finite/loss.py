"""When a population counts as having lost its master."""

import math

import numpy as np

from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.finite.limits import AS_FIT
from eigensweep.quasispecies.finite.traits import AdditiveTrait
from eigensweep.quasispecies.protocol import Landscape
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.transitions import find_transitions

LONGEST_RESTORED = 80  # beyond this length, back mutation keeps no master in any population


def highest_rate(landscape: Landscape | AdditiveTrait) -> float:
    """The rate at which the fastest letter is miscopied half of the time."""
    return 0.5 / max(1, landscape.fastest)


def loss_frequency(landscape: Landscape | AdditiveTrait) -> float:
    """The share as fit as the master at Eigen's threshold, or zero if there is none.

    On a short sequence, back mutation keeps a few masters in a large population at any rate.
    """
    if not (
        isinstance(landscape, ClassLandscape | SequenceLandscape)
        and landscape.length <= LONGEST_RESTORED
    ):
        return 0.0
    highest = highest_rate(landscape)
    rates = np.geomspace(highest / (100 * landscape.length), highest, 25)
    found = find_transitions(landscape, scan(landscape, rates, resolve_rare=False))
    if math.isnan(threshold := found.threshold.item()):
        return 0.0
    fitness = landscape.fitness.ravel()
    if isinstance(landscape, ClassLandscape):
        shares, master = scan(landscape, threshold).class_frequency, 0
    else:
        shares, master = (
            scan(landscape, threshold, distribution=True).distribution,
            landscape.master,
        )
    return float(np.nansum(shares.values[0, fitness >= AS_FIT * fitness[master]]))
