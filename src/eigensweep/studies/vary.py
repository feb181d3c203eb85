"""`vary`: any key of a study as an axis. Each combination of values is a variant."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError
from pydantic.fields import FieldInfo

from eigensweep.errors import InputError, suggest
from eigensweep.intervals import SEED
from eigensweep.specs import types_in
from eigensweep.studies.base import Study
from eigensweep.studies.fields import DISTINCT, Spec, listed_values, within
from eigensweep.studies.files import matching, short_names
from eigensweep.studies.messages import explain, under

MAX_VARIANTS = 10_000
# Variants are stacked in memory.
MAX_STACKED_BYTES = 8e9

Variant = tuple[Study, int]
"""A spec, and its seed."""


class Seeded(Spec):
    seed: Annotated[int, within(SEED)] = Field(0, description="The root of every random stream.")


def variants_of(
    model: type[Study], fixed: Mapping[str, Any], vary: Mapping[str, Any], seed: int, folder: Path
) -> tuple[list[Variant], dict[str, list[Any]]]:
    """Each variant, with the last key running fastest, and the values of each key."""
    fields = Seeded.model_fields | model.model_fields
    values = {key: _values(key, given, fields, folder) for key, given in vary.items()}
    # The kind sweeps its own axes faster, and has figures for them.
    own = {key: values.pop(key) for key in vary if _is_own_axis(fields[key], values[key])}
    if (count := math.prod(map(len, values.values()))) > MAX_VARIANTS:
        raise InputError(
            f"vary: makes {count:,} variants, and the limit is {MAX_VARIANTS:,}: "
            "take fewer values, or split the study."
        )
    variants = []
    checked: dict[str, dict[int, Any]] = {key: {} for key in values}
    for cell in product(*(enumerate(given) for given in values.values())):
        chosen = {key: value for key, (_, value) in zip(values, cell, strict=True)}
        variants.append(_variant(model, {**fixed, **own}, chosen, seed, folder))
        spec, its_seed = variants[-1]
        dumped = {"seed": its_seed} | spec.model_dump(mode="json", include=set(values))
        for key, (position, _) in zip(values, cell, strict=True):
            checked[key][position] = dumped[key]
    if values:
        _check_size(variants)
    return variants, {k: _recorded(k, values[k], list(checked[k].values())) for k in values}


def describe(chosen: Mapping[str, Any]) -> str:
    """The end of a message that concerns one variant."""
    values = ", ".join(f"{key}: {value}" for key, value in chosen.items())
    return f" (With {values}.)" if chosen else ""


def _variant(
    model: type[Study], fixed: dict[str, Any], chosen: dict[str, Any], seed: int, folder: Path
) -> Variant:
    keys = fixed | chosen
    try:
        if "seed" in chosen and "seed" not in model.model_fields:
            seed = Seeded.model_validate({"seed": keys.pop("seed")}).seed
        return model.model_validate(keys, context={"folder": folder}), seed
    except ValidationError as error:
        message = explain(error)
        if re.split(r"[.:]", message)[0] in chosen:
            raise InputError(f"vary.{message}") from None
        raise InputError(message + describe(chosen)) from None


def _check_size(variants: list[Variant]) -> None:
    sweeps = (sweep for spec, seed in variants for sweep in spec.sweeps(seed))
    if (size := sum(sweep.cells * sweep.cost.stored_bytes for sweep in sweeps)) > MAX_STACKED_BYTES:
        raise InputError(
            f"vary: its variants take {size / 1e9:,.0f} GB, and the limit is "
            f"{MAX_STACKED_BYTES / 1e9:.0f} GB: take fewer values, or split the study."
        )


def _is_own_axis(field: FieldInfo, values: list[Any]) -> bool:
    is_flat = not any(isinstance(value, list | dict) for value in values)
    return DISTINCT in field.metadata and is_flat


def _recorded(key: str, given: list[Any], checked: list[Any]) -> list[Any]:
    """The values of a key as the result names them, from those given and the specs' own."""
    if all(isinstance(value, Path) for value in given):
        return list(short_names(given).values())
    texts = Counter(json.dumps(value) for value in checked)
    if (repeated := texts.most_common(1)[0])[1] > 1:
        raise InputError(f"vary.{key}: {repeated[0]} occurs twice: give each value once.")
    return checked


def _values(key: str, given: Any, fields: dict[str, FieldInfo], folder: Path) -> list[Any]:
    """With spans, folders and patterns written out."""
    try:
        if key not in fields:
            raise InputError(f"unknown key: {suggest(key, fields)}")
        takes = set(types_in(fields[key].annotation))
        values = listed_values(given, whole=int in takes and float not in takes)
        if Path in takes and all(isinstance(value, str | Path) for value in values):
            values = list(dict.fromkeys(f for value in values for f in matching(value, folder)))
        if not values:
            raise InputError("is empty: give a list of values, or {start, stop, num}.")
    except ValidationError as error:
        raise InputError(under(f"vary.{key}", explain(error))) from None
    except InputError as error:
        raise InputError(f"vary.{key}: {error}") from None
    return list(values)
