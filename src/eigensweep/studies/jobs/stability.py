"""The stability map, for both steps."""

from typing import Any

import xarray as xr

from eigensweep.iras.stability import stability_map


def compare_steps(**keys: Any) -> xr.Dataset:
    """The map of the paper's step, with the power step's outcome and iterations beside it."""
    result = stability_map(**keys)
    # The power step does not depend on σ̄, so one value serves for all.
    keys["sigma_bar"] = 1.0
    power = stability_map(**keys, step="power")
    for name in ("outcome", "iterations", "reached"):
        values = power[name].squeeze("sigma_bar", drop=True)
        long_name = f"{values.long_name}, with the power step"
        result[f"power_{name}"] = values.assign_attrs(long_name=long_name)
    return result
