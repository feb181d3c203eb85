"""Built-in landscapes. The master is the sequence of zeros, unless chance decides otherwise.

Those that depend on the distance from the master alone are a `ClassLandscape`, which is solved at
any length. `SequenceLandscape.from_classes` spreads one over the full space.
"""

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.intervals import NON_NEGATIVE, Interval
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.limits import CLASS_LENGTH, check_numbers
from eigensweep.quasispecies.sequences.genotypes import distances, space_of
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.streams import stream

COST = Interval(0, 1, "[]", "it is the share of fitness that each mutation takes")

single_peak = ClassLandscape.single_peak


def mesa(
    length: int, radius: int, peak: float = 10.0, background: float = 1.0, *, alphabet_size: int = 2
) -> ClassLandscape:
    """Every sequence within `radius` of the master has fitness `peak`.

    Parameters
    ----------
    length
        The number of sites.
    radius
        The greatest distance on the mesa.
    peak, background
        The fitness on it, and off it.
    alphabet_size
        The number of letters at each site.

    Returns
    -------
    ClassLandscape
        The landscape, by distance from the master.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes
    >>> landscapes.mesa(3, radius=1).fitness.tolist()
    [10.0, 10.0, 1.0, 1.0]
    """
    NON_NEGATIVE.check(radius, "radius")
    check_numbers(peak=peak, background=background)
    return ClassLandscape(np.where(_classes(length) <= radius, peak, background), alphabet_size)


def multiplicative(length: int, cost: float, *, alphabet_size: int = 2) -> ClassLandscape:
    """Fitness (1 - cost)^d. The sites evolve independently, and there is no threshold.

    Parameters
    ----------
    length
        The number of sites.
    cost
        The share of fitness that each mutation takes.
    alphabet_size
        The number of letters at each site.

    Returns
    -------
    ClassLandscape
        The landscape, by distance from the master.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes
    >>> landscapes.multiplicative(3, cost=0.5).fitness.tolist()
    [1.0, 0.5, 0.25, 0.125]
    """
    COST.check(cost, "cost")
    return ClassLandscape((1.0 - cost) ** _classes(length), alphabet_size)


def two_peaks(
    length: int,
    peak: float = 10.0,
    flat: float = 9.0,
    background: float = 1.0,
    *,
    radius: int = 1,
    alphabet_size: int = 2,
) -> ClassLandscape:
    """A sharp peak at the master, and a plateau of fitness `flat` at distances from ν - radius.

    Parameters
    ----------
    length
        The number of sites.
    peak, flat, background
        The fitness of the master, of the plateau, and of the rest.
    radius
        How far the plateau reaches from the greatest distance.
    alphabet_size
        The number of letters at each site.

    Returns
    -------
    ClassLandscape
        The landscape, by distance from the master.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes
    >>> landscapes.two_peaks(4).fitness.tolist()
    [10.0, 1.0, 1.0, 9.0, 9.0]
    """
    distance = _classes(length)
    Interval(0, length - 1, "[]", "the plateau must not cover the master").check(radius, "radius")
    check_numbers(peak=peak, flat=flat, background=background)
    fitness = np.where(distance >= length - radius, float(flat), background)
    fitness[0] = peak
    return ClassLandscape(fitness, alphabet_size)


def nk(
    length: int, neighbours: int, *, alphabet_size: int = 2, seed: int = 0, replicate: int = 0
) -> SequenceLandscape:
    """Kauffman's NK model: the mean over sites of uniform random contributions.

    Each depends on its own site and on the next `neighbours` (K) around a ring.

    Parameters
    ----------
    length
        The number of sites.
    neighbours
        K. With 0, fitness is additive.
    alphabet_size
        The number of letters at each site.
    seed, replicate
        They choose the random draw.

    Returns
    -------
    SequenceLandscape
        The landscape, on the full space.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes
    >>> landscapes.nk(4, neighbours=2).fitness.shape
    (2, 2, 2, 2)
    """
    shape = space_of(length, alphabet_size)
    Interval(0, length - 1, "[]", "a site has that many others").whole(neighbours, "neighbours")
    check_numbers(replicate=replicate)
    rng = stream(seed, "nk", length, alphabet_size, neighbours, replicate)
    fitness = np.zeros(shape)
    for site in range(len(shape)):
        ring = (np.arange(length) - site) % length
        fitness += rng.random(np.where(ring <= neighbours, shape, 1).tolist()) / length
    return SequenceLandscape(fitness)


def house_of_cards(
    length: int, spread: float = 0.5, *, alphabet_size: int = 2, seed: int = 0, replicate: int = 0
) -> SequenceLandscape:
    """Independent fitness for every sequence: its logarithm is normal, with this `spread`.

    Parameters
    ----------
    length
        The number of sites.
    spread
        The standard deviation of the noise in log fitness.
    alphabet_size
        The number of letters at each site.
    seed, replicate
        They choose the random draw.

    Returns
    -------
    SequenceLandscape
        The landscape, on the full space.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes
    >>> landscapes.house_of_cards(3, alphabet_size=4).fitness.shape
    (4, 4, 4)
    """
    return rough_mount_fuji(
        length, 0.0, spread, alphabet_size=alphabet_size, seed=seed, replicate=replicate
    )


def rough_mount_fuji(
    length: int,
    slope: float = 0.2,
    spread: float = 0.2,
    *,
    alphabet_size: int = 2,
    seed: int = 0,
    replicate: int = 0,
) -> SequenceLandscape:
    """Log fitness falls by `slope` with each mutation, plus normal noise of this `spread`.

    Parameters
    ----------
    length
        The number of sites.
    slope
        What each mutation takes from log fitness.
    spread
        The standard deviation of the noise in log fitness.
    alphabet_size
        The number of letters at each site.
    seed, replicate
        They choose the random draw.

    Returns
    -------
    SequenceLandscape
        The landscape, on the full space.

    Examples
    --------
    >>> from eigensweep.quasispecies import landscapes
    >>> landscapes.rough_mount_fuji(2, slope=1, spread=0).fitness.round(2).tolist()
    [[1.0, 0.37], [0.37, 0.14]]
    """
    shape = space_of(length, alphabet_size)
    NON_NEGATIVE.check(spread, "spread")
    check_numbers(slope=slope, replicate=replicate)
    log: Floats = stream(seed, "cards", length, alphabet_size, replicate).normal(0, spread, shape)
    log -= float(slope) * distances(shape, [0] * len(shape)).reshape(shape)
    with np.errstate(over="ignore"):
        return SequenceLandscape(np.exp(log, out=log))


def _classes(length: int) -> Integers:
    return np.arange(CLASS_LENGTH.whole(length, "length") + 1)
