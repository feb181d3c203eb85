"""The critical α against the greatest length L, with the closed forms.

For appending it is where Z starts to grow with the cut-off.
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures.style import COLOURS, THEORY, legend_below, panels
from eigensweep.figures.transition_models import MODEL_TITLES

NEEDS = {"critical_alpha", "closed_form_alpha"}
FORMS = {
    "point_mutation": ("o", "-", r"$\ln(L(k - 1))\,/\,w$"),
    "appending": ("s", "--", r"$\ln k\,/\,w$"),
    "insertion_deletion": ("^", ":", r"$\ln(2L\sqrt{k})\,/\,w$, for large $L$"),
}


def draw(result: xr.Dataset) -> Figure:
    figure, (axes,) = panels(height=3.1)
    points, lines = [], []
    for (model, (marker, dashes, form)), colour in zip(FORMS.items(), COLOURS, strict=False):
        cells = result.sel(model=model).sortby("cut_off")
        found = cells.growth_alpha.fillna(cells.critical_alpha)
        points += axes.plot(
            cells.cut_off, found, marker, ms=5, color=colour, label=MODEL_TITLES[model]
        )
        lines += axes.plot(cells.cut_off, cells.closed_form_alpha, dashes, label=form, **THEORY)
    axes.set(xscale="log", xlabel="greatest length $L$", ylabel=r"critical point $\alpha_c$")
    legend_below(figure, [*points, *lines], 2)
    return figure
