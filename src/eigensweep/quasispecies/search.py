"""The search for thresholds and takeovers, by solving a landscape at ever closer rates."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq

from eigensweep.arrays import Floats
from eigensweep.quasispecies.protocol import Landscape, ScanOptions, Transition, check_scan

INTERVALS = 32  # the range is searched at least this finely
PRECISION = 1e-7
PROMINENCE = 1.25  # a threshold is this much steeper than somewhere on either side of it
LEAST_RISE = 0.1  # and moves the mean distance by this many sites
FLAT_TOP = 0.9995

Contenders = Callable[[xr.Dataset], tuple[NDArray[np.str_], Floats]]
"""For each rate of a scan, the names of the commonest genotypes and their falling shares."""


def locate(
    landscape: Landscape, scanned: xr.Dataset, contenders: Contenders, genotypes: float = math.inf
) -> list[Transition]:
    """The thresholds and takeovers in the range of a scan that has `class_frequency`."""
    check_scan(scanned.sizes.get("distance") == landscape.length + 1)
    probe = Probe(landscape, scanned, contenders)
    uneven = [
        rate for rate in probe.grid if max(probe.shares[rate].values()) * genotypes > 1 + 1e-5
    ]
    takeovers = [each for pair in pairwise(uneven) for each in _takeovers(probe, *pair)]
    return thresholds(probe) + takeovers


def thresholds(probe: "Probe") -> list[Transition]:
    return [_steepest(probe, around) for around in _steep_places(probe, probe.grid)]


class Probe:
    """Solves the landscape on demand, and remembers the answers. A tie is NaN, with no shares."""

    def __init__(self, landscape: Landscape, scanned: xr.Dataset, contenders: Contenders) -> None:
        self.landscape, self.convention, self.contenders = landscape, scanned.convention, contenders
        self.distance: dict[float, float] = {}
        self.shares: dict[float, dict[str, float]] = {}
        self._record(scanned)

    def visit(self, rates: ArrayLike) -> None:
        if new := [rate for rate in np.ravel(rates).tolist() if rate not in self.distance]:
            options = ScanOptions(resolve_rare=False)
            self._record(self.landscape.equilibria(new, self.convention, options))

    def _record(self, scanned: xr.Dataset) -> None:
        names, shares = self.contenders(scanned)
        rows = zip(
            scanned.mutation_rate.values, scanned.mean_distance.values, names, shares, strict=True
        )
        for rate, distance, row_names, row_shares in rows:
            self.distance[rate] = distance
            known = zip(row_names.tolist(), row_shares, strict=True)
            self.shares[rate] = {} if np.isnan(distance) else dict(known)

    @cached_property
    def grid(self) -> list[float]:
        """The scanned rates, with wide gaps filled, and steps that shrink towards both ends."""
        given = sorted(self.distance)
        low, high = given[0], given[-1]
        for left, right in pairwise(given):
            parts = math.ceil((right - left) / (high - low) * INTERVALS - 1e-6)
            self.visit(np.linspace(left, right, parts + 1)[1:-1])
        margins = (high - low) / INTERVALS / np.array([4, 16])
        self.visit([low + margins, high - margins])
        grid = [-1.0]
        for rate in sorted(self.distance):
            if self.shares[rate] and rate - grid[-1] > 1e-5 * rate:
                grid.append(rate)
        return grid[1:]

    def rises(self, rates: list[float]) -> Floats:
        self.visit(rates)
        return np.diff([self.distance[rate] for rate in rates])

    def leader(self, rate: float) -> str:
        return next(iter(self.shares[rate]), "")

    def lead(self, rate: float, first: str, second: str) -> float:
        """By how much one genotype is commoner than another, relative to the commonest."""
        self.visit(rate)
        shares = self.shares[rate]
        return (shares.get(first, 0) - shares.get(second, 0)) / max(shares.values(), default=1)


def _steep_places(probe: Probe, grid: list[float]) -> Iterator[list[float]]:
    """Four rates around each interval whose slope stands out from those on both sides."""
    rises = probe.rises(grid)
    for top in range(1, rises.size - 1):
        slopes = rises / np.diff(grid) * np.sign(rises[top])
        if not slopes[top - 1] < slopes[top] >= slopes[top + 1]:
            continue
        steeper = np.flatnonzero(slopes > slopes[top])
        start = steeper[steeper < top].max(initial=-1) + 1
        stop = steeper[steeper > top].min(initial=slopes.size)
        base = max(slopes[start:top].min(), slopes[top + 1 : stop].min())
        rise = rises[start:stop][slopes[start:stop] > max(base, 0)].sum()
        if slopes[top] > PROMINENCE * base and abs(rise) > LEAST_RISE:
            yield grid[top - 1 : top + 3]


def _steepest(probe: Probe, rates: list[float]) -> Transition:
    """Halve the intervals around the steepest, until their slopes form a flat top or a jump."""
    sign = np.sign(probe.rises(rates)[1])
    while True:
        rises, middles = sign * probe.rises(rates), np.convolve(rates, [0.5, 0.5], "valid")
        slopes = rises / np.diff(rates)
        if rates[2] - rates[1] < PRECISION * rates[2]:
            return Transition(middles[1], "threshold", sign * slopes[1])
        if slopes.min() > FLAT_TOP * slopes[1]:
            bends = np.diff(slopes) / np.diff(middles)
            places = np.convolve(middles, [0.5, 0.5], "valid")
            top = np.interp(0, bends[::-1], places[::-1])
            return Transition(float(top), "threshold", sign * slopes[1])
        # Beside a jump, the neighbours hold too little of the change to be worth a solve.
        worth = (rises > rises[1] / 10) | (slopes > slopes[1] / 10)
        finer = sorted([*rates, *middles[worth].tolist()])
        finer_slopes = sign * probe.rises(finer) / np.diff(finer)
        if ties := [rate for rate in finer if not probe.shares[rate]]:
            return Transition(ties[0], "threshold", sign * slopes[1])
        best = 1 + int(finer_slopes[1:-1].argmax())
        rates = finer[best - 1 : best + 3]


def _takeovers(probe: Probe, low: float, high: float) -> Iterator[Transition]:
    before, after = probe.leader(low), probe.leader(high)
    # Genotypes that are equally common, as symmetry makes them, do not take over from each other.
    if probe.lead(low, before, after) < 1e-6 or probe.lead(high, after, before) < 1e-6:
        return
    rate = brentq(probe.lead, low, high, (before, after), xtol=1e-300, rtol=PRECISION)
    between = probe.leader(rate)
    if min(probe.lead(rate, between, before), probe.lead(rate, between, after)) > 1e-6:
        yield from _takeovers(probe, low, rate)
        yield from _takeovers(probe, rate, high)
    else:
        yield Transition(rate, "takeover", before=before, after=after)
