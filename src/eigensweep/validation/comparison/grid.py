"""Every method on every dataset, judged on trajectories that it has not seen."""

import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats, labelled, labelled_rows
from eigensweep.discovery.expressions.formulas import Features, Formula, combine, parse
from eigensweep.discovery.expressions.network import rank_agreement
from eigensweep.discovery.request import Request
from eigensweep.progress import track
from eigensweep.streams import stream
from eigensweep.systems.catalogue import find_system, sample_system
from eigensweep.validation.comparison.methods import Claimed, claims

FALSE_BELOW = 0.9
"""The correlation with the truth below which a claim is false."""
UNSEEN_NOISE = 0.01
"""Without any, a trajectory's rows would tie, and rounding would rank them."""
METRICS = {
    "correlation": "held-out rank correlation with the true law",
    "terms_recovered": "terms both found and true, as a share of those that are either",
    "false_laws": "claimed laws that are false",
    "cpu_seconds": "CPU time",
}
AXES = {
    "system": "system",
    "noise": "noise, as a share of each variable's spread",
    "samples": "samples per trajectory",
    "replicate": "replicate",
    "algorithm": "method",  # `sel` takes "method" for an option of its own
}


def compare_methods(
    system: Sequence[str],
    noise: Sequence[float],
    samples: Sequence[int],
    replicate: Sequence[int],
    algorithm: Sequence[str],
    *,
    trajectories: int = 12,
    timed: bool = False,
    seed: int = 0,
) -> xr.Dataset:
    """The metrics on the grid. If `timed`, the CPU times alone, which no two runs share."""
    axes = dict(zip(AXES, (system, noise, samples, replicate, algorithm), strict=True))
    cells = list(product(system, noise, samples, replicate, algorithm))
    rows = [_cell(*cell, trajectories, seed) for cell in track(cells, "comparison")]
    table = np.transpose(rows).reshape(len(METRICS), *map(len, axes.values()))
    coords = {name: labelled(name, np.array(values), AXES[name]) for name, values in axes.items()}
    result = xr.Dataset(labelled_rows(" ".join(AXES), table, METRICS), coords)
    return result[["cpu_seconds"]] if timed else result.drop_vars("cpu_seconds")


def _cell(
    name: str, noise: float, samples: int, replicate: int, method: str, runs: int, seed: int
) -> tuple[float, ...]:
    system = find_system(name)
    seen, unseen = stream(seed, "comparison", name, replicate).integers(2**31, size=2).tolist()
    data = _sampled(name, runs, samples, noise, seen)
    started = time.process_time()
    claimed = claims(method, data, system.terms, seen)
    seconds = time.process_time() - started
    truth = [{parse(t, system.variables, "law"): c for t, c in law.items()} for law in system.laws]
    if not truth:
        return np.nan, np.nan, len(claimed), seconds
    return *_judged(claimed, truth, _sampled(name, 40, 25, UNSEEN_NOISE, unseen)), seconds


@lru_cache(maxsize=4)
def _sampled(name: str, runs: int, samples: int, noise: float, seed: int) -> xr.Dataset:
    return sample_system(name, trajectories=runs, samples=samples, noise=noise, seed=seed)


def _judged(
    claimed: Sequence[Claimed], truth: Sequence[dict[Formula, float]], unseen: xr.Dataset
) -> tuple[float, float, int]:
    """The worst claim's correlation, the share of right terms, and the number of false claims."""
    series = Request(unseen, None).select(None, None, []).series
    laws = Features([combine(law.values(), law) for law in truth], series.names)(series.values)
    values = (Features([g], series.names)(series.values)[0] for g, _ in claimed)
    correlations = [_correlation(found, laws) for found in values]
    found, true = set().union(*(terms for _, terms in claimed)), set().union(*truth)
    false = sum(correlation < FALSE_BELOW for correlation in correlations)
    return min(correlations, default=0.0), len(found & true) / len(found | true), false


def _correlation(values: Floats, laws: Floats) -> float:
    """With the nearest combination of the true laws, since any combination is a law."""
    defined = ~np.isnan(values + laws.sum(axis=0))
    values, laws = values[defined], laws[:, defined].T
    laws = laws - laws.mean(axis=0)
    return rank_agreement(values, laws @ np.linalg.lstsq(laws, values - values.mean())[0])
