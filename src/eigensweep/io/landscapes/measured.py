"""A landscape that was read from a file, with an account of the reading."""

from dataclasses import dataclass
from typing import Any

import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.quasispecies import SequenceLandscape, find_transitions, scan
from eigensweep.quasispecies.limits import Convention


@dataclass(frozen=True)
class MeasuredLandscape:
    landscape: SequenceLandscape
    notes: list[str]
    """Which columns were used, and what was left out or filled in."""

    def solve(
        self, rates: ArrayLike, convention: Convention, transitions: bool, **options: Any
    ) -> xr.Dataset:
        """`scan` of the landscape, with its transitions and the `notes`."""
        result = scan(self.landscape, rates, convention, **options)
        if transitions:
            result = result.merge(find_transitions(self.landscape, result))
        if "distribution" in result:
            result["genotype"] = self.landscape.genotypes(range(self.landscape.fitness.size))
        return result.assign_attrs(notes="\n".join(self.notes))
