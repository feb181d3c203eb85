"""Frequencies of proteins that differ by independent substitutions, against the lognormal."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from scipy import stats

from eigensweep.arrays import Floats, flags, labelled, labelled_rows
from eigensweep.evolution.graph import MutationGraph
from eigensweep.evolution.operations import Operation
from eigensweep.evolution.outcome import PathOutcome
from eigensweep.streams import stream

ESTIMATES = ("boltzmann", "first_order", "perron")
NORMAL_SCORES = np.linspace(-3, 3, 49).round(3)

_STATISTICS = {
    "log_mean": "mean of the log frequencies",
    "log_spread": "standard deviation of the log frequencies",
    "skewness": "skewness of the log frequencies",
    "excess_kurtosis": "excess kurtosis of the log frequencies",
    "distance": "Kolmogorov distance of all log frequencies from the fitted normal",
    "p_value": "Shapiro-Wilk p-value of the log frequencies of a sample of proteins",
}


def variant_frequencies(efforts: Floats, alpha: float, beta: float) -> tuple[Floats, PathOutcome]:
    """Each of the ESTIMATES, for each variant but the ancestor, relative to the ancestor.

    A site is substituted, or restored, with its own effort. The ancestor has risk 0, and the
    variants are neutral among themselves, with risk 1.
    """
    flips = [Operation((1 << site).__xor__, effort) for site, effort in enumerate(efforts)]
    graph = MutationGraph.explore(0, flips)
    found = graph.quasispecies(alpha, beta, np.arange(len(graph)) > 0)
    if found.outcome != PathOutcome.CONVERGED:
        return np.full((len(ESTIMATES), len(graph) - 1), np.nan), found.outcome
    substituted = np.array(graph.states)[:, None] >> np.arange(efforts.size) & 1
    boltzmann = np.exp(-alpha * (substituted * efforts).sum(axis=1))
    first_order = graph.path_sums(alpha) / -np.expm1(-beta)  # eq. (4)
    perron = found.frequency / found.frequency[0]
    return np.array([boltzmann, first_order, perron])[:, 1:], found.outcome


def ortholog_scan(
    sites: Sequence[int],
    replicate: Sequence[int],
    alpha: float,
    beta: float,
    effort: tuple[float, float],
    sampled_proteins: int,
    seed: int,
) -> xr.Dataset:
    """How far the log frequencies are from normal, with efforts drawn evenly from a range."""
    shape = len(sites), len(replicate)
    statistics = np.full((len(_STATISTICS), *shape, len(ESTIMATES)), np.nan)
    quantiles = np.full((*shape, len(ESTIMATES), NORMAL_SCORES.size), np.nan)
    outcomes = np.empty(shape)
    for row, column in np.ndindex(shape):
        generator = stream(seed, "orthologs", sites[row], replicate[column])
        efforts = generator.uniform(*effort, sites[row])
        frequencies, outcomes[row, column] = variant_frequencies(efforts, alpha, beta)
        if outcomes[row, column] == PathOutcome.CONVERGED:
            logs = np.log(frequencies)
            sample = generator.permutation(logs.shape[1])[:sampled_proteins]
            statistics[:, row, column] = np.transpose([_normality(each, sample) for each in logs])
            standard = stats.zscore(logs, axis=1)
            quantiles[row, column] = np.quantile(standard, stats.norm.cdf(NORMAL_SCORES), axis=1).T
    dims = "sites replicate estimate"
    return xr.Dataset(
        labelled_rows(dims, statistics, _STATISTICS)
        | {
            "log_quantile": labelled(f"{dims} normal_score", quantiles, "standardised quantile"),
            "outcome": flags(
                "sites replicate", outcomes, "outcome of the quasispecies", PathOutcome
            ),
        },
        {
            "sites": labelled("sites", sites, "sites that may be substituted"),
            "replicate": labelled("replicate", replicate, "draw of the efforts"),
            "estimate": labelled("estimate", ESTIMATES, "source of the frequencies"),
            "normal_score": labelled("normal_score", NORMAL_SCORES, "quantile of the normal"),
        },
    )


def _normality(logs: Floats, sample: np.ndarray) -> list[float]:
    return [
        logs.mean(),
        logs.std(),
        stats.skew(logs),
        stats.kurtosis(logs),
        stats.kstest(stats.zscore(logs), "norm", method="asymp").statistic,
        stats.shapiro(logs[sample]).pvalue,
    ]
