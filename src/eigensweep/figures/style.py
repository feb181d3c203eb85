"""The look that all figures share, and how they are saved."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from cycler import cycler
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#999999"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)

# The widths of one and two journal columns, in inches.
COLUMN, PAGE = 3.4, 7.0

# Theory is drawn in black over the data.
THEORY: dict[str, Any] = {"color": "black", "linewidth": 0.9, "zorder": 5}

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "image.cmap": "viridis",
    "savefig.dpi": 300,
    "pdf.fonttype": 42,
}


def house_style() -> AbstractContextManager[None]:
    """Draw and save inside this context. It overrides any matplotlibrc."""
    return style.context(["default", _SETTINGS])


def panels(
    rows: int = 1, columns: int = 1, *, height: float = 2.6, **sharing: Any
) -> tuple[Figure, Any]:
    """A figure one column wide for a single panel, else two, and its axes as a flat array."""
    figure = Figure(figsize=(COLUMN if columns == 1 else PAGE, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing).ravel()


def literal(text: object) -> str:
    """Users' text, which matplotlib must not read as mathematics."""
    return str(text).replace("$", r"\$")


def save_figure(figure: Figure, path: Path, suffix: str) -> None:
    """Save without a date, so that equal figures are equal files."""
    metadata = {"CreationDate": None} if suffix == ".pdf" else None
    figure.savefig(path, format=suffix.removeprefix("."), metadata=metadata)
    # The next format keeps this layout, which takes as long to find as the figure to draw.
    figure.set_layout_engine(None)


def legend_below(figure: Figure, handles: Iterable[Artist], columns: int) -> None:
    """One legend under all panels, with each label once."""
    by_label = {handle.get_label(): handle for handle in handles}
    figure.legend(handles=list(by_label.values()), loc="outside lower center", ncols=columns)
