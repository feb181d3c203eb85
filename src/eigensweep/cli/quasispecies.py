"""`eigensweep quasispecies`: the equilibria of a measured fitness landscape."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from eigensweep.cli.options import check_output, option
from eigensweep.cli.progress import progress_bar
from eigensweep.errors import InputError
from eigensweep.spelling import as_flag, spelled
from eigensweep.startup import loading

if TYPE_CHECKING:
    import xarray as xr

    from eigensweep.quasispecies.limits import Convention

MAX_RATES = 100_000
RATES = "Rates per site: 0.01,0.1 or START:STOP:NUM, to which :log may be added."
COLUMNS = {
    "mutation_rate": "rate",
    "mean_fitness": "mean fitness",
    "master_frequency": "master",
    "mean_distance": "distance",
    "entropy": "entropy",
    "most_frequent": "commonest",
}


@spelled(as_flag)
def quasispecies(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV, text or Excel table.")],
    mutation_rate: Annotated[str, option("--mutation-rate", "RATES", RATES)],
    genotype: Annotated[
        str | None, option("--genotype", "COL[,COL]", "The column of sequences, or the loci.")
    ] = None,
    fitness: Annotated[str | None, option("--fitness", "COL", "The column of fitness.")] = None,
    log_fitness: Annotated[
        str | None, option("--log-fitness", "e|2|10", "The values are logarithms to this base.")
    ] = None,
    mortality: Annotated[
        str | None, option("--mortality", "COL", "A column of death rates.")
    ] = None,
    missing: Annotated[
        float | None,
        option("--missing", "X", "The fitness of absent genotypes. By default lethal."),
    ] = None,
    convention: Annotated[
        str, option("--convention", "NAME", "eigen (the default), kozyrev or crow-kimura.")
    ] = "eigen",
    alphabet: Annotated[
        str | None, option("--alphabet", "LETTERS", "For all sites. By default, those that occur.")
    ] = None,
    site_rates: Annotated[
        str, option("--site-rates", "A,B,...", "A factor on the mutation rate for each site.")
    ] = "1",
    transition_bias: Annotated[
        float | None, option("--transition-bias", "X", "Transitions over each transversion.")
    ] = None,
    distribution: Annotated[
        bool, typer.Option("--distribution", help="Add every genotype's frequency.")
    ] = False,
    spectral_gap: Annotated[
        bool, typer.Option("--spectral-gap", help="Add the gap to the next eigenvalue.")
    ] = False,
    transitions: Annotated[bool, typer.Option(help="Locate thresholds and takeovers.")] = True,
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")] = None,
    out: Annotated[Path | None, option("--out", "X.nc", "Save the result as netCDF.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Solve Eigen's model on a measured fitness landscape, and locate its transitions."""
    check_output(file, out)
    with loading():
        rates = parse_rates(mutation_rate)
        from eigensweep.io.landscapes import read_measured

    reading = {
        "genotype": genotype,
        "fitness": fitness,
        "mortality": mortality,
        "log_fitness": log_fitness,
        "missing": missing,
        "alphabet": alphabet,
        "site_rates": _numbers(site_rates.split(","), "--site-rates", "1,1,0.5"),
        "transitions": transition_bias,
        "sheet": sheet,
    }
    with progress_bar():
        chosen = cast("Convention", convention.lower())
        result = read_measured(file, growth_rates=chosen == "crow-kimura", **reading).solve(
            rates, chosen, transitions, distribution=distribution, spectral_gap=spectral_gap
        )
    if out:
        from eigensweep.io.netcdf import save_result

        save_result(result.assign_attrs(source=file.name), out)
    print(_as_json(result) if as_json else _as_text(result))


def parse_rates(text: str) -> list[float]:
    example = "0.01,0.1 or 0.01:0.5:50"
    parts = text.lower().split(":")
    if len(parts) == 1:
        return _numbers(text.strip(" ,").split(","), "--mutation-rate", example)
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise InputError(f"--mutation-rate: {text!r} is not START:STOP:NUM: write {example}.")
    start, stop, count = _numbers(parts[:3], "--mutation-rate", example)
    if not (count.is_integer() and 1 <= count <= MAX_RATES):
        raise InputError(f"--mutation-rate: NUM is {count:g}: give 1 to {MAX_RATES:,} rates.")
    if parts[3:] and min(start, stop) <= 0:
        raise InputError("--mutation-rate: a log scale cannot reach zero: start above it.")
    from eigensweep.studies.fields import Span

    return Span(
        start=start, stop=stop, num=int(count), scale="log" if parts[3:] else "linear"
    ).values()


def _numbers(parts: list[str], place: str, example: str) -> list[float]:
    try:
        numbers = [float(part) for part in parts]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"{place}: {','.join(parts)!r} is not a list of numbers: write {example}.")
    return numbers


def _statuses(result: "xr.Dataset") -> list[str]:
    return [result.status.flag_meanings.split()[code] for code in result.status.to_numpy()]


def _transitions(result: "xr.Dataset") -> list[dict[str, Any]]:
    keys = ("rate", "kind", "slope", "before", "after")
    rows = zip(*(_plain(result[f"transition_{key}"]) for key in keys), strict=True)
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _plain(array: "xr.DataArray") -> Any:
    """Lists of Python values, with None for NaN."""
    values = array.to_numpy().astype(object)
    values[array.isnull().to_numpy()] = None
    return values.tolist()


def _as_json(result: "xr.Dataset") -> str:
    names = [*result.coords, *(name for name in result.data_vars if "transition" not in str(name))]
    document = {name: _plain(result[name]) for name in names} | result.attrs
    document |= {"status": _statuses(result), "notes": result.notes.splitlines()}
    if "threshold" in result:
        document["transitions"] = _transitions(result)
    return json.dumps(document, allow_nan=False)


def _as_text(result: "xr.Dataset") -> str:
    columns = COLUMNS | ({"spectral_gap": "gap"} if "spectral_gap" in result else {})
    table = result[list(columns)].to_pandas().reset_index()[list(columns)].rename(columns=columns)
    if result.status.any():
        table["status"] = _statuses(result)
    lines = [
        result.notes,
        f"There are {result.genotypes:,} genotypes. The master, the fittest, is {result.master}.",
        "",
        table.to_string(index=False, float_format="{:.7g}".format, na_rep="-"),
    ]
    if "threshold" in result and table.rate.nunique() > 1:
        lines += ["", *_describe(_transitions(result))]
    return "\n".join(lines)


def _describe(transitions: list[dict[str, Any]]) -> list[str]:
    lines = [
        f"At rate {each['rate']:.6g} "
        + (
            f"the commonest genotype changes from {each['before']} to {each['after']}."
            if each["kind"] == "takeover"
            else "there is a threshold: the mean distance changes fastest."
        )
        for each in transitions
    ]
    kinds = {each["kind"] for each in transitions}
    if "threshold" not in kinds:
        lines.append("There is no threshold in this range of rates.")
    if "takeover" not in kinds:
        lines.append("The commonest genotype does not change.")
    return lines
