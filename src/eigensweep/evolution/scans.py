"""Scans over α and β, as xarray Datasets."""

import math

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats, flags, labelled, labelled_rows
from eigensweep.evolution.outcome import PathOutcome, PathSumError
from eigensweep.evolution.selection import Selection, effective_states
from eigensweep.evolution.sums.paths import Paths
from eigensweep.progress import track

ALPHA_NAME = "inverse temperature of mutation α"
BETA_NAME = "inverse temperature of selection β"

_OF_PATHS = {
    "statistical_sum": "statistical sum Z, over all paths from the ancestor",
    "path_ancestor_share": "share of Z that ends in the ancestor",
    "path_effective_states": "effective number of states in which paths end",
    "path_mean_size": "mean size of the states in which paths end",
    "beyond_cut_off": "sum over the paths whose last step crosses the cut-off, relative to Z",
}
_OF_POPULATIONS = {
    "eigenvalue": "Perron value of Q",
    "ancestor_frequency": "frequency of the ancestor",
    "effective_states": "effective number of states in the quasispecies",
    "mean_risk": "mean risk of the quasispecies",
    "frequency_at_cut_off": "frequency of the states with an operation that crosses the cut-off",
}


def scan_paths(paths: Paths, sizes: Floats, alphas: Floats) -> xr.Dataset:
    values = np.full((len(_OF_PATHS), alphas.size), np.nan)
    outcomes = np.full(alphas.size, PathOutcome.CONVERGED)
    for at, alpha in enumerate(track(alphas.tolist(), "path sums")):
        try:
            sums = paths.sums_from(0, alpha, rare_too=False)
        except PathSumError as error:
            outcomes[at] = error.outcome
            continue
        share = sums / sums.sum()
        values[:, at] = (
            sums.sum(),
            share[0],
            effective_states(share),
            (share * sizes).sum(),
            paths.escaping(alpha, share),
        )
    values[0, outcomes == PathOutcome.DIVERGES] = math.inf
    return xr.Dataset(
        labelled_rows("alpha", values, _OF_PATHS)
        | {
            "path_outcome": flags("alpha", outcomes, "outcome of the sum over paths", PathOutcome),
            "critical_alpha": labelled("", paths.critical_alpha, "critical α"),
        },
        {"alpha": labelled("alpha", alphas, ALPHA_NAME)},
    )


def scan_selection(selection: Selection, alphas: Floats, betas: Floats) -> xr.Dataset:
    """What selection adds to `scan_paths`, which labels α."""
    values = np.full((len(_OF_POPULATIONS), alphas.size, betas.size), np.nan)
    outcomes = np.empty(values.shape[1:])
    at_cut_off = np.unique(selection.paths.exits.source)
    for row, column in track(list(np.ndindex(outcomes.shape)), "quasispecies"):
        found = selection.quasispecies(float(alphas[row]), float(betas[column]))
        frequency, outcomes[row, column] = found.frequency, found.outcome
        values[0, row, column] = found.eigenvalue
        if found.outcome == PathOutcome.CONVERGED:
            mean_risk = frequency @ np.where(frequency > 0, selection.risk, 0)
            summary = frequency[0], found.effective_states, mean_risk, frequency[at_cut_off].sum()
            values[1:, row, column] = summary
    return xr.Dataset(
        labelled_rows("alpha beta", values, _OF_POPULATIONS)
        | {"outcome": flags("alpha beta", outcomes, "outcome of the quasispecies", PathOutcome)},
        {"beta": labelled("beta", betas, BETA_NAME)},
    )
