"""Transitions along the mutation rate, for any kind of landscape."""

import math

import numpy as np
import xarray as xr

from eigensweep.arrays import labelled
from eigensweep.errors import check_kind
from eigensweep.progress import shown_by
from eigensweep.quasispecies.protocol import Landscape, check_landscape, check_scan


def find_transitions(landscape: Landscape, scanned: xr.Dataset) -> xr.Dataset:
    """Locate the thresholds and takeovers within the range of a scan.

    A *threshold* is a rate at which the mean distance from the master changes fastest. A
    *takeover* is one at which the commonest genotype changes. A jump from one peak to another is
    usually both.

    Parameters
    ----------
    landscape
        Fitness and mutation.
    scanned
        What `scan` gave for this landscape.

    Returns
    -------
    xarray.Dataset
        Along `transition`, which is empty if there is none: `transition_rate`, `_kind`, `_slope`,
        `_before` and `_after`. For classes, the last two name the class of the commonest genotype.
        `threshold` is the steepest threshold, or NaN.

    Examples
    --------
    >>> from eigensweep.quasispecies import find_transitions, landscapes, scan
    >>> peak = landscapes.single_peak(20)
    >>> round(find_transitions(peak, scan(peak, [0, 0.2])).threshold.item(), 3)
    0.11
    """
    check_landscape(landscape)
    check_kind(scanned, xr.Dataset, "scanned", "what scan gave for this landscape")
    check_scan("mutation_rate" in scanned.sizes and "convention" in scanned.attrs)
    with shown_by(None):
        found = sorted(landscape.transitions(scanned), key=lambda each: each.rate)
    thresholds = [each for each in found if each.kind == "threshold"]
    steepest = max(thresholds, key=lambda each: abs(each.slope)).rate if thresholds else math.nan

    def column(field: str, kind: type, meaning: str) -> tuple[object, ...]:
        return labelled("transition", np.array([getattr(t, field) for t in found], kind), meaning)

    return xr.Dataset(
        {
            "transition_rate": column("rate", float, "mutation rate per site"),
            "transition_kind": column("kind", str, "threshold or takeover"),
            "transition_slope": column("slope", float, "mean distance per unit of mutation rate"),
            "transition_before": column("before", str, "the commonest genotype below the rate"),
            "transition_after": column("after", str, "the commonest genotype above the rate"),
            "threshold": labelled("", steepest, "rate at which the mean distance changes fastest"),
        }
    )
