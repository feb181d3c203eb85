"""Orthologous proteins: are their frequencies lognormal?"""

import math
from typing import Annotated

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.evolution.limits import SAMPLED_PROTEINS, SITES, WEIGHT
from eigensweep.intervals import POSITIVE
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Replicates, WholeAxis, within


class Orthologs(Study):
    """Frequencies under independent substitutions, estimated and exact, against the lognormal."""

    topic = "Generalised mutations"

    sites: Annotated[WholeAxis, within(SITES)] = Field(
        (6, 9, 12), description="The number of sites that may be substituted."
    )
    effort: Annotated[tuple[float, float], within(WEIGHT)] = Field(
        (0.5, 1.5), description="The range from which each site's effort E is drawn."
    )
    alpha: Annotated[float, within(POSITIVE)] = Field(
        6, description="α: the inverse temperature of mutation."
    )
    beta: Annotated[float, within(POSITIVE)] = Field(
        1, description="β: the ancestor has fitness 1, and each variant exp(-β)."
    )
    sampled_proteins: Annotated[int, within(SAMPLED_PROTEINS)] = Field(
        200, description="The most variants that are sampled for the Shapiro-Wilk test."
    )
    replicates: Replicates = Field(10, description="Draws of the efforts.")

    def check(self) -> None:
        (low, high), sites = self.effort, max(self.sites)
        if low > high:
            raise InputError("effort: the range runs backwards: give the lower end first.")
        if self.alpha <= (critical := math.log(sites) / low):
            raise InputError(
                f"alpha: the sum over paths may diverge: give a value above {critical:.3g}."
            )
        if self.alpha * high * sites > 600:
            raise InputError("alpha: the rarest variants would underflow: lower it, or the effort.")

    def sweeps(self, seed: int) -> list[Sweep]:
        return [
            Sweep(
                function="eigensweep.evolution.orthologs:ortholog_scan",
                axes={"sites": self.sites, "replicate": tuple(range(self.replicates))},
                arguments=self.model_dump(include={"alpha", "beta", "effort", "sampled_proteins"})
                | {"seed": seed},
                cost=Cost(
                    seconds=0.04,
                    weights={"sites": tuple(1 + 1e-4 * n * 2**n for n in self.sites)},
                    stored_bytes=1400,
                    working_bytes=2000 * 2 ** max(self.sites),
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {"lognormal": "eigensweep.figures.orthologs_lognormal"}
