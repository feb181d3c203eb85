"""A study of finite populations in a few values, to compare its variants."""

from typing import Any

import xarray as xr

from eigensweep.tables.summaries import summarise_each

SHOWN = ["threshold", "exact_threshold", "lost_share", "master_frequency", "settled"]


def summarise(result: xr.Dataset) -> dict[str, Any]:
    return summarise_each(result, SHOWN)
