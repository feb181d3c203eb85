"""Built-in landscapes under common names for their parameters, and scans over those."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats, labelled
from eigensweep.progress import track
from eigensweep.quasispecies import landscapes
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.mutation import Mutation, transition_bias
from eigensweep.quasispecies.protocol import Landscape
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.thresholds import single_peak_threshold
from eigensweep.quasispecies.transitions import find_transitions

LISTED = 5
TRANSITIONS = 64  # places for them in every cell, as all cells share one dimension
MEANINGS = {
    "length": "sequence length",
    "selection": "strength of selection",
    "ruggedness": "ruggedness",
    "replicate": "replicate",
}


def build_landscape(
    landscape: str,
    length: int,
    selection: float,
    *,
    alphabet_size: int = 2,
    ruggedness: float = 0,
    radius: int = 1,
    plateau: float = 0.9,
    replicate: int = 0,
    seed: int = 0,
    full_space: bool = False,
    site_rates: Sequence[float] = (1.0,),
    bias: float | None = None,
    substitution: Sequence[Sequence[float]] | None = None,
) -> Landscape:
    """The landscape that a study's keys describe."""
    peak, letters = 1 + selection, {"alphabet_size": alphabet_size}
    chance = letters | {"seed": seed, "replicate": replicate}
    by_distance: dict[str, Callable[[], ClassLandscape]] = {
        "single_peak": lambda: landscapes.single_peak(length, peak, alphabet_size=alphabet_size),
        "mesa": lambda: landscapes.mesa(length, radius, peak, **letters),
        "multiplicative": lambda: landscapes.multiplicative(length, 1 - 1 / peak, **letters),
        "two_peaks": lambda: landscapes.two_peaks(
            length, peak, 1 + plateau * selection, radius=radius, **letters
        ),
    }
    random: dict[str, Callable[[], Floats]] = {
        "nk": lambda: landscapes.nk(length, int(ruggedness), **chance).fitness ** selection,
        "house_of_cards": lambda: landscapes.house_of_cards(length, selection, **chance).fitness,
        "rough_mount_fuji": lambda: (
            landscapes.rough_mount_fuji(length, selection, selection * ruggedness, **chance).fitness
        ),
    }
    options: dict[str, Any] = {
        "site_rates": site_rates,
        "substitution": substitution if bias is None else transition_bias(bias),
    }
    if landscape in random:
        return SequenceLandscape(random[landscape](), **options)
    classes = by_distance[landscape]()
    return SequenceLandscape.from_classes(classes, **options) if full_space else classes


def master_rate(model: dict[str, Any]) -> float:
    """The chance that a site of the all-zero master is miscopied, per unit of mutation rate."""
    spectrum = model.get("substitution")
    return -Mutation(len(spectrum), spectrum).generator[0, 0] if spectrum else 1.0


def scan_family(
    mutation_rate: Sequence[float],
    *,
    model: dict[str, Any],
    convention: Convention,
    options: dict[str, Any],
    longest: int,
    transitions: bool = False,
    **axes: Sequence[Any],
) -> xr.Dataset:
    """`scan` in each cell of the axes. Classes past a cell's length, up to `longest`, are NaN."""

    def solve(cell: dict[str, Any]) -> xr.Dataset:
        landscape = build_landscape(**model, **cell)
        found = scan(landscape, mutation_rate, convention, **options)
        if transitions:
            found = found.assign(_transitions(landscape, found, model | cell))
        found = found.reindex(distance=np.arange(longest + 1))
        if "rank" in found.dims:  # a tiny space has fewer genotypes than are listed
            unlisted = {"commonest": "", "commonest_frequency": np.nan}
            listed = min(LISTED, model["alphabet_size"] ** longest)
            found["rank"] = np.arange(found.sizes["rank"])
            found = found.reindex(rank=np.arange(listed), fill_value=unlisted).drop_vars("rank")
        if "master" in found.attrs:
            found["master"] = labelled("", found.master, "the fittest genotype")
        found.attrs = {
            "convention": convention,
            "assumptions": found.assumptions,
            "landscape": model["landscape"],
        }
        return found

    return _over(axes, solve)


def locate_family(
    *, model: dict[str, Any], rates: Sequence[float], convention: Convention, **axes: Sequence[Any]
) -> xr.Dataset:
    """The transitions in each cell, searched for from these rates."""

    def solve(cell: dict[str, Any]) -> xr.Dataset:
        landscape = build_landscape(**model, **cell)
        scanned = scan(landscape, rates, convention, resolve_rare=False)
        return _transitions(landscape, scanned, model | cell)

    return _over(axes, solve)


def _transitions(landscape: Landscape, scanned: xr.Dataset, keys: dict[str, Any]) -> xr.Dataset:
    """`find_transitions` in a list of fixed length, and summed up in numbers."""
    found = find_transitions(landscape, scanned)
    takeovers = found.transition_rate.values[found.transition_kind.values == "takeover"]
    slope = np.fmax.reduce(np.abs(found.transition_slope.values), initial=np.nan)
    first, count = min(takeovers, default=math.nan), found.sizes["transition"]
    unused = {f"transition_{name}": "" for name in ("kind", "before", "after")}
    found = found.assign_coords(transition=np.arange(count))
    found = found.reindex(transition=np.arange(TRANSITIONS), fill_value=unused).drop_vars(
        "transition"
    )
    if keys["landscape"] == "single_peak" and keys["site_rates"] == [1]:
        peak = 1 + keys["selection"]
        line = single_peak_threshold(keys["length"], peak, convention=scanned.convention)
        line /= master_rate(keys)
        found["analytic_threshold"] = labelled("", line, "analytic error threshold, per site")
    return found.assign(
        transitions=labelled("", count, "thresholds and takeovers"),
        threshold_slope=labelled("", slope, "mean distance per unit of rate, at the threshold"),
        takeovers=labelled("", takeovers.size, "changes of the commonest genotype"),
        first_takeover=labelled("", first, "rate at which the commonest genotype first changes"),
    )


def _over(
    axes: dict[str, Sequence[Any]], solve: Callable[[dict[str, Any]], xr.Dataset]
) -> xr.Dataset:
    cells = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    solved = [solve(cell) for cell in track(cells, "landscapes")]
    first, shape = solved[0], tuple(map(len, axes.values()))
    variables = {
        name: (
            (*axes, *each.dims),
            np.reshape([cell[name].values for cell in solved], shape + each.shape),
            each.attrs,
        )
        for name, each in first.data_vars.items()
    }
    coordinates = {name: labelled(name, values, MEANINGS[name]) for name, values in axes.items()}
    return xr.Dataset(variables, coordinates | dict(first.coords), first.attrs)
