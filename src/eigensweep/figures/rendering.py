"""From a figure's module and a result to the finished figure, its caption and its files."""

import re
from importlib import import_module
from inspect import getdoc
from io import BytesIO
from pathlib import Path
from typing import Any

import xarray as xr
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigensweep.figures.fonts import cover_scripts, embedding
from eigensweep.figures.labels import letter_panels, share_labels, wrap_labels
from eigensweep.figures.settings import FigureSettings
from eigensweep.figures.style import house_style, resize

NO_DATE: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def render(module: str, result: xr.Dataset, settings: FigureSettings) -> tuple[Figure, str]:
    """The figure that a module draws of a result, and its caption as plain text."""
    source = import_module(module)
    sentences = [getdoc(source) or "", source.caption(result) if hasattr(source, "caption") else ""]
    with house_style(settings.font, settings.width):
        figure = resize(source.draw(result))
        if not settings.titles:
            sentences.append(letter_panels(figure))
        if lacking := cover_scripts(figure):
            sentences.append(f"No installed font has {lacking}, so Latin letters stand in.")
        share_labels(figure)
        wrap_labels(figure)
    return figure, " ".join(" ".join(sentences).split())


def save_figure(figure: Figure, path: Path, suffix: str) -> None:
    """Save without dates and random names, so that equal figures are equal files."""
    kind, content = suffix.removeprefix("."), BytesIO()
    with house_style(), rc_context(embedding(figure)):
        # All formats get one layout, which takes as long to find as the figure to draw.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        for axes in figure.axes:
            axes.set_rasterization_zorder(_above_translucent(axes) if kind == "eps" else None)
        figure.savefig(content, format=kind, metadata=NO_DATE.get(kind))
    written = content.getvalue()
    if kind == "eps":
        written = re.sub(rb"%%CreationDate: .*\n", b"", written, count=1)
    path.write_bytes(written)


def _above_translucent(axes: Axes) -> float | None:
    """PostScript has no transparency, so all that lies below this level is blended in one image."""
    levels = [
        artist.get_zorder()
        for artist in axes.get_children()
        if artist.get_rasterized() or artist.get_alpha() not in (None, 1)
    ]
    return max(levels) + 0.01 if levels else None
