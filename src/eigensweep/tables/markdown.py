"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real

_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#!]|(?<![^\W_])_|_(?![^\W_])")


def escape(text: object) -> str:
    """Text on one line that renders as it is written: no markup, links, HTML or formulas."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 4) -> str:
    """A table of escaped cells. Fractions get `digits` significant digits; None and NaN a dash."""
    lines = [
        [escape(name) for name in header],
        ["---"] * len(header),
        *([_cell(value, digits) for value in row] for row in rows),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _cell(value: object, digits: int) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.{digits}g}"
    return escape(value)
