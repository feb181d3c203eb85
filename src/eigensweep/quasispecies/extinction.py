"""Lethal mutagenesis (Bull, Sanjuán and Wilke 2007).

A population dies out where the master's fecundity times the relative mean fitness is below 1.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import brentq

from eigensweep.arrays import Labelled, labelled

RANDOM_COPYING = 0.75  # the search ends where a nucleotide's copy no longer depends on it


def load_variables(
    dim: str, log_relative: ArrayLike, fecundity: float | None
) -> dict[str, Labelled]:
    """From ln(mean fitness / the master's) along `dim`."""
    variables = {
        "mutation_load": labelled(
            dim, 0 - np.expm1(log_relative), "1 - mean fitness / the master's"
        ),
        "log_relative_fitness": labelled(dim, log_relative, "ln(mean fitness / the master's)"),
    }
    if fecundity is not None:
        offspring = fecundity * np.exp(log_relative)
        variables["offspring"] = labelled(dim, offspring, "mean number of successful offspring")
    return variables


def locate_extinction(
    log_relative: Callable[[float], float], fecundity: float, length: int, fastest: float
) -> float:
    """The least rate at which the mean number of offspring falls to 1.

    It is infinite if there is none, and NaN if an equilibrium on the way did not converge.
    `fastest` is the greatest chance that a letter is miscopied, per unit of mutation rate.
    """

    @cache
    def log_offspring(rate: float) -> float:
        return math.log(fecundity) + (log_relative(rate) if rate else 0)

    # Below this rate the master's exact copies alone keep it alive, even with three letters a site.
    low, high = 0.0, -math.expm1(-math.log(fecundity) / (3 * length)) / fastest
    while log_offspring(high) > 0:
        if high >= RANDOM_COPYING / fastest:
            return math.inf
        low, high = high, min(2 * high, RANDOM_COPYING / fastest)
    try:
        return brentq(log_offspring, low, high, xtol=1e-300, rtol=1e-12)
    except ValueError:  # a solve that did not converge gave NaN
        return math.nan


def describe_fate(rate: float, digits: int) -> str:
    """What an extinction rate says of the population, as the end of a sentence."""
    if math.isnan(rate):
        return "may or may not die out: the search for that rate did not converge"
    return "never dies out" if math.isinf(rate) else f"dies out from the rate {rate:.{digits}g}"


def extinction_variables(rate: float, fecundity: float) -> dict[str, Labelled]:
    return {
        "extinction_rate": labelled("", rate, "mutation rate from which the population dies out"),
        "fecundity": labelled("", float(fecundity), "the master's offspring without mutation"),
    }
