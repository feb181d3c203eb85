"""The methods' scores or CPU times, pooled over the grid."""

import xarray as xr

from eigensweep.tables.markdown import markdown_table
from eigensweep.validation.comparison.limits import LABELS


def write(result: xr.Dataset) -> str:
    result = result.load()
    columns = _times(result) if "cpu_seconds" in result else _scores(result)
    rows = [
        [LABELS[method], *(float(column.sel(algorithm=method)) for column in columns.values())]
        for method in result.algorithm.to_numpy().tolist()
    ]
    return f"# Methods\n\n{markdown_table(['Method', *columns], rows)}"


def _times(result: xr.Dataset) -> dict[str, xr.DataArray]:
    seconds = result.cpu_seconds.median(["system", "noise", "replicate"]).round(3)
    return {f"CPU s, {n} samples": seconds.sel(samples=n) for n in result.samples.to_numpy()}


def _scores(result: xr.Dataset) -> dict[str, xr.DataArray]:
    pooled = ["system", "samples", "replicate"]
    has_law = result.correlation.notnull()
    correlation = result.correlation.mean(pooled)

    def mean(values: xr.DataArray) -> xr.DataArray:
        return values.mean([*pooled, "noise"]).round(2)

    return {
        **{f"ρ at {100 * n:g}% noise": correlation.sel(noise=n) for n in result.noise.to_numpy()},
        "Right terms": mean(result.terms_recovered),
        "False laws, systems": mean(result.false_laws.where(has_law)),
        "False laws, controls": mean(result.false_laws.where(~has_law)),
    }
