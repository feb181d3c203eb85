"""The error threshold of a single peak, at one length and as the length grows."""

from collections.abc import Sequence
from typing import Any

import xarray as xr

from eigensweep.arrays import labelled
from eigensweep.progress import track
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.classes.scan import scan_classes
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.thresholds import single_peak_threshold

SUMMARIES = [
    "mean_fitness",
    "master_frequency",
    "log10_master_frequency",
    "mean_distance",
    "status",
]


def peak_scan(
    mutation_rate: Sequence[float], *, alphabet_size: int, convention: Convention, **peak: Any
) -> xr.Dataset:
    """`scan` of a single peak, with its analytic threshold."""
    landscape = ClassLandscape.single_peak(alphabet_size=alphabet_size, **peak)
    threshold = single_peak_threshold(convention=convention, **peak)
    return scan_classes(landscape, mutation_rate, convention).assign(
        threshold=labelled("", threshold, "analytic error threshold, per site")
    )


def sharpening_scan(
    length: Sequence[int], relative_rate: Sequence[float], *, alphabet_size: int, **model: Any
) -> xr.Dataset:
    """Summaries at each length, at multiples of that length's own threshold."""
    rows = []
    for sites in track(length, "lengths"):
        rates = [single_peak_threshold(sites, **model) * share for share in relative_rate]
        row = peak_scan(rates, length=sites, alphabet_size=alphabet_size, **model)
        rows.append(row[[*SUMMARIES, "threshold"]].drop_vars("mutation_rate"))
    result = xr.concat(rows, "length", data_vars="all").rename_dims(mutation_rate="relative_rate")
    return result.rename({name: f"scaled_{name}" for name in result.data_vars}).assign_coords(
        length=labelled("length", length, "sequence length"),
        relative_rate=labelled("relative_rate", relative_rate, "mutation rate over the threshold"),
    )
