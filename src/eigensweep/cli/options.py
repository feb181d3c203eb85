"""What the commands that read a file of measurements share."""

from pathlib import Path
from typing import Any

import typer

from eigensweep.errors import InputError

FIGURES = (".png", ".pdf", ".svg", ".eps")


def option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


def given(context: typer.Context, *names: str) -> dict[str, Any]:
    """Those of the options that have a value, for a function that calls them the same."""
    return {name: value for name in names if (value := context.params.get(name)) is not None}


def check_output(file: Path, out: Path | None, figure: Path | None) -> None:
    if figure and figure.suffix.lower() not in FIGURES:
        raise InputError(f"--figure: {figure} has no known format: end it in {', '.join(FIGURES)}.")
    if out and out.is_dir():
        raise InputError(f"--out: {out} is a folder: give the name of a file, such as result.nc.")
    if out and out.resolve() == file.resolve():
        raise InputError(f"--out: {out} is the file of measurements: give another name.")
