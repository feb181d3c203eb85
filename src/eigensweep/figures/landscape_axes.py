"""Choosing what to show of a scan over several parameters of a landscape."""

import xarray as xr

RATE = r"mutation rate per site $\mu$"
LABELS = {"length": r"length $\nu$", "selection": "selection $s$", "ruggedness": "ruggedness"}


def along_second_axis(result: xr.Dataset) -> tuple[xr.Dataset, str | None, str]:
    """The result along its first axis with several values, that axis, and a title for the rest."""
    present = [axis for axis in LABELS if axis in result.dims]
    second = next((axis for axis in present if result.sizes[axis] > 1), None)
    others = [axis for axis in present if axis != second]
    result = result.isel({axis: result.sizes[axis] // 2 for axis in others})
    parts = [
        result.attrs.get("landscape", "measured landscape").replace("_", " ").replace("nk", "NK")
    ]
    parts += [f"{LABELS[axis]} = {result[axis].item():g}" for axis in others]
    if result.sizes.get("replicate", 1) > 1:
        parts.append(f"median of {result.sizes['replicate']} replicates")
    return result, second, ", ".join(parts)


def typical(array: xr.DataArray) -> xr.DataArray:
    """The median over replicates, of those that have a value."""
    if "replicate" not in array.dims:
        return array
    known = array.notnull().any("replicate")
    return array.where(known, 0).median("replicate").where(known)
