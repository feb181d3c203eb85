"""A result of any kind in a few values, to compare the variants of a study."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr


def summarise(result: xr.Dataset) -> dict[str, Any]:
    """Single values as they are, then the shares of outcomes, then the means of arrays."""
    singles = {k: v for k, v in result.attrs.items() if isinstance(v, Real) and k != "seed"}
    shares, means = {}, {}
    for name, variable in result.data_vars.items():
        values = variable.to_numpy().ravel()
        if "flag_meanings" in variable.attrs and values.size:
            codes = np.atleast_1d(variable.attrs["flag_values"])
            for meaning, code in zip(variable.attrs["flag_meanings"].split(), codes, strict=True):
                shares[f"share_of_{name}_{meaning}"] = np.mean(values == code)
        elif values.size == 1:
            singles[name] = values[0]
        elif values.dtype.kind in "biuf" and (finite := values[np.isfinite(values)]).size:
            means[f"average_{name}"] = finite.mean(dtype=float)
    return singles | shares | means


def summarise_each(result: xr.Dataset, names: Sequence[str]) -> dict[str, Any]:
    """In this order, whichever variables happen to be single values."""
    each = (summarise(xr.Dataset({name: result[name]})) for name in names)
    return {label: value for summary in each for label, value in summary.items()}
