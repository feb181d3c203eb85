"""The search for thresholds and takeovers, by solving a landscape at ever closer rates."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq

from eigensweep.arrays import Floats
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.protocol import Landscape, ScanOptions, Transition, check_scan

INTERVALS = 32  # the range is searched at least this finely
PRECISION = 1e-7
PROMINENCE = 1.25  # a threshold is this much steeper than somewhere on either side of it
LEAST_RISE = 0.1  # and moves the mean distance by this many sites
FLAT_TOP = 0.9995
TIE = 1e-7  # frequencies that differ by less than this share are equal


class Searchable(Landscape, Protocol):
    """A landscape that names its commonest genotypes, and whose scans have `class_frequency`."""

    def contenders(self, scanned: xr.Dataset) -> tuple[NDArray[np.str_], Floats]:
        """For each rate, the commonest genotypes and their falling frequencies, in any unit."""

    def standing(self, genotype: str, rate: float, convention: Convention) -> float:
        """The frequency of any genotype, over that of the commonest."""


def locate(landscape: Searchable, scanned: xr.Dataset) -> list[Transition]:
    """The thresholds and takeovers in the range of a scan."""
    check_scan(scanned.sizes.get("distance") == landscape.length + 1)
    probe = _Probe(landscape, scanned)
    _fill_gaps(probe)
    probe.visit(list(_close_calls(probe, _fine_grid(probe))))
    # A takeover is often a jump, which a neighbouring one would hide on a coarse grid.
    near = np.outer([each.rate for each in _takeovers(probe)], [0.995, 1.005])
    probe.visit(near.clip(min(probe.distance), max(probe.distance)))
    thresholds = [_steepest(probe, around) for around in _steep_places(probe, _fine_grid(probe))]
    return thresholds + _takeovers(probe)


class _Probe:
    """Solves the landscape on demand, and remembers the answers. A tie is NaN, with no shares."""

    def __init__(self, landscape: Searchable, scanned: xr.Dataset) -> None:
        self.landscape, self.convention = landscape, scanned.convention
        self.distance: dict[float, float] = {}
        self.noise: dict[float, float] = {}
        self.shares: dict[float, dict[str, float]] = {}
        self._crossings: dict[tuple[str, str], list[float]] = {}
        self._record(scanned)

    def visit(self, rates: ArrayLike) -> None:
        if new := [rate for rate in np.ravel(rates).tolist() if rate not in self.distance]:
            options = ScanOptions(resolve_rare=False)
            self._record(self.landscape.equilibria(new, self.convention, options))

    def _record(self, scanned: xr.Dataset) -> None:
        rates, distances = scanned.mutation_rate.values.tolist(), scanned.mean_distance.values
        errors = np.broadcast_to(scanned.get("frequency_error", 0.0), len(rates))
        rows = zip(rates, distances, errors, *self.landscape.contenders(scanned), strict=True)
        for rate, distance, error, names, shares in rows:
            self.distance[rate], self.noise[rate] = distance, TIE + 10 * error
            known = zip(names.tolist(), shares / shares[0], strict=True)
            self.shares[rate] = {} if np.isnan(distance) else dict(known)

    def solved(self) -> list[float]:
        return sorted(rate for rate, shares in self.shares.items() if shares)

    def rises(self, rates: list[float]) -> Floats:
        self.visit(rates)
        return np.diff([self.distance[rate] for rate in rates])

    def leader(self, rate: float) -> str:
        return next(iter(self.shares[rate]))

    def lead(self, rate: float, first: str, second: str) -> float:
        """By how much one genotype is commoner than another, relative to the commonest."""
        self.visit(rate)
        return self._share(rate, first) - self._share(rate, second) if self.shares[rate] else 0.0

    def is_ahead(self, rate: float, first: str, second: str) -> bool:
        return self.lead(rate, first, second) > self.noise[rate]

    def crossing(self, low: float, high: float, first: str, second: str) -> float:
        """Where two genotypes are equally common. One that was found before is kept."""
        known = self._crossings.setdefault((first, second), [])
        if not any(low <= rate <= high for rate in known):
            known.append(brentq(self.lead, low, high, (first, second), 1e-300, PRECISION))
        return next(rate for rate in known if low <= rate <= high)

    def _share(self, rate: float, genotype: str) -> float:
        """An unlisted one has at most the least share, which will do unless that is a tie."""
        shares = self.shares[rate]
        if genotype not in shares and min(shares.values()) >= 1 - 2 * self.noise[rate]:
            shares[genotype] = self.landscape.standing(genotype, rate, self.convention)
        return shares.get(genotype, min(shares.values()))


def _fill_gaps(probe: _Probe) -> None:
    """Solve more rates in wide gaps, and in steps that shrink towards both ends."""
    given = sorted(probe.distance)
    low, high = given[0], given[-1]
    margins = (high - low) / INTERVALS / np.array([4, 16])
    fillers = [low + margins, high - margins]
    for left, right in pairwise(given):
        parts = math.ceil((right - left) / (high - low) * INTERVALS - 1e-6)
        fillers.append(np.linspace(left, right, parts + 1)[1:-1])
    probe.visit(np.concatenate(fillers))


def _fine_grid(probe: _Probe) -> list[float]:
    """The solved rates, without those too close for a slope, and with more where much changes."""
    grid, high = list[float](), max(probe.distance)
    widest = (high - min(probe.distance)) / INTERVALS / 20
    for rate in probe.solved():
        if not grid or rate - grid[-1] > min(widest, 5e-4 * rate):
            grid.append(rate)
    while True:
        rises = np.abs(probe.rises(grid))
        most = max(rises.sum() / INTERVALS * 1.5, LEAST_RISE)
        middles = [
            (left + right) / 2
            for rise, (left, right) in zip(rises, pairwise(grid), strict=True)
            if rise > most and right - left > 2e-3 * max(right, 1e-12 * high)
        ]
        probe.visit(middles)
        if not (middles := [rate for rate in middles if probe.shares[rate]]):
            return grid
        grid = sorted(grid + middles)


def _steep_places(probe: _Probe, grid: list[float]) -> Iterator[list[float]]:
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


def _steepest(probe: _Probe, rates: list[float]) -> Transition:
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


def _close_calls(probe: _Probe, grid: list[float]) -> Iterator[float]:
    """Rates at which a parabola through a rival's lag says that it may pass, and fall back."""
    for rates in zip(grid, grid[1:], grid[2:], strict=False):
        leader = probe.leader(rates[1])
        listed = [
            name for name in probe.shares[rates[1]] if all(name in probe.shares[r] for r in rates)
        ]
        for rival in listed if leader in listed else ():
            lags = np.array([probe.lead(rate, leader, rival) for rate in rates])
            if 0 < lags[1] < min(lags[0], lags[2]) - probe.noise[rates[1]]:
                parabola = np.polynomial.Polynomial.fit(rates, lags, 2)
                if parabola(closest := parabola.deriv().roots()[0]) < lags[1] / 2:
                    yield float(closest)


