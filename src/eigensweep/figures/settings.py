"""How figures look and are saved. The config reads this, so it imports no numerics."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from eigensweep.errors import InputError
from eigensweep.intervals import Interval
from eigensweep.specs import Spec, within

Format = Literal["pdf", "png", "svg", "eps"]
# These come with matplotlib, so they give the same bytes on every machine.
GENERIC = {"sans-serif": "DejaVu Sans", "serif": "DejaVu Serif", "monospace": "DejaVu Sans Mono"}
WIDTH = Interval(3, 20, "[]", "it is in inches, and a journal's column has about 3.4")


def _as_formats(given: Any) -> Any:
    listed = given if isinstance(given, list | tuple) else [given]
    if not listed:
        raise InputError("is empty: name pdf, png, svg or eps.")
    return tuple(dict.fromkeys(str(name).lower().removeprefix(".") for name in listed))


class FigureSettings(Spec):
    """How figures are drawn. A change redraws them, and recomputes nothing."""

    formats: Annotated[tuple[Format, ...], BeforeValidator(_as_formats, Format | list[Format])] = (
        Field(("pdf", "png"), description="The files to write for each figure.")
    )
    width: Annotated[float, within(WIDTH)] | None = Field(
        None, description="In inches. By default 3.4 for one panel, and 7 for a row of them."
    )
    font: str = Field(
        "sans-serif", description="`sans-serif`, `serif`, `monospace`, or an installed family."
    )
    titles: bool = Field(
        True, description="If false, panels are lettered and their titles go to the caption."
    )
