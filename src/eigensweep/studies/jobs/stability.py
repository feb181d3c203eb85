"""The stability map, for both steps."""

import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.iras.stability import stability_map


def compare_steps(
    sigma: ArrayLike,
    sigma_bar: ArrayLike,
    epsilon: ArrayLike,
    max_iterations: int,
    tolerance: float,
) -> xr.Dataset:
    """The map of the paper's step, with the power step's outcome and iterations beside it."""
    result = stability_map(sigma, sigma_bar, epsilon, max_iterations, tolerance)
    # The power step does not depend on σ̄, so one value serves for all.
    power = stability_map(sigma, 1.0, epsilon, max_iterations, tolerance, step="power")
    for name in ("outcome", "iterations", "reached"):
        values = power[name].squeeze("sigma_bar", drop=True)
        long_name = f"{values.long_name}, with the power step"
        result[f"power_{name}"] = values.assign_attrs(long_name=long_name)
    return result
