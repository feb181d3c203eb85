"""Sizes of gene families under duplication, against a geometric law and a power law."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from scipy.optimize import brentq
from scipy.special import log_softmax, softmax

from eigensweep.arrays import Floats, labelled
from eigensweep.evolution.graph import MutationGraph
from eigensweep.evolution.operations import Operation
from eigensweep.evolution.scans import ALPHA_NAME

MECHANISMS = {"single": lambda genes: genes + 1, "doubling": lambda genes: 2 * genes}
ESTIMATES = ("path_sum", "perron")
LAWS = ("geometric", "power_law")


def fit_decay(frequency: Floats, measure: Floats) -> tuple[float, float, Floats]:
    """The most likely law of the form exp(-c·`measure`): c, its divergence in nats, and the law."""
    measure = measure - measure.min()
    frequency = frequency / frequency.sum()
    mean = (frequency * measure).sum()
    reach = 750 / np.diff(measure).min()

    def surplus(decay: float) -> float:
        return (softmax(-decay * measure) * measure).sum() - mean

    decay = brentq(surplus, -reach, reach, xtol=1e-14, maxiter=500)
    law, seen = log_softmax(-decay * measure), frequency > 0
    divergence = (frequency[seen] * (np.log(frequency[seen]) - law[seen])).sum()
    return decay, max(0.0, divergence), np.exp(law)


def paralog_scan(alpha: Sequence[float], effort: float, beta: float, max_size: int) -> xr.Dataset:
    """Families that grow from one gene, which has risk 0, while every larger one has risk 1.

    Frequencies are among the families of two genes or more, and NaN for sizes that do not occur.
    """
    shape = len(alpha), len(MECHANISMS), len(ESTIMATES)
    frequency = np.full((*shape, max_size - 1), np.nan)
    fitted = np.full((*shape, len(LAWS), max_size - 1), np.nan)
    decay, divergence = np.empty((2, *shape, len(LAWS)))
    for way, grow in enumerate(MECHANISMS.values()):
        graph = MutationGraph.explore(1, [Operation(grow, effort)], cut_off=max_size, size=float)
        sizes = np.array(graph.states[1:])
        for at, value in enumerate(alpha):
            perron = graph.quasispecies(value, beta, graph.sizes > 1).frequency
            for estimate, weights in enumerate([graph.path_sums(value)[1:], perron[1:]]):
                cell = at, way, estimate
                frequency[cell][sizes - 2] = weights / weights.sum()
                for law, measure in enumerate([sizes, np.log(sizes)]):
                    fit = fit_decay(weights, measure)
                    decay[cell][law], divergence[cell][law], fitted[cell][law, sizes - 2] = fit
    dims = "alpha mechanism estimate"
    return xr.Dataset(
        {
            "frequency": labelled(f"{dims} family_size", frequency, "frequency of the size"),
            "fitted": labelled(f"{dims} law family_size", fitted, "most likely law of each form"),
            "decay": labelled(f"{dims} law", decay, "c in exp(-cN), or in N^-c"),
            "divergence": labelled(f"{dims} law", divergence, "Kullback-Leibler divergence", "nat"),
        },
        {
            "alpha": labelled("alpha", alpha, ALPHA_NAME),
            "mechanism": labelled("mechanism", list(MECHANISMS), "what one duplication copies"),
            "estimate": labelled("estimate", ESTIMATES, "source of the frequencies"),
            "law": labelled("law", LAWS, "form of the fitted law"),
            "family_size": labelled("family_size", np.arange(2, max_size + 1), "genes N"),
        },
        {"effort": effort, "beta": beta},
    )
