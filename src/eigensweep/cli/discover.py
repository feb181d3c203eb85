"""`eigensweep discover`: the laws in a file of measurements."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
lazy import pandas as pd

from eigensweep.cli.options import check_output, given, option
from eigensweep.cli.progress import progress_bar
from eigensweep.discovery.choices import check_model
from eigensweep.errors import InputError
from eigensweep.spelling import as_flag, spelled
from eigensweep.startup import loading
lazy from eigensweep import figures
lazy from eigensweep.discovery import api, request, scoring


@spelled(as_flag)
def discover(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="A CSV, TSV, text, Excel, netCDF or npy/npz file. Several files are several runs.",
        ),
    ],
    time: Annotated[str | None, option("--time", "COL", "The column of times or dates.")] = None,
    no_time: Annotated[bool, typer.Option("--no-time", help="The rows have no order.")] = False,
    trajectory: Annotated[
        str | None, option("--trajectory", "COL[,COL]", "The columns that tell runs apart.")
    ] = None,
    columns: Annotated[
        str | None, option("--columns", "A,B,...", "The variables. By default, all numbers.")
    ] = None,
    model: Annotated[
        str, option("--model", "KIND", "What g is: terms (the default), or a neural network.")
    ] = "terms",
    drift: Annotated[bool, typer.Option("--drift", help="Allow a moving set point.")] = False,
    rates: Annotated[
        bool | None,
        typer.Option(
            "--rates/--no-rates",
            help="Add the rates of smooth columns. By default, only if the columns give no law.",
        ),
    ] = None,
    terms: Annotated[
        list[str] | None, option("--term", "FORMULA", "A further term to offer. Repeatable.")
    ] = None,
    known: Annotated[
        list[str] | None, option("--known", "FORMULA", "A law to leave out. Repeatable.")
    ] = None,
    score: Annotated[
        list[str] | None,
        option("--score", "FORMULA", "Rank these formulas instead of searching. Repeatable."),
    ] = None,
    surrogates: Annotated[
        str, option("--surrogates", "KIND", "shuffle (the default), gaussian, or a file of rows.")
    ] = "shuffle",
    groups: Annotated[
        list[str] | None, option("--group", "A,B,...", "Columns to shuffle together. Repeatable.")
    ] = None,
    significance: Annotated[float, typer.Option(help="The accepted chance of a false law.")] = 0.05,
    seed: Annotated[int, typer.Option(help="For the surrogates and the null.")] = 0,
    errors: Annotated[
        str | None, option("--errors", "X=COL,...", "Standard errors, as columns or numbers.")
    ] = None,
    long: Annotated[
        str | None, option("--long", "NAMES,VALUES", "The two columns of a table in long format.")
    ] = None,
    max_gap: Annotated[
        float | None, option("--max-gap", "TIME", "A longer pause starts a new trajectory.")
    ] = None,
    missing_value: Annotated[
        list[str] | None, option("--missing-value", "CODE", "Stands for a gap. Repeatable.")
    ] = None,
    encoding: Annotated[
        str | None, option("--encoding", "NAME", "Of a text file, if it is not UTF-8.")
    ] = None,
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")] = None,
    out: Annotated[Path | None, option("--out", "X.nc", "Save the result as netCDF.")] = None,
    figure: Annotated[
        Path | None,
        option("--figure", "X.png", "Save the diagnostic figure: png, pdf, svg or eps."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", help="Print the laws as LaTeX.")] = False,
) -> None:
    """Find the quantities that a system conserves or regulates, from its time series."""
    for file in files:
        check_output(file, out, figure)
    if time and no_time:
        raise InputError("--no-time: contradicts --time: choose one.")
    chosen = check_model(model, "--model")
    if score and (out or figure or as_latex or terms or known or drift or model != "terms"):
        raise InputError("--score: only ranks formulas: leave out the options of a search.")
    if as_json and as_latex:
        raise InputError("--json: cannot be printed along with --latex: choose one.")
    with loading():
        import_module("eigensweep.discovery.api")
    shared = given(context, "trajectory", "groups", "seed", *request.Reading.__annotations__)
    shared["time"] = False if no_time else time
    shared["surrogates"] = Path(surrogates) if Path(surrogates).suffix else surrogates
    if score:
        _print_scores(scoring.score_formulas(files, score, **shared), as_json)
        return
    search = given(context, "columns", "drift", "rates", "terms", "known", "significance")
    with progress_bar():
        found = api.discover(files, model=chosen, **search, **shared)
    if out:
        found.save(out)
    if figure:
        figures.save(found.plot(), figure)
    print(found.to_json() if as_json else found.to_latex() if as_latex else found)


def _print_scores(scores: pd.DataFrame, as_json: bool) -> None:
    if as_json:
        rows = scores.reset_index().to_json(orient="records", double_precision=15)
        print(f'{{"formulas": {rows}}}')
    else:
        print(scores.to_string(float_format="{:.3g}".format, index_names=False))
