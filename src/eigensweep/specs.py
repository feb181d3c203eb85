"""The strict model that every part of the config is, and bounds on its fields."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from eigensweep.errors import InputError, suggest
from eigensweep.intervals import Interval


class Spec(BaseModel):
    """A part of the config: immutable, and closed to unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        validate_default=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                fields = cls.model_fields
                missing = [n for n, f in fields.items() if f.is_required() and n not in given]
                context = {"key": str(key), "remedy": suggest(key, missing or fields)}
                raise PydanticCustomError("unknown_key", "unknown key: {remedy}", context)
        return given

    @field_validator("*", mode="before")
    @classmethod
    def _no_stray_booleans(cls, given: Any, info: ValidationInfo) -> Any:
        expected = cls.model_fields[str(info.field_name)].annotation
        values = given if isinstance(given, list) else [given]
        if bool not in (expected, *get_args(expected)) and any(type(v) is bool for v in values):
            raise InputError("true and false have no meaning here: give a number or a name.")
        return given

    @field_validator("*")
    @classmethod
    def _order_of_keys_means_nothing(cls, value: Any, info: ValidationInfo) -> Any:
        is_parameter = isinstance(value, dict) and info.field_name != "studies"
        return dict(sorted(value.items())) if is_parameter else value


def types_in(annotation: Any) -> Iterator[type]:
    """The classes that an annotation names, at any depth."""
    if isinstance(annotation, type):
        yield annotation
    for argument in get_args(annotation):
        yield from types_in(argument)


def within(interval: Interval) -> AfterValidator:
    """Keep a number, or every number of a list, inside the interval."""

    def check(given: Any) -> Any:
        for value in given if isinstance(given, tuple) else (given,):
            interval.check(value)
        return given

    return AfterValidator(check)
