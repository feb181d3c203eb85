"""The results of a study's variants as one dataset, and any one of them back out of it.

Variants may differ in their variables, lengths, types and attributes. Stacking pads them to one
shape, and keeps in `variant_layout` all that it takes to undo that.
"""

import json
import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from eigensweep.errors import InputError, suggest

LAYOUT = "variant_layout"
SUMMARY = "summary_"
EXACT_IN_FLOATS = 2**53

type Variable = xr.Variable[Any, Any, Any]


def stack_variants(
    variants: Sequence[xr.Dataset],
    vary: Mapping[str, Sequence[Any]],
    summaries: Sequence[Mapping[str, Any]],
) -> xr.Dataset:
    """`variants` and their `summaries` run through the values of `vary`, the last key fastest."""
    grid = {key: len(values) for key, values in vary.items()}
    names = _distinct(name for each in variants for name in (*each.variables, *each.dims))
    renamed = {n: f"own_{n}" if n in (*vary, LAYOUT) or n.startswith(SUMMARY) else n for n in names}
    columns = {name: [each.variables.get(name) for each in variants] for name in names}
    sizes = {dim: max(each.sizes.get(dim, 0) for each in variants) for dim in names}
    dims = {dim: renamed[dim] for dim in _distinct(d for each in variants for d in each.dims)}

    stacked = {key: xr.Variable(key, labels(values), _named(key)) for key, values in vary.items()}
    for dim in dims:
        if not (present := [v for v in columns[dim] if v is not None]):
            del columns[dim]
        elif (shared := _common_labels(present, dim)) is not None:
            stacked[dims[dim]] = xr.Variable(dims[dim], shared.data, _common_attributes(present))
            del columns[dim]
        else:
            index = dims[dim] = f"{dims[dim]}_index"
            stacked[index] = xr.Variable(index, np.arange(sizes[dim]), _named(index))
    for name, column in columns.items():
        stacked[renamed[name]] = _stack(name, column, grid, sizes, dims)
    for name in _distinct(name for each in summaries for name in each if name not in vary):
        cells = [xr.Variable((), s[name], _named(name)) if name in s else None for s in summaries]
        stacked[SUMMARY + name] = _stack(name, cells, grid, {}, {})

    result = xr.Dataset(stacked, attrs=_common_attributes(variants))
    result = result.set_coords([renamed[str(name)] for each in variants for name in each.coords])
    chosen = (dict(zip(vary, cell, strict=True)) for cell in product(*vary.values()))
    layouts = [_layout(*pair, result, renamed, dims) for pair in zip(variants, chosen, strict=True)]
    meaning = _named("the variant's own shapes, types and attributes, as JSON")
    result[LAYOUT] = list(grid), np.array(layouts, object).reshape(list(grid.values())), meaning
    return result


def pick_variant(result: xr.Dataset, /, **values: Any) -> xr.Dataset:
    """One variant of a study with `vary`, as that study alone would have stored it.

    Unlike `result.sel`, it removes the padding, and restores the types and attributes.

    Parameters
    ----------
    result
        The stored result of a study with `vary`.
    **values
        For each key of `vary`, one of its values. A file goes by its name.

    Returns
    -------
    xarray.Dataset
        A result of the study's kind, which `figures.draw` can draw.

    Examples
    --------
    >>> import xarray as xr
    >>> from eigensweep.io.variants import pick_variant, stack_variants
    >>> parts = [xr.Dataset({"root": ("at", roots)}) for roots in ([1], [2, 3])]
    >>> result = stack_variants(parts, {"seed": [0, 1]}, [{}, {}])
    >>> pick_variant(result, seed=0).root.values
    array([1])
    """
    if LAYOUT not in result:
        raise InputError("result: has no variants: give that of a study with `vary`.")
    keys = list(map(str, result[LAYOUT].dims))
    if values.keys() != set(keys):
        raise InputError(f"result: varies {', '.join(keys)}: give one value for each, and no more.")
    cell = result.isel({key: _position(result[key], values[key]) for key in keys})
    layout = json.loads(cell[LAYOUT].item())
    variables = {}
    for name, (stored, dims, dtype, attributes) in layout["variables"].items():
        variable = cell.variables[stored]
        own = {layout["dims"][dim][0]: slice(layout["dims"][dim][1]) for dim in dims}
        variable = variable.isel({dim: own.get(dim, 0) for dim in variable.dims}).transpose(*own)
        data = variable.to_numpy().astype(dtype)
        variables[name] = xr.Variable(dims, data, variable.attrs | _restored(attributes))
    attributes = {
        k: v for k, v in result.attrs.items() if k not in ("job_digest", "content_sha256")
    }
    if "spec" in attributes:
        spec = json.loads(attributes["spec"]) | layout["values"]
        del spec["vary"]
        attributes |= {"seed": spec.pop("seed")} if "seed" in keys else {}
        attributes["spec"] = json.dumps(spec)
    variant = xr.Dataset(variables, attrs=attributes | _restored(layout["attributes"]))
    return variant.set_coords(layout["coordinates"])


def summaries_of(result: xr.Dataset) -> list[xr.DataArray]:
    return [v.load() for name, v in result.data_vars.items() if str(name).startswith(SUMMARY)]


