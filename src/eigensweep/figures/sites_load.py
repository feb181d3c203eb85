"""Mutation load and survival against the mutation rate.

Black lines are the theory without back mutation, for U deleterious mutations in a copy of the
master, whose fecundity is R.
"""

import xarray as xr
from matplotlib.figure import Figure

from eigensweep.figures import sites_panels
from eigensweep.figures.style import panels
from eigensweep.quasispecies.extinction import describe_fate

NEEDS = {"mutation_rate", "mutation_load", "site_entropy"}
LEADS = True


def draw(result: xr.Dataset) -> Figure:
    figure, (left, right) = panels(1, 2)
    sites_panels.load(left, result)
    sites_panels.survival(right, result)
    return figure


def caption(result: xr.Dataset) -> str:
    if "fecundity" not in result:
        return ""
    fate = describe_fate(result.extinction_rate.item(), 3)
    return f"With a fecundity of {result.fecundity.item():g}, the population {fate}."
