"""What the commands that read a file of measurements share."""

from pathlib import Path
from typing import Any

import typer

from eigensweep.errors import InputError


def option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


def check_output(file: Path, out: Path | None) -> None:
    if out and out.is_dir():
        raise InputError(f"--out: {out} is a folder: give the name of a file, such as result.nc.")
    if out and out.resolve() == file.resolve():
        raise InputError(f"--out: {out} is the file of measurements: give another name.")
