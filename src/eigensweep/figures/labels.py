"""Titles and axis labels that suit the layout which a figure ended up with."""

import math
import re
from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from eigensweep.arrays import Floats

WORD = re.compile(r"(?:\\.|\$[^$]*\$|[^ ])+")  # spaces inside mathematics do not count
OVERHANG = 0.25  # inches by which a label may be longer than its panel
SYMBOLS = dict(
    zip(["alpha", "beta", "varepsilon", "theta", "mu", "nu", "sigma"], "αβεθμνσ", strict=True)
)


def share_labels(figure: Figure) -> None:
    """Put the label of a shared axis on just those panels that show its numbers."""
    for axes in _panels(figure):
        for name, group in (("x", axes.get_shared_x_axes()), ("y", axes.get_shared_y_axes())):
            siblings = [getattr(sibling, f"{name}axis") for sibling in group.get_siblings(axes)]
            labels = {axis.get_label_text() for axis in siblings} - {""}
            for axis in siblings if len(labels) == 1 < len(siblings) else ():
                axis.label.set_text(min(labels) if axis.majorTicks[0].label1.get_visible() else "")


def letter_panels(figure: Figure) -> str:
    """Replace the titles by (a), (b), ..., and return them as sentences for the caption."""
    titles = []
    for heading in _headings(figure):
        titles.append(heading.get_text())
        heading.set(text="", visible=False, in_layout=False)
    panels = _panels(figure)
    for at, axes in enumerate(panels):
        letter = f"({ascii_lowercase[at % 26] * (1 + at // 26)})" if len(panels) > 1 else ""
        if title := axes.get_title() or axes.get_title("left"):
            titles.append(f"{letter} {title}".strip())
        axes.set_title("")
        axes.set_title(letter, loc="left")
    return " ".join(f"{_plain(title)}." for title in titles if title)


def wrap_labels(figure: Figure) -> None:
    """Break the titles and labels that are longer than their panel."""
    for heading in _headings(figure):
        _wrap(heading, heading.figure.bbox.width / figure.dpi - 0.1)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    rooms = {axes: _room(axes, figure) for axes in _panels(figure)}
    for axes in rooms:
        # Panels of one size break their labels alike.
        alike = [rooms[a] for a in rooms if np.allclose(a.bbox.size, axes.bbox.size, rtol=0.01)]
        width, height = np.min(alike, axis=0)
        _wrap(axes.title, width)
        _wrap(axes.xaxis.label, width)
        _wrap(axes.yaxis.label, height)


def _room(axes: Axes, figure: Figure) -> Floats:
    """The inches across and up for a label that is centred on the panel."""
    centre = np.mean(axes.bbox.get_points(), axis=0)
    to_edges = 2 * np.minimum(centre, figure.bbox.size - centre) / figure.dpi - 0.1
    return np.minimum(np.divide(axes.bbox.size, figure.dpi) + OVERHANG, to_edges).clip(0.5)


def _wrap(text: Text, inches: float) -> None:
    def length(line: str) -> float:
        text.set_text(line)
        return max(text.get_window_extent().size) / text.figure.dpi

    lines = []
    for paragraph in filter(None, text.get_text().split("\n")):
        whole = length(paragraph)
        # Lines of similar length read better than one word on a line of its own.
        room = min(inches, 1.3 * whole / math.ceil(whole / inches))
        lines.append("")
        for word in WORD.findall(paragraph) if whole > inches else [paragraph]:
            if lines[-1] and length(f"{lines[-1]} {word}") > room:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    text.set_text("\n".join(lines))


def _panels(figure: Figure) -> list[Axes]:
    """The axes in reading order, without colour bars and insets."""
    shown = [a for a in figure.axes if a.get_visible() and a.get_label() != "<colorbar>"]
    places = {axes: cell for axes in shown if (cell := axes.get_subplotspec())}
    parts = [figure, *figure.subfigs]
    return sorted(places, key=lambda axes: (parts.index(axes.figure), places[axes].num1))


def _headings(figure: Figure) -> Iterator[Text]:
    for part in (figure, *figure.subfigs):
        yield from (text for text in part.texts if text.get_text() == part.get_suptitle() != "")


def _plain(title: str) -> str:
    def spelt(mathematics: re.Match[str]) -> str:
        words = re.sub(r"\\bar\\(\w+)", "\\\\\\1\u0304", mathematics[1])
        return re.sub(r"\\([a-z]+)", lambda word: SYMBOLS.get(word[1], word[1]), words)

    return re.sub(r"(?<!\\)\$(.*?)\$", spelt, title).replace(r"\$", "$").replace("\n", "; ")
