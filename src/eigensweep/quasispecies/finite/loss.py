"""When a population counts as having lost its master."""

import math

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.finite.counts import listed_types
from eigensweep.quasispecies.finite.limits import AS_FIT
from eigensweep.quasispecies.finite.traits import AdditiveTrait
from eigensweep.quasispecies.protocol import Landscape
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.transitions import find_transitions

LONGEST_RESTORED = 80  # beyond this length, back mutation keeps no master in any population
MOST_LISTED = 2**18  # the genotypes of a trait for which Eigen's threshold is found


def loss_times(on_peak: Floats, floor: float, size: int) -> Floats:
    """For each course of the peak's frequency, the generation of the loss, or infinity."""
    is_lost = on_peak <= floor
    if not is_absence(floor, size):
        backwards = on_peak[:, ::-1].cumsum(axis=1) / np.arange(1, on_peak.shape[1] + 1)
        last_quarter = backwards[:, [on_peak.shape[1] // 4]]
        is_lost &= (backwards[:, ::-1] <= floor) & (last_quarter <= floor)
    return np.where(is_lost.any(axis=1), is_lost.argmax(axis=1), np.inf)


def is_absence(floor: float, size: int) -> bool:
    """Whether a fall to the floor leaves no master. If not, one dip is only sampling noise."""
    return floor * size < 1


def highest_rate(landscape: Landscape | AdditiveTrait) -> float:
    """The rate at which the fastest letter is miscopied half of the time."""
    return 0.5 / max(1, landscape.fastest)


def loss_frequency(landscape: Landscape | AdditiveTrait) -> float:
    """The share as fit as the master at Eigen's threshold, or zero if there is none.

    On a short sequence, back mutation keeps a few masters in a large population at any rate.
    """
    if isinstance(landscape, AdditiveTrait):
        return _of_a_trait(landscape)
    if not (
        isinstance(landscape, ClassLandscape | SequenceLandscape)
        and landscape.length <= LONGEST_RESTORED
    ):
        return 0.0
    return _at_threshold(
        landscape, 0 if isinstance(landscape, ClassLandscape) else landscape.master
    )


def _of_a_trait(trait: AdditiveTrait) -> float:
    shape = (len(trait.mutation.states),) * trait.length
    if trait.mutation.codons or math.prod(shape) > MOST_LISTED:
        return 0.0
    fitness = listed_types(trait.heredity(0))[0].fitness.reshape(shape)
    spectrum = trait.mutation.substitution
    listed = SequenceLandscape(fitness, site_rates=trait.site_rates, substitution=spectrum)
    return _at_threshold(listed, int(np.ravel_multi_index(trait.master.astype(int), shape)))


def _at_threshold(landscape: ClassLandscape | SequenceLandscape, master: int) -> float:
    highest = highest_rate(landscape)
    rates = np.geomspace(highest / (100 * landscape.length), highest, 25)
    found = find_transitions(landscape, scan(landscape, rates, resolve_rare=False))
    if math.isnan(threshold := found.threshold.item()):
        return 0.0
    fitness = landscape.fitness.ravel()
    if isinstance(landscape, ClassLandscape):
        shares = scan(landscape, threshold).class_frequency
    else:
        shares = scan(landscape, threshold, distribution=True).distribution
    return float(np.nansum(shares.values[0, fitness >= AS_FIT * fitness[master]]))
