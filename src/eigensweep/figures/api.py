"""The figures of any result, without the workflow."""

from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, get_args

import xarray as xr
from matplotlib.figure import Figure
from pydantic import ValidationError

from eigensweep.errors import InputError, check_kind, suggest
from eigensweep.figures.rendering import render, save_figure
from eigensweep.figures.settings import FigureSettings, Format
from eigensweep.io.atomic import replacing
from eigensweep.io.netcdf import open_result

Result = xr.Dataset | str | Path


def draw(
    result: Result,
    name: str | ModuleType | None = None,
    *,
    width: float | None = None,
    font: str = "sans-serif",
    titles: bool = True,
) -> Figure:
    """The matplotlib figure of a result.

    Parameters
    ----------
    result
        A stored result's path, or a dataset.
    name
        One of `names(result)`, or a figure module of your own. By default the main figure.
    width
        In inches. By default 3.4 for one panel, and 7 for a row. Below 5, rows become columns.
    font
        "sans-serif", "serif", "monospace", or an installed family.
    titles
        If false, panels are lettered, and `caption` gives their titles.

    Returns
    -------
    matplotlib.figure.Figure
        Yours to edit and save.

    Examples
    --------
    >>> from eigensweep import figures, iras
    >>> grid = iras.stability_map([0.3, 0.6], [0.5, 0.9], epsilon=1)
    >>> float(figures.draw(grid, "regions", width=3.4).get_figwidth())
    3.4
    """
    return _render(result, name, width=width, font=font, titles=titles)[0]


def caption(result: Result, name: str | ModuleType | None = None, *, titles: bool = True) -> str:
    """What a figure draws, and what it shows of this result.

    Parameters
    ----------
    result, name, titles
        As for `draw`.

    Returns
    -------
    str
        Plain text.

    Examples
    --------
    >>> from eigensweep import figures, iras
    >>> figures.caption(iras.stability_map([0.3, 0.6], [0.5, 0.9], epsilon=1))[:15]
    'Where IRAS ends'
    """
    return _render(result, name, titles=titles)[1]


def names(result: Result) -> list[str]:
    """The figures that a result has, with the main one first.

    Parameters
    ----------
    result
        A stored result's path, or a dataset.

    Returns
    -------
    list of str
        Each as in the file name `<study>_<name>.pdf`.

    Examples
    --------
    >>> from eigensweep import figures, iras
    >>> figures.names(iras.stability_map(0.3, 0.5, 1))
    ['regions', 'bifurcation', 'epsilon', 'rate']
    """
    with _opened(result) as dataset:
        return list(_modules(dataset))


def save(figure: Figure, path: str | Path) -> None:
    """Save a figure as the workflow does: with embedded fonts, and the same bytes every time.

    Parameters
    ----------
    figure
        Any matplotlib figure.
    path
        Its ending chooses PDF, PNG, SVG or EPS.

    Examples
    --------
    >>> import tempfile
    >>> from eigensweep import figures, iras
    >>> figure = figures.draw(iras.stability_map([0.3, 0.6], [0.5, 0.9], epsilon=1))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     figures.save(figure, f"{folder}/regions.svg")
    """
    suffix = Path(path).suffix.lower()
    if suffix[1:] not in get_args(Format):
        raise InputError(f"{path}: has no known format: end it in .pdf, .png, .svg or .eps.")
    try:
        with replacing(Path(path)) as partial:
            save_figure(figure, partial, suffix)
    except OSError as error:
        cause = f"cannot be written ({error.strerror})"
        raise InputError(f"{path}: {cause}: check the folder.") from None


def _render(result: Result, name: str | ModuleType | None, **options: Any) -> tuple[Figure, str]:
    try:
        settings = FigureSettings(**options)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{first['loc'][0]}: {cause}") from None
    with _opened(result) as dataset:
        if isinstance(name, ModuleType):
            return render(name.__name__, dataset, settings)
        modules = _modules(dataset)
        if name is not None and name not in modules:
            raise InputError(f"name: this result has no figure {name!r}: {suggest(name, modules)}")
        return render(modules[name or next(iter(modules))], dataset, settings)


def _opened(result: Result) -> AbstractContextManager[xr.Dataset]:
    check_kind(result, Result, "result", "a stored result's path, or a dataset")
    return nullcontext(result) if isinstance(result, xr.Dataset) else open_result(result)


def _modules(result: xr.Dataset) -> dict[str, str]:
    """The modules that can draw the result, by the figure's name."""
    found = [
        import_module(f"{__package__}.{module.name}")
        for module in iter_modules([str(Path(__file__).parent)])
    ]
    # A kind's own figures cannot draw a stack of variants.
    present = (
        {"variant_layout"} if "variant_layout" in result else {*result.variables, *result.dims}
    )
    fitting = [
        module
        for module in found
        if hasattr(module, "NEEDS")
        and present >= module.NEEDS
        and (not hasattr(module, "suits") or module.suits(result))
    ]
    fitting.sort(key=lambda module: not hasattr(module, "LEADS"))
    modules = [module.__name__ for module in fitting] or [f"{__package__}.any_variables"]
    return {module.rpartition("_")[2]: module for module in modules}
