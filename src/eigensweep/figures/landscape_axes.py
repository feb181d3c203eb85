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


def marked_rates(result: xr.Dataset) -> dict[str, xr.DataArray]:
    """The rates of each kind of transition, along `transition`, if there is any of that kind."""
    if lists_every_transition(result):
        kinds = ("threshold", "takeover")
        rates = {
            kind: result.transition_rate.where(result.transition_kind == kind) for kind in kinds
        }
    else:
        names = {"threshold": "threshold", "takeover": "first_takeover"}
        known = {kind: result[name] for kind, name in names.items() if name in result}
        rates = {kind: rate.expand_dims("transition") for kind, rate in known.items()}
    return {kind: typical(rate) for kind, rate in rates.items() if rate.notnull().any()}


def lists_every_transition(result: xr.Dataset) -> bool:
    """Replicates differ in their lists, so only their summaries have a median."""
    return "transition_kind" in result and result.sizes.get("replicate", 1) == 1


def marks_caption(result: xr.Dataset) -> str:
    """What the marks of `marked_rates` mean, for those that are drawn."""
    result = along_second_axis(result)[0]
    is_whole = lists_every_transition(result)
    meanings = {
        "threshold": f"Circles mark the {'thresholds' if is_whole else 'steepest threshold'}.",
        "takeover": f"Triangles mark the {'takeovers' if is_whole else 'first takeover'}.",
    }
    marks = " ".join(meanings[kind] for kind in marked_rates(result))
    if marks and result.sizes.get("replicate", 1) > 1:
        marks += " A mark is the median over the replicates that have one."
    return marks or (
        "No threshold or takeover lies in this range." if "threshold" in result else ""
    )
