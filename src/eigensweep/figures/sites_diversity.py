"""Diversity along the sequence: the entropy of each site's letters, by the mutation rate."""

import xarray as xr
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from eigensweep.figures.grids import MAX_POINTS, heatmap, thinned
from eigensweep.figures.sites_panels import RATE, in_windows, is_logarithmic, profile
from eigensweep.figures.style import PAGE, canvas

NEEDS = {"mutation_rate", "site_entropy"}


def draw(result: xr.Dataset) -> Figure:
    figure = canvas(PAGE, 4.4)
    top, bottom = figure.subplots(2, 1, sharex=True)
    profile(top, result)
    entropy = thinned(in_windows(result.site_entropy, MAX_POINTS // 2))
    log = "y" * is_logarithmic(result.mutation_rate)
    mesh = heatmap(bottom, entropy, "site", "mutation_rate", log=log, norm=PowerNorm(0.5))
    bottom.set(xlabel=top.get_xlabel(), ylabel=RATE)
    top.set_xlabel("")
    figure.colorbar(mesh, ax=bottom, label="entropy (nat)", pad=0.02)
    return figure
