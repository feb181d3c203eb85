"""Input files: one, or all that a folder or a pattern stands for."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainSerializer, ValidationInfo

from eigensweep.errors import InputError

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".nc", ".npy", ".npz")


def expanded(path: Path) -> Path:
    """The path, with ~ written out."""
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in str(path)):
        raise InputError(f"{str(path)!r} holds a control character: write / in place of \\.")
    try:
        return path.expanduser()
    except RuntimeError:
        raise InputError(f"{path.parts[0]} is no home folder: write ~/ or the path.") from None


def matching(given: str | Path, folder: Path) -> list[Path]:
    """The file, a folder's data files, or a pattern's matches, with run2 before run10."""
    pattern = expanded(Path(given))
    path = (folder / pattern).absolute()
    # Unlike Path's methods, these do not raise for too long a name.
    if os.path.isfile(path):  # noqa: PTH113
        return [path]
    if os.path.isdir(path):  # noqa: PTH112
        found = [
            file
            for file in path.iterdir()
            if file.suffix.lower() in DATA_SUFFIXES and not file.name.lower().startswith("readme")
        ]
        lack = f"{path} holds no {', '.join(DATA_SUFFIXES)} file: name its files with a pattern."
    else:
        names = glob.iglob(str(pattern), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [(folder / name).absolute() for name in names]
        lack = f"there is no file {path}: paths start from the config's folder."
    # Editors and spreadsheets keep their locks under these names.
    files = [file for file in found if file.is_file() and not file.name.startswith((".", "~$"))]
    if not files:
        raise InputError(lack)
    return sorted(files, key=_counting_order)


def listed(files: Path | Sequence[Path]) -> Sequence[Path]:
    return [files] if isinstance(files, Path) else files


def short_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Each file's name or, if two share one, its path from the folder that holds them all.

    Only these are recorded, so that a result does not depend on where the project lies.
    """
    distinct = dict.fromkeys(paths)
    if len({path.name for path in distinct}) == len(distinct):
        return {path: path.name for path in distinct}
    root = os.path.commonpath(list(distinct))
    return {path: path.relative_to(root).as_posix() for path in distinct}


def _counting_order(path: Path) -> list[Any]:
    parts = re.split(r"([0-9]+)", str(path))
    return [(int(part), part) if at % 2 else part for at, part in enumerate(parts)]


def _folder(info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""))


def _one_file(path: Path, info: ValidationInfo) -> Path:
    first, *others = matching(path, _folder(info))
    if others:
        raise InputError(
            f"{path} stands for {1 + len(others)} files, and one is read: name one, or treat "
            f"each apart with `vary: {{{info.field_name}: {path}}}`."
        )
    return first


def _all_files(given: tuple[Path, ...], info: ValidationInfo) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(file for path in given for file in matching(path, _folder(info))))


def _recorded(files: tuple[Path, ...]) -> str | list[str]:
    names = list(short_names(files).values())
    return names[0] if len(names) == 1 else names


InputFile = Annotated[
    Path, AfterValidator(_one_file), PlainSerializer(lambda path: path.name, when_used="json")
]
InputFiles = Annotated[
    tuple[Path, ...],
    BeforeValidator(
        lambda given: [given] if isinstance(given, str | Path) else given, Path | list[Path]
    ),
    AfterValidator(_all_files),
    PlainSerializer(_recorded, when_used="json"),
]
