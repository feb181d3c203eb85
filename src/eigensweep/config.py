"""The config: named studies, validated whole before anything runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from eigensweep.bundle import DEFAULT_CONFIG
from eigensweep.errors import InputError
from eigensweep.intervals import POSITIVE, SEED
from eigensweep.io.yaml import read_mapping
from eigensweep.studies import study_class
from eigensweep.studies.base import Study
from eigensweep.studies.fields import Spec, expanded, within

STUDY_NAME = r"\w[\w-]{0,49}"


class Settings(Spec):
    """The top level of a config."""

    seed: Annotated[int, within(SEED)] = Field(0, description="The root of every random stream.")
    results: Path = Field(Path("results"), description="The folder that the run writes to.")
    chunk_seconds: Annotated[float, within(POSITIVE)] = Field(
        30, description="The run time that a job is sized for. Results do not depend on it."
    )
    studies: dict[Any, Any] | None = Field(
        None, description="Studies by name. They replace the default ones."
    )

    @field_validator("results")
    @classmethod
    def _fit_for_snakemake(cls, folder: Path) -> Path:
        # Snakemake takes ./a.nc and a.nc for different files.
        folder = expanded(folder) if folder.parts else Path.cwd()
        if set(str(folder)) & set("{}<>"):
            raise InputError("Snakemake reads { } < > in a path as placeholders: leave them out.")
        return folder


@dataclass(frozen=True)
class NamedStudy:
    name: str
    kind: str
    spec: Study


@dataclass(frozen=True)
class Config:
    """Settings, with every study checked against its kind. `source` names it in messages."""

    settings: Settings
    studies: tuple[NamedStudy, ...]
    source: str


def load_config(files: Sequence[Path] = (), overrides: Mapping[str, Any] | None = None) -> Config:
    """Read config files, later ones winning key by key, then apply `overrides`.

    The default studies stand in when no file has `studies`. Overrides reach inside them.
    """
    merged: dict[str, Any] = {}
    origins: dict[Any, Path] = {}
    layers = [(path, read_mapping(path)) for path in files]
    if not any("studies" in layer for _, layer in layers):
        layers.insert(0, (DEFAULT_CONFIG, read_mapping(DEFAULT_CONFIG)))
    for path, layer in layers:
        merged = _merge(merged, layer)
        if isinstance(layer.get("studies"), dict):
            origins |= dict.fromkeys(layer["studies"], path.parent)
    source = " + ".join([*map(str, files), *(["--config"] if overrides else [])])
    return parse_config(_merge(merged, overrides or {}), source or "config.yaml", origins)


def parse_config(
    given: Mapping[str, Any], source: str = "config", folders: Mapping[Any, Path] | None = None
) -> Config:
    """Validate a config. `folders` says, by study, where its relative paths start."""
    try:
        settings = Settings.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error, ())}") from None
    if not settings.studies:
        raise InputError(f"{source}: studies: is empty: name at least one study, with its kind.")
    if len(set(map(str, settings.studies))) < len(settings.studies):
        raise InputError(f"{source}: studies: a name occurs as text and as a number: rename one.")
    try:
        checked = tuple(
            _parse_study(name, fields, (folders or {}).get(name, Path()))
            for name, fields in settings.studies.items()
        )
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return Config(settings, checked, source)


def _parse_study(name: Any, fields: Any, folder: Path) -> NamedStudy:
    place = f"studies.{name}"
    if not re.fullmatch(STUDY_NAME, str(name)):
        raise InputError(
            f"{place}: the name becomes a file name: use up to 50 letters, digits, _ and -."
        )
    if not isinstance(fields, dict) or not fields.get("kind"):
        raise InputError(f"{place}.kind: is missing: add a line such as `kind: iras_stability`.")
    kind = str(fields["kind"])
    try:
        model = study_class(kind)
    except InputError as error:
        raise InputError(f"{place}.kind: {error}") from None
    try:
        parameters = {key: value for key, value in fields.items() if key != "kind"}
        spec = model.model_validate(parameters, context={"folder": folder})
    except ValidationError as error:
        raise InputError(_explain(error, (place,))) from None
    return NamedStudy(str(name), kind, spec)


def _merge(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in layer.items():
        both_nest = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both_nest else value
    return merged


def _explain(error: ValidationError, place: tuple[str, ...]) -> str:
    first = error.errors()[0]
    keys = [*place, *(part for part in first["loc"] if isinstance(part, str))]
    if first["type"] == "unknown_key":
        keys.append(first["ctx"]["key"])
    # A check across fields starts its message with the key that it blames.
    blames_key = keys == list(place) and re.match(r"\w+: ", _cause(first))
    return f"{'.'.join(keys)}{'.' if blames_key else ': '}{_cause(first)}"


def _cause(error: ErrorDetails) -> str:
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "unknown_key":
            return error["msg"]
        case "tuple_type":
            return "is no list: write its values in brackets, as in [a, b]."
        case "missing":
            return "is missing: add it."
    given = repr(error["input"]) if isinstance(error["input"], str | int | float) else "this value"
    expected = error["msg"].removeprefix("Input ").split(", unable")[0]
    return f"{given[:60]} cannot be used: it {expected}."
