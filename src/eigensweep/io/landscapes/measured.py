"""A landscape that was read from a file, with an account of the reading."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.errors import InputError
from eigensweep.progress import shown_by
from eigensweep.quasispecies.extinction import (
    extinction_variables,
    load_variables,
    locate_extinction,
)
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.sites.landscape import IndependentSites
from eigensweep.quasispecies.transitions import find_transitions
from eigensweep.spelling import option


@dataclass(frozen=True)
class MeasuredLandscape:
    """What `read_measured` returns.

    Attributes
    ----------
    landscape
        The full space, or independent sites.
    notes
        Which columns were used, what was left out or filled in, and what was assumed.
    explained
        For an additive fit, its R² among the multiple mutants: `explained`, and in
        cross-validation `explained_held_out`.
    fecundity
        That of a full space. Independent sites hold their own.

    Examples
    --------
    >>> from eigensweep.io.landscapes import MeasuredLandscape
    >>> from eigensweep.quasispecies import SequenceLandscape
    >>> measured = MeasuredLandscape(SequenceLandscape([1, 0]), [], fecundity=2)
    >>> round(measured.solve([0.1, 0.2]).extinction_rate.item(), 6)
    0.5
    """

    landscape: SequenceLandscape | IndependentSites
    notes: list[str]
    explained: dict[str, float] = field(default_factory=dict)
    fecundity: float | None = None

    def solve(
        self,
        mutation_rate: ArrayLike,
        convention: Convention = "eigen",
        transitions: bool = True,
        **options: Any,
    ) -> xr.Dataset:
        """What the command stores: `scan`, with its `options`, the transitions and the notes."""
        landscape = self.landscape
        if options.get("spectral_gap") and isinstance(landscape, IndependentSites):
            raise InputError(
                f"{option('spectral_gap')}: is not given for independent sites: leave it out, or "
                f"for a few sites give {option('space', 'full')}."
            )
        result = scan(landscape, mutation_rate, convention, **options)
        if transitions:
            result = result.merge(find_transitions(landscape, result))
        if isinstance(landscape, SequenceLandscape):
            if "distribution" in result:
                result["genotype"] = landscape.genotypes(range(landscape.fitness.size))
            if self.fecundity is not None:
                result.update(_extinction(landscape, result, self.fecundity))
        of_mutation = result.assumptions.removeprefix(landscape.assumed).strip()
        return result.assign_attrs(self.explained, notes="\n".join([*self.notes, of_mutation]))


def _extinction(
    landscape: SequenceLandscape, result: xr.Dataset, fecundity: float
) -> dict[str, Any]:
    if result.convention != "eigen" or landscape.mortality.any():
        raise InputError(f"{option('fecundity')}: is for 'eigen' without mortality: leave it out.")
    best = landscape.fitness.max()

    def log_relative(rate: float) -> float:
        return math.log(scan(landscape, rate, resolve_rare=False).mean_fitness.item() / best)

    with shown_by(None):
        rate = locate_extinction(log_relative, fecundity, landscape.length, landscape.fastest)
    loads = load_variables(
        "mutation_rate", np.log(result.mean_fitness.to_numpy() / best), fecundity
    )
    return loads | extinction_variables(rate, fecundity)
