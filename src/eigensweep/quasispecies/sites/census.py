"""What the frequencies at each site say about the population of whole sequences."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats, Integers, labelled
from eigensweep.errors import InputError
from eigensweep.jit import kernel
from eigensweep.machine import machine_bytes
from eigensweep.quasispecies.sites.distances import poisson_binomial
from eigensweep.quasispecies.sites.model import Sites
from eigensweep.quasispecies.summaries import class_variables, diversity_variables, growth_variable

PRODUCT = "Fitness is a product over the sites, on a linear scale, and 0 is lethal."


class SiteCount(NamedTuple):
    """One population. The logarithms are natural ones."""

    log_relative_fitness: float
    log_master: float
    log_wildtype: float
    class_frequency: Floats
    site_entropy: Floats
    log_participation: float
    commonest: str


class SiteCensus:
    """Counts populations whose sites are independent, and labels the counts."""

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self._mutant = (np.arange(len(sites.alphabet))[:, None] != sites.master).astype(float)
        wildtype = sites.master if sites.wildtype is None else sites.wildtype
        self._places = np.array([sites.master, wildtype]) * sites.length + np.arange(sites.length)

    def room(self, populations: int, place: str) -> Floats:
        """An array over (population, state, site), if this machine has the memory."""
        shape = (populations, *self.sites.weights.shape)
        if 24 * math.prod(shape) > machine_bytes():
            raise InputError(
                f"{place}: {populations:,} values for {self.sites.length:,} sites do not fit in "
                "this machine's memory: ask for fewer at a time."
            )
        return np.empty(shape)

    def __call__(self, states: Floats) -> SiteCount:
        letters = self.sites.by_letter(states)
        named = letters.take(self._places)
        log_master, log_wildtype = map(_log_product, named)
        logs = np.maximum(letters, 1e-300)
        return SiteCount(
            self.sites.log_relative_fitness(states),
            log_master,
            log_wildtype,
            poisson_binomial(named[0], np.einsum("is,is->s", self._mutant, letters)),
            -np.einsum("is,is->s", letters, np.log(logs, out=logs)),
            -_log_product(np.einsum("is,is->s", letters, letters)),
            self.sites.genotype(leaders(letters)),
        )

    def unknown(self, log_relative_fitness: float) -> SiteCount:
        nan = math.nan
        entropy = np.full(self.sites.length, nan)
        return SiteCount(log_relative_fitness, nan, nan, np.full(1, nan), entropy, nan, "")

    def dataset(self, dim: str, states: Floats, counts: Sequence[SiteCount]) -> xr.Dataset:
        """The summaries along `dim`. Past a double's range they are 0 or inf, beside their logs."""
        sites = self.sites
        relative, master, wildtype, classes, entropy, participation, names = zip(
            *counts, strict=True
        )
        log_mean = np.add(relative, sites.log_master_fitness)
        site_entropy = np.array(entropy)
        with np.errstate(over="ignore"):
            mean, effective = np.exp(log_mean), np.exp(participation)
        result = xr.Dataset(
            {
                **growth_variable(dim, mean),
                "log_mean_fitness": labelled(dim, log_mean, "natural logarithm of mean fitness"),
                **class_variables(dim, _padded(classes)),
                **_frequency_variables(dim, "master", master),
                **diversity_variables(dim, site_entropy.sum(axis=1), effective),
                "log10_participation_ratio": labelled(
                    dim, np.divide(participation, math.log(10)), "log10 of that number"
                ),
                "most_frequent": labelled(dim, names, "the commonest genotype"),
                "site_frequency": labelled(
                    f"{dim} site letter", sites.by_letter(states).mT, "frequency of the letter"
                ),
                "site_entropy": labelled(f"{dim} site", site_entropy, "entropy of the site", "nat"),
            },
            {
                "site": labelled("site", sites.positions, "position in the sequence"),
                "letter": labelled("letter", sites.alphabet, "letter at the site"),
            },
            {
                "master": sites.genotype(sites.master),
                "assumptions": f"{sites.assumed or PRODUCT} {sites.mutation.describe()}",
            },
        )
        if sites.wildtype is not None:
            result.update(_frequency_variables(dim, "wildtype", wildtype))
            result.attrs["wildtype"] = sites.genotype(sites.wildtype)
        if len(sites.spelling) > len(sites.alphabet):
            result["codon_frequency"] = labelled(
                f"{dim} site codon", states.mT, "frequency of the codon"
            )
            result["codon"] = labelled("codon", sites.mutation.states, "codon at the site")
        for variable in result.data_vars.values():
            if "site" in variable.dims:  # compression saves a sixth, and takes longer than the scan
                variable.encoding["zlib"] = False
        return result


@kernel()
def leaders(letters: Floats) -> Integers:
    """The commonest letter of each site, from (letter, site). Of letters that tie, the first."""
    best, most = np.zeros(letters.shape[1], np.int64), letters[0].copy()
    for letter in range(1, len(letters)):
        for site in range(best.size):
            leads = letters[letter, site] > most[site] * (1 + 1e-9)
            best[site] = letter if leads else best[site]
            most[site] = letters[letter, site] if leads else most[site]
    return best


@kernel()
def _log_product(shares: Floats) -> float:
    """Σ ln share, with a logarithm only where the running product would underflow."""
    total, product = 0.0, 1.0
    for share in shares:
        if product * share < 1e-200:
            total, product = total + np.log(product) + np.log(share), 1.0
        else:
            product *= share
    return total + np.log(product)


def _padded(rows: Sequence[Floats]) -> Floats:
    table = np.zeros((len(rows), max(map(len, rows))))
    for padded, row in zip(table, rows, strict=True):
        padded[: None if np.isnan(row[0]) else len(row)] = row
    return table


def _frequency_variables(dim: str, genotype: str, logs: Sequence[float]) -> dict[str, object]:
    name = "the master" if genotype == "master" else "the wild type"
    return {
        f"{genotype}_frequency": labelled(dim, np.exp(logs), f"frequency of {name}"),
        f"log10_{genotype}_frequency": labelled(
            dim, np.divide(logs, math.log(10)), f"log10 of {name}'s frequency"
        ),
    }
