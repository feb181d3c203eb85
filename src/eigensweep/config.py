"""The config: named studies, validated whole before anything runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError, field_validator

from eigensweep.bundle import DEFAULT_CONFIG
from eigensweep.errors import InputError
from eigensweep.figures.settings import FigureSettings
from eigensweep.intervals import POSITIVE
from eigensweep.io.yaml import read_mapping
from eigensweep.spelling import as_key, spelled
from eigensweep.studies import allow_imports_from, study_class
from eigensweep.studies.base import Study
from eigensweep.studies.fields import Spec, within
from eigensweep.studies.files import InputFiles, expanded
from eigensweep.studies.messages import explain, under
from eigensweep.studies.vary import Seeded, Variant, variants_of

STUDY_NAME = r"\w[\w-]{0,49}"
STUDY_METHODS = {"check", "dataset", "figures", "sweeps", "table"}


class Settings(Seeded):
    """The top level of a config."""

    results: Path = Field(Path("results"), description="The folder that the run writes to.")
    chunk_seconds: Annotated[float, within(POSITIVE)] = Field(
        30, description="The run time that a job is sized for. Results do not depend on it."
    )
    figures: FigureSettings = Field(
        {},
        description="How figures are drawn and saved.",  # type: ignore[assignment]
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


class Common(Spec):
    """The keys that a study of any kind takes."""

    vary: dict[str, Any] | None = Field(
        None,
        description="Values for any of the study's keys, or for `seed`. Each key becomes a "
        "dimension of the result.",
    )
    reads: InputFiles = Field(
        (), description="Further files that its code reads: paths, folders or patterns."
    )
    figures: FigureSettings = Field(
        {},
        description="As at the top level, for this study.",  # type: ignore[assignment]
    )


@dataclass(frozen=True)
class NamedStudy:
    """`variants` holds a spec and a seed for each combination of the values in `vary`."""

    name: str
    kind: str
    variants: list[Variant]
    vary: dict[str, list[Any]]
    reads: tuple[Path, ...]
    figures: FigureSettings
    folder: Path

    @property
    def spec(self) -> Study:
        return self.variants[0][0]

    @property
    def parameters(self) -> dict[str, Any]:
        """All keys that bear on the result, as JSON values."""
        fixed = self.spec.model_dump(mode="json", exclude=set(self.vary))
        return {"kind": self.kind, **fixed} | ({"vary": self.vary} if self.vary else {})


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


@spelled(as_key)
def parse_config(
    given: Mapping[str, Any], source: str = "config", folders: Mapping[Any, Path] | None = None
) -> Config:
    """Validate a config. `folders` says, by study, where its relative paths start."""
    try:
        settings = Settings.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(f"{source}: {explain(error)}") from None
    if not settings.studies:
        raise InputError(f"{source}: studies: is empty: name at least one study, with its kind.")
    if len(set(map(str, settings.studies))) < len(settings.studies):
        raise InputError(f"{source}: studies: a name occurs as text and as a number: rename one.")
    try:
        checked = tuple(
            _parse_study(name, fields, settings, (folders or {}).get(name, Path()))
            for name, fields in settings.studies.items()
        )
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return Config(settings, checked, source)


def _parse_study(name: Any, fields: Any, settings: Settings, folder: Path) -> NamedStudy:
    place = f"studies.{name}"
    if not re.fullmatch(STUDY_NAME, str(name)):
        raise InputError(
            f"{place}: the name becomes a file name: use up to 50 letters, digits, _ and -."
        )
    if not isinstance(fields, dict) or not fields.get("kind"):
        raise InputError(f"{place}.kind: is missing: add a line such as `kind: iras_stability`.")
    kind = str(fields["kind"])
    try:
        model = study_class(kind, folder)
    except InputError as error:
        raise InputError(f"{place}.kind: {error}") from None
    called = STUDY_METHODS | ({"summary"} if "vary" in fields else set())
    if hidden := sorted(model.model_fields.keys() & called):
        raise InputError(
            f"{place}.kind: the field {hidden[0]} of {model.__name__} hides the method "
            f"Study.{hidden[0]}: rename the field."
        )
    common_keys = Common.model_fields.keys() - model.model_fields.keys()
    own = {key: value for key, value in fields.items() if key not in {"kind", *common_keys}}
    try:
        given = {key: fields[key] for key in common_keys & fields.keys()}
        common = Common.model_validate(given, context={"folder": folder})
        variants, vary = variants_of(model, own, common.vary or {}, settings.seed, folder)
    except ValidationError as error:
        raise InputError(under(place, explain(error))) from None
    except InputError as error:
        raise InputError(under(place, str(error))) from None
    views = [*variants[0][0].figures().values(), *filter(None, [variants[0][0].table()])]
    sweeps = (s for spec, seed in variants for s in (spec.dataset(seed), *spec.sweeps(seed)) if s)
    allow_imports_from(folder, chain(views, (name for sweep in sweeps for name in sweep.modules)))
    look = settings.figures.model_copy(update=common.figures.model_dump(exclude_unset=True))
    return NamedStudy(str(name), kind, variants, vary, common.reads, look, folder.absolute())


def _merge(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in layer.items():
        both_nest = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both_nest else value
    return merged
