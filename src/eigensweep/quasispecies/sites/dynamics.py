"""Eigen's dynamics on independent sites.

Generations keep the sites independent: Wⁿx is the product of each site's Aⁿx. Continuous time
does not, but exp(tW)x = Σ tⁿ/n! Wⁿx is a mixture of generations.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp, softmax

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.sites.census import SiteCensus, SiteCount
from eigensweep.quasispecies.sites.model import Sites

LAST_GENERATION = 2**50  # by then all that a double can tell apart has come to rest
NEGLIGIBLE = 80.0  # e-folds below the weightiest generation


class ScaledColumns(NamedTuple):
    """For each site a matrix, as columns that sum to 1 and the logarithms of their true sums."""

    shares: Floats
    log_sums: Floats

    def times(self, other: ScaledColumns) -> ScaledColumns:
        with np.errstate(divide="ignore"):
            logs = np.log(other.shares) + self.log_sums.mT
        top = logs.max(axis=1, keepdims=True)
        weights = np.exp(logs - np.where(top > -np.inf, top, 0))
        sums = np.maximum(weights.sum(axis=1, keepdims=True), 1)
        return ScaledColumns(self.shares @ (weights / sums), other.log_sums + top + np.log(sums))


class Generations:
    """The population after any number of generations, from frequencies over (state, site)."""

    def __init__(self, sites: Sites, rate: float, start: Floats) -> None:
        self.sites = sites
        self.start = ScaledColumns(start.T[:, :, None], np.zeros((sites.length, 1, 1)))
        with np.errstate(divide="ignore"):
            log_weights = np.log(sites.weights.T[:, None, :])
        self.step = ScaledColumns(sites.mutation.copying(rate * sites.site_rates), log_weights)
        self.power = lru_cache(maxsize=4)(self._power)

    def _power(self, count: int) -> ScaledColumns:
        if count == 1:
            return self.step
        half = self.power(count // 2)
        return self.step.times(half.times(half)) if count % 2 else half.times(half)

    def walk(self, generations: list[int]) -> Iterator[tuple[Floats, float]]:
        """The frequencies at each of the rising generations, and ln ΣWⁿx over the master's."""
        population, reached = self.start, 0
        for generation in generations:
            if generation > reached:
                population = self.power(generation - reached).times(population)
                reached = generation
            if not (growth := population.log_sums.sum()) > -np.inf:
                raise InputError("start: leaves no offspring: include a type that persists.")
            yield np.ascontiguousarray(population.shares[:, :, 0].T), growth

    def mixture(self, time: float) -> tuple[list[int], Floats]:
        """The generations that make up the population at a time, and their shares.

        Their weights form peaks at least √n wide, so a sum in strides of √n/2 loses nothing.
        """
        if time == 0 or self.sites.log_relative_fitness(self.start.shares[:, :, 0].T) == -np.inf:
            return [0], np.ones(1)
        log_pace = min(math.log(time) + self.sites.log_master_fitness, 700)
        low, high, nodes = 0, math.exp(log_pace) + 14 * math.exp(log_pace / 2) + 60, 64
        high = int(min(high, LAST_GENERATION))
        while True:
            stride = -((low - high) // nodes)
            visited = list(range(low, high + stride, stride))
            n = np.array(visited, float)
            logs = n * log_pace - gammaln(n + 1) + [growth for _, growth in self.walk(visited)]
            slack = stride**2 / max(n[logs.argmax()], stride)
            kept = np.flatnonzero(logs >= logs.max() - NEGLIGIBLE - slack)
            if stride <= max(1, math.sqrt(low) / 2):
                return [visited[at] for at in kept], softmax(logs[kept])
            width = high - low
            low, high = max(low, visited[kept[0]] - stride), min(high, visited[kept[-1]] + stride)
            if high - low > width / 2:  # so that every pass halves the stride
                nodes *= 2

    def at_time(self, time: float, census: SiteCensus) -> tuple[Floats, SiteCount]:
        """A mixture has no closed form for its entropy or its commonest genotype."""
        generations, shares = self.mixture(time)
        mixed, classes = np.zeros_like(self.sites.weights), np.zeros(self.sites.length + 1)
        logs, width = [], 0
        for share, (states, _) in zip(shares, self.walk(generations), strict=True):
            count = census(states)
            mixed += share * states
            classes[: len(count.class_frequency)] += share * count.class_frequency
            width = max(width, len(count.class_frequency))
            logs.append(count[:3])
        relative, master, wildtype = logsumexp(logs, axis=0, b=shares[:, None])
        return mixed, census(mixed)._replace(
            log_relative_fitness=relative,
            log_master=master,
            log_wildtype=wildtype,
            class_frequency=classes[:width],
        )
