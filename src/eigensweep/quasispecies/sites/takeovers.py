"""The rates at which a site's commonest letter changes."""

from collections.abc import Iterator

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.quasispecies.protocol import Transition
from eigensweep.quasispecies.sites.census import leaders
from eigensweep.quasispecies.sites.model import Sites

PRECISION = 1e-7
LEAD = 1 + 1e-6  # letters that are equally common do not take over from each other


def takeovers(sites: Sites, rates: Floats, frequency: Floats) -> Iterator[Transition]:
    """The takeovers between the rates of a scan, whose `frequency` is over (rate, letter, site).

    A letter is named with its position, as in C241.
    """
    where, low, high, before, last = _changes(rates, frequency)
    while where.size:
        rate, after = _bisect(sites, where, low, high, before, last)
        for at, site, old, new in zip(rate, sites.positions[where], before, after, strict=True):
            names = (f"{sites.alphabet[letter]}{site}" for letter in (old, new))
            yield Transition(float(at), "takeover", np.nan, *names)
        more = (after != last) & (rate < high)
        where, low, high, before, last = (each[more] for each in (where, rate, high, after, last))


def _changes(rates: Floats, frequency: Floats) -> list[np.ndarray]:
    """Columns of site, two rates, and the letters that lead at them."""
    known = [row for row in np.argsort(rates) if not np.isnan(frequency[row, 0, 0])] or [0]
    leader, every = leaders(frequency[known[0]]), np.arange(frequency.shape[2])
    since = np.full(every.size, rates[known[0]])
    found = []
    for row in known:
        rival = leaders(frequency[row])
        where = every[rival != leader]
        where = where[
            frequency[row, rival[where], where] > LEAD * frequency[row, leader[where], where]
        ]
        found.append(
            (where, since[where], np.full(where.size, rates[row]), leader[where], rival[where])
        )
        leader[where] = rival[where]
        since[rival == leader] = rates[row]
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def _bisect(
    sites: Sites, where: Integers, low: Floats, high: Floats, before: Integers, after: Integers
) -> tuple[Floats, Integers]:
    """Where the letters `before` lose their lead, and to which."""
    for _ in range(60):
        if (high - low <= PRECISION * high).all():
            break
        middle = (low + high) / 2
        leader = leaders(sites.settle_apart(where, middle))
        holds = leader == before
        low, high = np.where(holds, middle, low), np.where(holds, high, middle)
        after = np.where(holds, after, leader)
    return high, after
