"""`eigensweep discover`: the laws in a file of measurements."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eigensweep.cli.options import check_output, option
from eigensweep.cli.progress import progress_bar
from eigensweep.discovery.choices import check_model
from eigensweep.errors import InputError
from eigensweep.spelling import as_flag, spelled

if TYPE_CHECKING:
    import pandas as pd

    from eigensweep.discovery.results.result import Discovery

FIGURES = (".png", ".pdf", ".svg")


@spelled(as_flag)
def discover(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A CSV, TSV, text, Excel, netCDF or npy/npz file."),
    ],
    time: Annotated[str | None, option("--time", "COL", "The column of times or dates.")] = None,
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
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")] = None,
    out: Annotated[Path | None, option("--out", "X.nc", "Save the result as netCDF.")] = None,
    figure: Annotated[
        Path | None, option("--figure", "X.png", "Save the diagnostic figure: png, pdf or svg.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", help="Print the laws as LaTeX.")] = False,
) -> None:
    """Find the quantities that a system conserves or regulates, from its time series."""
    _check_outputs(file, out, figure)
    chosen = check_model(model, "--model")
    if score and (out or figure or as_latex or terms or known or drift or model != "terms"):
        raise InputError("--score: only ranks formulas: leave out the options of a search.")
    if as_json and as_latex:
        raise InputError("--json: cannot be printed along with --latex: choose one.")
    gc.disable()  # it would scan the libraries over and over as they load
    from eigensweep.discovery import api, scoring

    gc.freeze()
    gc.enable()

    shared: dict[str, Any] = {
        "time": time,
        "trajectory": trajectory,
        "groups": groups or (),
        "sheet": sheet,
    }
    if score:
        _print_scores(scoring.score_formulas(file, score, seed=seed, **shared), as_json)
        return
    with progress_bar():
        found = api.discover(
            file,
            columns=columns,
            model=chosen,
            drift=drift,
            terms=terms or (),
            known=known or (),
            surrogates=Path(surrogates) if Path(surrogates).suffix else surrogates,
            significance=significance,
            seed=seed,
            **shared,
        )
    if out:
        found.save(out)
    if figure:
        _save_figure(found, figure)
    print(found.to_json() if as_json else found.to_latex() if as_latex else found)


def _check_outputs(file: Path, out: Path | None, figure: Path | None) -> None:
    check_output(file, out)
    if figure and figure.suffix.lower() not in FIGURES:
        raise InputError(f"--figure: {figure} has no known format: end it in {', '.join(FIGURES)}.")


def _save_figure(found: "Discovery", path: Path) -> None:
    from eigensweep.figures.rendering import save_figure
    from eigensweep.figures.style import house_style
    from eigensweep.io.atomic import replacing

    try:
        with house_style(), replacing(path) as partial:
            save_figure(found.plot(), partial, path.suffix.lower())
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}): check the folder."
        ) from None


def _print_scores(scores: "pd.DataFrame", as_json: bool) -> None:
    if as_json:
        rows = scores.reset_index().to_json(orient="records", double_precision=15)
        print(f'{{"formulas": {rows}}}')
    else:
        print(scores.to_string(float_format="{:.3g}".format, index_names=False))