def is_telling(summary: xr.DataArray) -> bool:
    """Whether the variants that have the summary differ in it, to the digits that a table shows."""
    values = summary.to_numpy().ravel().tolist()
    return len({f"{v:.4g}" if isinstance(v, float) else v for v in values if v == v}) > 1


def labels(values: Sequence[Any]) -> list[Any]:
    """A coordinate: numbers, truth values or text. Anything else is written as in JSON."""
    if {type(value) for value in values} in ({int}, {float}, {int, float}, {bool}):
        return list(values)
    return [_as_text(value) for value in values]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _position(coordinate: xr.DataArray, value: Any) -> int:
    known = coordinate.to_numpy().tolist()
    value = value.tolist() if hasattr(value, "tolist") else value
    for wanted in (value, _as_text(value)):
        if wanted in known:
            return known.index(wanted)
    raise InputError(f"{coordinate.name}: has no value {value}: {suggest(value, map(str, known))}")


def _distinct(names: Any) -> list[str]:
    return list(dict.fromkeys(map(str, names)))


def _common_labels(coordinates: Sequence[Variable], dim: str) -> Variable | None:
    """The longest coordinate, if each of the others is its beginning."""
    longest = max(coordinates, key=lambda coordinate: coordinate.size)
    fits = all(
        each.dims == (dim,) and np.array_equal(each.data, longest.data[: each.size])
        for each in coordinates
    )
    return longest if fits else None


def _stack(
    name: str,
    column: Sequence[Variable | None],
    grid: Mapping[str, int],
    sizes: Mapping[str, int],
    stored_as: Mapping[str, str],
) -> Variable:
    """A variant that lacks a dimension is repeated along it."""
    present = [variable for variable in column if variable is not None]
    dims = _distinct(dim for variable in present for dim in variable.dims)
    shape = [sizes[dim] for dim in dims]
    is_padded = len(present) < len(column) or any(
        size < sizes[str(dim)] for variable in present for dim, size in variable.sizes.items()
    )
    dtype, padding = _storage(name, [v for v in present if v.size] or present[:1], is_padded)
    values = np.full([len(column), *shape], padding, dtype)
    for at, variable in enumerate(column):
        if variable is not None and variable.size:
            region = tuple(slice(variable.sizes.get(dim)) for dim in dims)
            values[(at, *region)] = variable.set_dims(dims).to_numpy()
    inner = [stored_as[dim] for dim in dims]
    values = values.reshape([*grid.values(), *shape])
    return xr.Variable([*grid, *inner], values, _common_attributes(present))


def _storage(name: str, variables: Sequence[Variable], is_padded: bool) -> tuple[Any, Any]:
    """A type that holds all values, and what stands where a variant has none."""
    kinds = {variable.dtype.kind for variable in variables}
    if kinds <= set("OUT"):
        return np.result_type(*(np.asarray(v, str) for v in variables)), ""
    if len(kinds) == 1 and kinds <= set("SMm"):
        return np.result_type(*(v.dtype for v in variables)), b"" if "S" in kinds else "NaT"
    if kinds <= set("biuf"):
        dtype = np.result_type(*(variable.dtype for variable in variables))
        whole = [v.data for v in variables if v.dtype.kind in "iu" and v.size]
        fits = all(
            -EXACT_IN_FLOATS <= int(v.min()) <= int(v.max()) <= EXACT_IN_FLOATS for v in whole
        )
        if fits and (is_padded or dtype.kind == "f"):
            return dtype if dtype.kind == "f" else float, math.nan
        if dtype.kind != "f":
            return dtype, 0
    raise InputError(
        f"vary: no one type holds the values of {name} in all variants: split the study."
    )


def _named(name: str) -> dict[str, str]:
    return {"long_name": name.replace("_", " ")}


def _common_attributes(owners: Sequence[Variable | xr.Dataset]) -> dict[Hashable, Any]:
    first, *others = (owner.attrs for owner in owners)
    return {
        key: value
        for key, value in first.items()
        if all(key in other and _json(other[key]) == _json(value) for other in others)
    }


def _layout(
    variant: xr.Dataset,
    values: Mapping[str, Any],
    result: xr.Dataset,
    renamed: Mapping[str, str],
    dims: Mapping[str, str],
) -> str:
    def own(attributes: Mapping[Any, Any], common: Mapping[Any, Any]) -> dict[Any, Any]:
        return {key: value for key, value in attributes.items() if key not in common}

    variables = {}
    for name, variable in variant.variables.items():
        stored = renamed[str(name)]
        attributes = own(variable.attrs, result.variables[stored].attrs)
        variables[name] = stored, variable.dims, variable.dtype.str, attributes
    return _json(
        {
            "values": values,
            "dims": {dim: (dims[str(dim)], size) for dim, size in variant.sizes.items()},
            "variables": variables,
            "coordinates": list(variant.coords),
            "attributes": own(variant.attrs, result.attrs),
        }
    )


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda array: array.tolist())


def _restored(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {k: np.array(v) if isinstance(v, list) else v for k, v in attributes.items()}
