"""Each relation that was found: g over time, its spread beside the surrogates', and the search."""

import json
import re
from contextlib import suppress

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import MaxNLocator

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import parse
from eigensweep.discovery.expressions.typesetting import typeset
from eigensweep.errors import InputError
from eigensweep.figures.style import (
    BLUE,
    COLOURS,
    COLUMN,
    GREY,
    PAGE,
    RED,
    THEORY,
    canvas,
    is_narrow,
    literal,
)

NEEDS = {"formula", "trace_value"}
MAX_LAWS = 8
LAWS = ("identity", "conserved", "regulated", "drifting")
SHOWN = 95
"""The characters of a formula that fit across a page."""


def draw(result: xr.Dataset) -> Figure:
    result = result.load()
    count = min(result.sizes["law"], MAX_LAWS)
    summary = json.loads(result.attrs["discovery"])
    time = _label(summary["time"] or "row") + " (days from the first)" * summary["is_dated"]
    if _has_nothing(result):
        return _columns(result, summary["columns"], time)
    figure = canvas(COLUMN, 3.5 * count) if is_narrow() else canvas(PAGE, 2.1 * count)
    for at, strip in enumerate(figure.subfigures(count, 1, squeeze=False).ravel()):
        own = {dim: result[f"{dim}_law"].to_numpy() == at for dim in ("trace", "size", "term")}
        law = result.isel(law=at, **own)
        mosaic, ratios = ("aa;bc", None) if is_narrow() else ("abc", (1.5, 1, 1))
        course, spread, search = strip.subplot_mosaic(mosaic, width_ratios=ratios).values()
        _course(course, law, time)
        _spread(spread, law)
        _search(search, law)
        kind = law.kind.item()
        prefix = "empirical, " * law.empirical.item() if kind in LAWS else "not a law, "
        verdict = f"{prefix}{kind}, p = {law.p_value:.2g}"
        strip.suptitle(f"{_formula(law, summary['columns'])}\n{verdict}", fontsize=8)
    return figure


def caption(result: xr.Dataset) -> str:
    count = result.sizes["law"]
    if _has_nothing(result):
        return "None was found, so the columns are shown over time."
    laws = sum(kind in LAWS for kind in result.kind.to_numpy())
    shown = f" The first {MAX_LAWS} are shown." * (count > MAX_LAWS)
    return f"Relations found: {count}, of which laws: {laws}.{shown}"


def _formula(law: xr.Dataset, columns: list[str]) -> str:
    """Typeset, unless it is too long, or a name holds more than mathematical text can."""
    text, width = law.formula.item(), SHOWN // (1 + is_narrow())
    if len(text) <= 1.3 * width and all(re.fullmatch(r"[A-Za-z0-9_. ]+", name) for name in columns):
        with suppress(InputError, ValueError):  # a network has no formula
            typed = f"$g = {typeset(parse(text, columns, 'formula'))}$"
            MathTextParser("path").parse(typed)
            return typed
    return f"g = {_label(text, width)}"


def _has_nothing(result: xr.Dataset) -> bool:
    return all(kind == "chance" for kind in result.kind.to_numpy())


def _columns(result: xr.Dataset, names: list[str], time: str) -> Figure:
    """What was searched, so that a misread file or a drift can be seen. Early results lack it."""
    preview = result["preview"].to_numpy() if "preview" in result else np.empty((2, 0))
    times, runs, *columns = preview
    across = 2 if len(columns) in (2, 4) or is_narrow() else 3
    down = -(-len(columns) // across)
    figure = canvas(PAGE, 0.6 + 1.5 * down)
    figure.suptitle("Nothing established among these columns", fontsize=8)
    for at, (name, values) in enumerate(zip(names, columns, strict=False)):
        axes = figure.add_subplot(down, across, at + 1, xlabel=time, ylabel=_label(name))
        _by_trajectory(axes, times, values, runs)
    return figure


def _label(text: str, width: int = 24) -> str:
    return literal(text if len(text) <= width else f"{text[: width - 1]}…")


def _by_trajectory(axes: Axes, times: Floats, values: Floats, runs: Floats) -> None:
    colours = np.array([c for c in COLOURS if c != RED])[runs.astype(int) % (len(COLOURS) - 1)]
    axes.scatter(times, values, s=3, c=colours, lw=0, rasterized=True)
    axes.locator_params("x", nbins=4)


def _course(axes: Axes, law: xr.Dataset, time: str) -> None:
    times, values = law.trace_time.to_numpy(), law.trace_value.to_numpy()
    runs, broken = law.trace_trajectory.to_numpy(), law.trace_broken.to_numpy() > 0
    _by_trajectory(axes, times[~broken], values[~broken], runs[~broken])
    if broken.any():
        # A faulty reading must not flatten the rest, so it is pinned to the edge.
        reach = 0.5 * np.ptp(values[~broken]) or np.inf
        pinned = np.clip(
            values[broken], values[~broken].min() - reach, values[~broken].max() + reach
        )
        axes.plot(times[broken], pinned, "x", color=RED, mew=0.7, label="breaks it")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), handletextpad=0.1, borderaxespad=0)
    axes.set(xlabel=time, ylabel="g, by trajectory")


def _spread(axes: Axes, law: xr.Dataset) -> None:
    drawn = law.trace_surrogate_departure.dropna("trace").to_numpy()
    reach = np.quantile(np.abs(drawn), 0.99) if drawn.any() else 1.0
    bins = np.linspace(-reach, reach, 42).tolist()
    axes.hist(drawn, bins, color=GREY, label="surrogates", log=True)
    axes.hist(law.trace_departure, bins, color=BLUE, histtype="step", lw=1.2, label="data")
    axes.set(xlabel="g − level", ylabel="rows", ylim=(0.7, 30 * law.sizes["trace"]))
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.legend(
        loc="upper center",
        ncols=2 - is_narrow(),
        handlelength=0.8,
        columnspacing=0.8,
        borderaxespad=0,
    )


def _search(axes: Axes, law: xr.Dataset) -> None:
    size = law.sizes["term"] + len(json.loads(law.constants.item()))
    axes.semilogy(law.size_terms, np.minimum.accumulate(law.distance.to_numpy()), "o-")
    axes.axvline(size, linestyle=":", label="chosen", **THEORY)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.set(xlabel="terms and constants", ylabel="distance to level set")
    axes.legend()
