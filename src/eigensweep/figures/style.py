"""The look that all figures share, at any width."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from cycler import cycler
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure, SubFigure

from eigensweep.figures.fonts import font_settings

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#999999"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)

# The widths of one and two journal columns, in inches.
COLUMN, PAGE = 3.4, 7.0
NARROW = 5.0
LEGEND_ROW = 0.15

# Theory is drawn in black over the data.
THEORY: dict[str, Any] = {"color": "black", "linewidth": 0.9, "zorder": 5}

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1.4,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.axisbelow": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "image.cmap": "viridis",
    "savefig.dpi": 300,
    "svg.hashsalt": "eigensweep",
}


_width: ContextVar[float | None] = ContextVar("width", default=None)


@contextmanager
def house_style(font: str = "sans-serif", width: float | None = None) -> Iterator[None]:
    """Draw and save inside this context. It overrides any matplotlibrc."""
    with _width.set(width), style.context(["default", _SETTINGS | font_settings(font)]):
        yield


def is_narrow() -> bool:
    """Whether the width that was asked for has no room for a row of panels."""
    return (_width.get() or PAGE) < NARROW


def resize(figure: Figure) -> Figure:
    """The figure at the width that was asked for. Text keeps its size, so height changes less."""
    width, height = figure.get_size_inches()
    wanted = _width.get() or width
    figure.set_size_inches(wanted, height * (wanted / width) ** (0.6 if wanted > width else 0.3))
    return figure


def canvas(width: float, height: float) -> Figure:
    """An empty figure of this size in inches, unless another width was asked for."""
    return resize(Figure(figsize=(width, height), layout="constrained"))


def panels(
    rows: int = 1, columns: int = 1, *, height: float = 2.6, **sharing: Any
) -> tuple[Figure, Any]:
    """A figure one column wide for a single panel, else two, and its axes as a flat array.

    In a narrow figure, a grid that is wider than it is high is transposed.
    """
    if columns > rows and is_narrow():
        figure = canvas(COLUMN, 0.4 + columns * (1.9 if rows == 1 else 1.4))
        turned = {"row": "col", "col": "row"}
        sharing = {k: turned.get(v, v) for k, v in sharing.items() if k.startswith("share")}
        return figure, figure.subplots(columns, rows, squeeze=False, **sharing).T.ravel()
    figure = canvas(COLUMN if columns == 1 else PAGE, height)
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing).ravel()


def literal(text: object) -> str:
    """Users' text, which matplotlib must not read as mathematics."""
    return str(text).replace("$", r"\$")


def legend_below(figure: Figure | SubFigure, handles: Iterable[Artist], columns: int) -> None:
    """One legend under all panels, with each label once, in as many of the columns as fit."""
    distinct = list({handle.get_label(): handle for handle in handles}.values())
    for count in range(columns, 0, -1):
        legend = figure.legend(handles=distinct, loc="outside lower center", ncols=count)
        if count == 1 or legend.get_window_extent().width < 0.97 * figure.bbox.width:
            break
        legend.remove()
    if isinstance(figure, Figure):
        further_rows = math.ceil(len(distinct) / count) - math.ceil(len(distinct) / columns)
        figure.set_figheight(figure.get_figheight() + LEGEND_ROW * further_rows)
