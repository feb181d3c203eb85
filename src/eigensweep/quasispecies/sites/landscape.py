"""Landscapes on which a genotype's fitness is a product over its sites."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_floats, flags, labelled
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.jit import map_threads
from eigensweep.linalg.status import Status
from eigensweep.progress import track
from eigensweep.quasispecies.extinction import (
    extinction_variables,
    load_variables,
    locate_extinction,
)
from eigensweep.quasispecies.heredity import Heredity
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.mutation import check_rates
from eigensweep.quasispecies.protocol import (
    CourseOptions,
    Landscape,
    ScanOptions,
    Transition,
    check_scan,
)
from eigensweep.quasispecies.sites.census import SiteCensus, SiteCount
from eigensweep.quasispecies.sites.model import Sites
from eigensweep.quasispecies.sites.takeovers import takeovers
lazy from eigensweep.quasispecies.sites.dynamics import Generations


class IndependentSites(Sites, Landscape):
    """A gene or genome without epistasis: a genotype's fitness is the product over its sites.

    Eigen's matrix is then a Kronecker product, so each site is solved alone, and exactly.

    Parameters
    ----------
    fitness
        The factor of each letter at each site, over (site, letter). Zero is lethal. A DataFrame
        also gives `positions` and `alphabet`.
    alphabet
        The letters of the columns. By default 0, 1, ..., or with `codons` ACDEFGHIKLMNPQRSTVWY.
    full_alphabet
        All letters that mutation makes, if there are more. Those without a column are lethal.
    site_rates
        A factor on the mutation rate for each site.
    substitution
        The spectrum: letter j becomes i in proportion to entry (i, j). By default evenly.
    codons
        The letters are amino acids, and their codons mutate, at a rate per nucleotide.
    wildtype
        A sequence whose frequency is stored beside the master's.
    positions
        A label for each site. By default 1, 2, ...
    fecundity
        The master's number of offspring without mutation, which gives the rate of extinction.

    Examples
    --------
    >>> from eigensweep.quasispecies import IndependentSites, scan
    >>> genome = IndependentSites([[1, 0, 0, 0]] * 10_000, alphabet="ACGU", fecundity=100)
    >>> found = scan(genome, 1e-4)
    >>> round(found.mutation_load.item(), 3), round(found.extinction_rate.item(), 6)
    (0.632, 0.00046)
    """

    @cached_property
    def extinction_rate(self) -> float:
        """The mutation rate from which the population dies out: inf if none, NaN if unknown."""
        if self.fecundity is None:
            return math.nan
        states = np.empty_like(self.weights)

        def log_relative(rate: float) -> float:
            failed = self.settle(rate, states).max() == Status.NOT_CONVERGED
            return math.nan if failed else self.log_relative_fitness(states)

        return locate_extinction(log_relative, self.fecundity, self.length, self.fastest)

    def heredity(self, rate: float) -> Heredity:
        with np.errstate(divide="ignore"):
            effects = [dict(zip(self.alphabet, site, strict=True)) for site in np.log(self.fitness)]
        master = [self.alphabet[at] for at in self.master]
        return Heredity.by_letter(self.mutation, rate, self.site_rates, effects, master)

    def equilibria(
        self, mutation_rate: ArrayLike, convention: Convention, options: ScanOptions
    ) -> xr.Dataset:
        options.refuse("independent sites", ["resolve_rare", "distribution"])
        rates, census = self._checked(mutation_rate, convention), SiteCensus(self)
        states = census.room(rates.size, "mutation_rate")

        def solve(row: int) -> tuple[int, SiteCount]:
            status = int(self.settle(rates[row], states[row]).max())
            if status == Status.CONVERGED:
                return status, census(states[row])
            tied = status == Status.NOT_UNIQUE
            count = census.unknown(self.log_relative_fitness(states[row]) if tied else math.nan)
            states[row] = np.nan
            return status, count

        status, counts = zip(*map_threads(solve, range(rates.size), "mutation rates"), strict=True)
        rate = "mutation_rate"
        result = self._dataset(census, rate, states, counts)
        result["status"] = flags(rate, status, "how far the equilibrium can be trusted", Status)
        result[rate] = labelled(rate, rates, "mutation rate per site")
        if self.fecundity is not None:
            result.update(extinction_variables(self.extinction_rate, self.fecundity))
        return result.assign_attrs(deleterious_sites=self.deleterious_sites)

    def course(
        self, rate: float, times: Floats, convention: Convention, options: CourseOptions
    ) -> xr.Dataset:
        start, discrete, _ = options
        rate, census = self._checked(rate, convention).item(), SiteCensus(self)
        generations = Generations(self, rate, self._start(start))
        states = census.room(times.size, "time")
        if discrete:
            populations = ((x, census(x)) for x, _ in generations.walk(list(map(int, times))))
        else:
            populations = (generations.at_time(time, census) for time in times)
        counts = []
        for row, (population, count) in enumerate(track(populations, "times", times.size)):
            states[row] = population
            counts.append(count)
        unknown = ["entropy", "participation_ratio", "log10_participation_ratio", "most_frequent"]
        return self._dataset(census, "time", states, counts).drop_vars([] if discrete else unknown)

    def transitions(self, scanned: xr.Dataset) -> list[Transition]:
        check_scan("site_frequency" in scanned and scanned.master == self.genotype(self.master))
        rates = scanned.mutation_rate.to_numpy()
        frequency = scanned.site_frequency.transpose("mutation_rate", "letter", "site").to_numpy()
        found = list(takeovers(self, rates, frequency))
        if rates.min() <= self.extinction_rate <= rates.max():
            found.append(Transition(self.extinction_rate, "extinction"))
        return found

    def _checked(self, mutation_rate: ArrayLike, convention: Convention) -> Floats:
        if convention != "eigen":
            raise InputError(
                f"convention: in {convention!r} a product of fitness does not keep the sites "
                "independent: use 'eigen'."
            )
        return check_rates(mutation_rate, self.fastest, convention)

    def _dataset(
        self, census: SiteCensus, dim: str, states: Floats, counts: Sequence[SiteCount]
    ) -> xr.Dataset:
        relative = [count.log_relative_fitness for count in counts]
        return census.dataset(dim, states, counts).assign(
            load_variables(dim, relative, self.fecundity)
        )

    def _start(self, start: str | ArrayLike) -> Floats:
        """Frequencies over (state, site). A letter's share is spread evenly over its codons."""
        if not isinstance(start, str):
            shares = as_floats(start, "start", NON_NEGATIVE)
            if shares.shape != self.fitness.shape or not shares.any(axis=1).all():
                raise InputError(
                    f"start: give frequencies in shape {self.fitness.shape}, some at every site."
                )
        elif start == "uniform":
            return np.full(self.weights.shape, 1 / len(self.spelling))
        else:
            letters = {"master": self.master, "wildtype": self.wildtype}.get(start)
            letters = self.letters_of(start, "start") if letters is None else letters
            shares = np.eye(len(self.alphabet))[letters]
        states = (shares / np.bincount(self.spelling))[:, self.spelling].T
        return states / states.sum(axis=0)