def _takeovers(probe: _Probe) -> list[Transition]:
    """Locating one may show a third genotype in between, so repeat until none does."""
    found: list[Transition] = []
    while True:
        changes = _changes_of_leader(probe)
        if [each.after for each in found] == [after for *_, after in changes]:
            return found
        found = []
        for low, high, before, passer, after in changes:
            rate = probe.crossing(low, high, before, passer)
            found.append(Transition(rate, "takeover", before=before, after=after))


def _changes_of_leader(probe: _Probe) -> list[tuple[float, float, str, str, str]]:
    """(low, high, before, the one that passes it, after), in a chain over all solved rates.

    A genotype leads until another is clearly ahead, so a slow passing counts once, and a tie never.
    """
    rates, changes = probe.solved(), list[tuple[float, float, str, str, str]]()
    leader, since = probe.leader(rates[0]) if rates else "", 0
    for now, rate in enumerate(rates):
        new = probe.leader(rate)
        if not probe.is_ahead(rate, new, leader):
            continue
        led = (
            earlier for earlier in rates[since:now][::-1] if probe.is_ahead(earlier, leader, new)
        )
        if (low := next(led, None)) is not None:
            changes.append((low, rate, leader, new, new))
        elif changes:  # the two have been level since they passed the last leader together
            changes[-1] = (*changes[-1][:-1], new)
        leader, since = new, now
    return changes
