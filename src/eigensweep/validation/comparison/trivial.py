"""Remark 1 and Proposition 1: a fixed surrogate is fooled by a trivial g, and IRAS is not."""

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats, labelled
from eigensweep.iras.sampled import SampledIras
from eigensweep.iras.steps import paper_step, whitener
from eigensweep.streams import stream

ROWS, SURROGATES, SHOWN = 2000, 100_000, 1500
NOISE = 0.05
ITERATIONS = 8


def _features(points: Floats) -> Floats:
    """x, y, and a bump in a corner that the data never visit."""
    x, y = points.T
    return np.column_stack([x, y, np.exp(-((x - 0.7) ** 2 + (y - 0.7) ** 2) / 0.25)])


def trivial_solution(seed: int = 0) -> xr.Dataset:
    """x + y is regulated. The bump is all but zero on the data, so the ratio (3) prefers it.

    Iterate 0 is that ratio's minimum, and the others follow by ζ and the power step.
    """
    rng = stream(seed, "trivial solution")
    data = rng.uniform(-1, 1, (ROWS, 1)) * [1, -1] + rng.normal(0, NOISE, (ROWS, 2))
    drawn = rng.uniform(-1.2, 1.2, (SURROGATES, 2))
    rows, surrogates = _features(data), _features(drawn)
    iras = SampledIras(rows, surrogates)
    plain = paper_step(whitener(iras.covariance), np.cov(surrogates.T))
    thetas = iras.fit(plain, step="power", max_iterations=ITERATIONS, tolerance=1e-12).iterates
    weights = np.array([iras.weights(theta) for theta in thetas])
    in_bump = surrogates[:, 2] > 0.5
    correlations = np.abs(np.corrcoef(drawn.sum(axis=1), thetas @ surrogates.T)[0, 1:])
    return xr.Dataset(
        {
            "trivial_data": labelled("point plane", data[:SHOWN], "data"),
            "trivial_surrogates": labelled("point plane", drawn[:SHOWN], "surrogates"),
            "trivial_g": labelled("iterate point", thetas @ surrogates[:SHOWN].T, "g on those"),
            "trivial_correlation": labelled("iterate", correlations, "correlation with x + y"),
            "trivial_mass": labelled(
                "iterate", weights @ in_bump / weights.sum(axis=1), "share of ζ in the bump"
            ),
        },
        {
            "iterate": labelled("iterate", np.arange(len(thetas)), "iterate"),
            "plane": labelled("plane", ["x", "y"], "variable"),
        },
    )
