"""What specs are made of: axes and spans, beside the strict model, bounds and input files."""

import math
from collections import Counter
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    model_validator,
)

from eigensweep.errors import InputError
from eigensweep.intervals import Interval
from eigensweep.specs import Spec as Spec
from eigensweep.specs import within as within
from eigensweep.studies.files import InputFile as InputFile
from eigensweep.studies.files import InputFiles as InputFiles

AXIS_LENGTH = Interval(1, 100_000, "[]", "an axis holds that many values")


class Span(Spec):
    """Evenly spaced values, with both ends included."""

    start: float
    stop: float
    num: Annotated[int, within(AXIS_LENGTH)]
    scale: Literal["linear", "log"] = "linear"

    @model_validator(mode="after")
    def _positive_on_log_scale(self) -> Self:
        if self.scale == "log" and min(self.start, self.stop) <= 0:
            raise InputError("a log scale cannot reach zero: make start and stop positive.")
        return self

    def values(self) -> list[float]:
        # Rounding makes 0.3 come out as 0.3, whatever the span. `sel` finds it, and a longer
        # span with the same spacing meets the cells that are already computed.
        shares = [index / (self.num - 1) for index in range(1, self.num - 1)]
        if self.scale == "log":
            inner = [float(f"{self.start ** (1 - s) * self.stop**s:.13g}") for s in shares]
        else:
            digits = 13 - math.floor(math.log10(max(abs(self.start), abs(self.stop)) or 1))
            inner = [round(self.start * (1 - s) + self.stop * s, digits) + 0.0 for s in shares]
        return [self.start, *inner, self.stop][: self.num]


def span(start: float, stop: float, num: int, scale: str = "linear") -> Any:
    """A default for an axis, as a config would give it."""
    return {"start": start, "stop": stop, "num": num, "scale": scale}


def listed_values(given: Any, *, whole: bool = False) -> Any:
    """One value, a list or a span as a list. A span of `whole` numbers is rounded."""
    if isinstance(given, dict):
        values = Span.model_validate(given).values()
        return list(dict.fromkeys(map(round, values))) if whole else values
    if isinstance(given, list | tuple):
        return given
    if hasattr(given, "tolist"):
        return listed_values(given.tolist())
    return [] if given is None else [given]


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values:
        raise InputError("the axis is empty: give a value, a list or {start, stop, num}.")
    AXIS_LENGTH.check(len(values), "length")
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise InputError(f"{repeated[0]} occurs twice: give each value once.")
    return values


DISTINCT = AfterValidator(_distinct)
Axis = Annotated[
    tuple[float, ...], BeforeValidator(listed_values, float | list[float] | Span), DISTINCT
]
_listed_whole = partial(listed_values, whole=True)
WholeAxis = Annotated[
    tuple[int, ...], BeforeValidator(_listed_whole, int | list[int] | Span), DISTINCT
]
Replicates = Annotated[int, within(AXIS_LENGTH)]
