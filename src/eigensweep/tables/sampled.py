"""A sampled map in a few values, to compare the variants of a study."""

from typing import Any

import xarray as xr

from eigensweep.tables import summaries

SHOWN = ["converged_share", "median_angle", "mean_iterations", "overlap", "s1", "s2"]


def summarise(result: xr.Dataset) -> dict[str, Any]:
    """How the fits ended comes first, whichever variables happen to be single values."""
    each = (summaries.summarise(xr.Dataset({name: result[name]})) for name in SHOWN)
    return {label: value for summary in each for label, value in summary.items()}
