"""The font of a figure, and further fonts for the scripts that it lacks."""

import re
from functools import cache
from typing import Any

from anyascii import anyascii
from matplotlib import font_manager
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.text import Text

from eigensweep.errors import InputError, suggest
from eigensweep.figures.settings import GENERIC

MATHEMATICS = {"DejaVu Sans": "dejavusans", "DejaVu Serif": "dejavuserif", "STIXGeneral": "stix"}
WITHOUT_SERIFS = "Sans|Arial|Helvetica|Calibri|Verdana"
# Matplotlib's placeholders, and fonts that put symbols at the code points of letters.
NO_LETTERS = ("Last Resort", "cm", "STIXNonUni", "STIXSize")


def font_settings(font: str) -> dict[str, Any]:
    """Matplotlib's parameters for text in one family, and mathematics in a similar one."""
    known = {name.lower(): name for name in _families()} | GENERIC | {"sans": GENERIC["sans-serif"]}
    if font.lower() not in known:
        raise InputError(f"font: {font!r} is not installed: {suggest(font, known)}")
    family = known[font.lower()]
    # Custom mathematics would be lost when a figure is saved outside these settings.
    similar = "stixsans" if re.search(WITHOUT_SERIFS, family) else "stix"
    return {"font.family": [family], "mathtext.fontset": MATHEMATICS.get(family, similar)}


def cover_scripts(figure: Figure) -> str:
    """Give each text the fonts that it needs. Returns the letters that no installed font has.

    Those are written in Latin letters, since a row of boxes tells no two names apart.
    """
    lacking: list[str] = []
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if absent := _absent("".join(labels)):  # the formatter would write them again
            axis.set_ticks(axis.get_ticklocs(), [_spelt(label) for label in labels])
            lacking += absent
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            lacking += _absent(text.get_text())
            text.set_text(_spelt(text.get_text()))
            own = list(text.get_fontfamily())
            missing = [c for c in text.get_text() if c != "\n" and ord(c) not in _letters(own[0])]
            further = list(dict.fromkeys(filter(None, map(_family_with, missing))))
            # Beside mathematics, matplotlib uses the first family alone.
            text.set_fontfamily(further + own if is_math_text(text.get_text()) else own + further)
    return "".join(dict.fromkeys(lacking))


def embedding(figure: Figure) -> dict[Any, int]:
    """Journals ask for TrueType (42), but matplotlib drops letters of other fonts that way."""
    families = {name for text in figure.findobj(Text) for name in text.get_fontfamily()}
    is_true_type = all(_file(family).lower().endswith(".ttf") for family in families)
    return dict.fromkeys(["pdf.fonttype", "ps.fonttype"], 42 if is_true_type else 3)


def _absent(text: str) -> list[str]:
    return [letter for letter in text if not letter.isascii() and not _family_with(letter)]


def _spelt(text: str) -> str:
    return text.translate({ord(c): anyascii(c).replace("$", r"\$") or "?" for c in _absent(text)})


@cache
def _family_with(letter: str) -> str | None:
    return next((name for name in _families() if ord(letter) in _letters(name)), None)


@cache
def _families() -> list[str]:
    """The installed families: matplotlib's own first, then those without serifs."""
    fonts = font_manager.fontManager.ttflist
    names = {font.name for font in fonts if not font.name.startswith(NO_LETTERS)}
    return sorted(names, key=lambda name: (name not in MATHEMATICS, "Sans" not in name, name))


@cache
def _letters(family: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(_file(family)).get_charmap())


def _file(family: str) -> str:
    return font_manager.findfont(font_manager.FontProperties(family=[family]))
