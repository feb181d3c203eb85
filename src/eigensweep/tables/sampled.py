"""A sampled map in a few values, to compare the variants of a study."""

from typing import Any

import xarray as xr

from eigensweep.tables.summaries import summarise_each

SHOWN = ["converged_share", "median_angle", "mean_iterations", "overlap", "s1", "s2"]


def summarise(result: xr.Dataset) -> dict[str, Any]:
    return summarise_each(result, SHOWN)
