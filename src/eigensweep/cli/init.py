"""`eigensweep init`: a config to start from."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from eigensweep.errors import InputError
lazy from eigensweep.io.atomic import write_text
lazy from eigensweep.reference import default_text, meaning
lazy from eigensweep.studies import BUILT_IN, study_class

HEADER = """\
# Build this with: eigensweep run {path}
# Each study writes results/<name>.nc and results/figures/<name>_*.pdf and .png.
# Commented keys show their defaults. An axis is a value, a list or {{start, stop, num}}.
# Other kinds of study: {others}.
seed: 0

studies:
"""


def init(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("config.yaml"),
    kind: Annotated[
        list[str] | None, typer.Option(help="A kind of study to include. Can be repeated.")
    ] = None,
) -> None:
    """Write a commented config to start from."""
    if path.exists():
        raise InputError(f"{path}: exists already: name another file, or remove this one.")
    kinds = list(dict.fromkeys(kind or ["rfmr", "iras_stability", "error_threshold"]))
    others = ", ".join(name for name in BUILT_IN if name not in kinds)
    text = HEADER.format(path=shlex.quote(path.name), others=others or "none") + "\n".join(
        map(_study, kinds)
    )
    try:
        write_text(path, text)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}): check the folder."
        ) from None
    print(f"Wrote {path}. Edit it, then run: eigensweep run {shlex.quote(str(path))}")


def _study(kind: str) -> str:
    model = study_class(kind)
    summary = (model.__doc__ or kind).strip().splitlines()[0]
    lines = [f"  # {summary}", f"  my_{kind}:", f"    kind: {kind}"]
    for name, field in model.model_fields.items():
        entry = f"{name}:" if field.is_required() else f"# {name}: {default_text(field)}"
        lines.append(f"    {entry:<40}  # {meaning(field)}".rstrip(" #"))
    return "\n".join(lines) + "\n"
