"""The phase transition of the statistical sum, on models with known answers and on strings."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from eigensweep.arrays import labelled
from eigensweep.evolution import strings
from eigensweep.evolution.graph import MutationGraph
from eigensweep.evolution.operations import Operation

MODELS = ("point_mutation", "appending", "insertion_deletion")


def model_graph(model: str, length: int, letters: int, weight: float) -> MutationGraph:
    """Strings of up to `length` letters, in classes by distance from the ancestor or by length."""
    steps = {
        "point_mutation": {
            +1: lambda distance: (letters - 1) * (length - distance),
            0: lambda distance: (letters - 2) * distance,
            -1: lambda distance: distance,
        },
        "appending": {+1: lambda _: letters},
        "insertion_deletion": {+1: lambda size: letters * (size + 1), -1: lambda size: size},
    }[model]
    operations = [Operation(step.__add__, weight, ways=ways) for step, ways in steps.items()]
    return MutationGraph.explore(0, operations, cut_off=length)


def cut_off_scan(
    cut_off: Sequence[int], alpha: Sequence[float], alphabet_size: int, weight: float
) -> xr.Dataset:
    """Z, its localisation and the critical point of each model, over the cut-off and α."""

    def scan(model: str, length: int) -> xr.Dataset:
        graph = model_graph(model, length, alphabet_size, weight)
        growth = graph.growth_alpha() if model == "appending" else math.nan
        # Insertion and deletion have no limit: this is their asymptote for a long cut-off.
        ways = (length * (alphabet_size - 1), alphabet_size, 2 * length * math.sqrt(alphabet_size))
        closed_form = math.log(ways[MODELS.index(model)]) / weight
        return (
            graph.scan(alpha)
            .drop_vars("path_effective_states")  # it would count classes
            .assign(
                growth_alpha=labelled("", growth, "α below which Z grows with the cut-off"),
                closed_form_alpha=labelled("", closed_form, "closed form of the critical α"),
            )
        )

    scans = [[scan(model, length) for length in cut_off] for model in MODELS]
    return xr.combine_nested(
        scans, ["model", "cut_off"], data_vars="all", combine_attrs="override"
    ).assign_coords(
        model=labelled("model", MODELS, "operations"),
        cut_off=labelled("cut_off", cut_off, "greatest length of a string"),
    )


def phase_diagram(
    peak_alpha: Sequence[float],
    beta: Sequence[float],
    ancestor: str,
    alphabet: str,
    weights: Mapping[str, float],
    max_length: int,
) -> xr.Dataset:
    """The quasispecies of strings when the ancestor has risk 0, and every other string risk 1."""
    operations = [
        getattr(strings, name)(*[alphabet] * (name in ("point_mutation", "insertion")), weight)
        for name, weight in weights.items()
    ]
    graph = MutationGraph.explore(ancestor, operations, cut_off=max_length, size=len)
    scan = graph.scan(peak_alpha, beta, np.arange(len(graph)) > 0)
    scan["states"] = labelled("", len(graph), "number of strings")
    return scan.rename({name: f"peak_{name}" for name in ["alpha", *scan.data_vars]})
