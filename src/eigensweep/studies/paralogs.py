"""Paralogous genes: are the sizes of their families geometric, or a power law?"""

import math
from typing import Annotated

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.evolution.limits import FAMILY_SIZE, WEIGHT
from eigensweep.intervals import POSITIVE
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, span, within


class Paralogs(Study):
    """Family sizes under single duplications and under doublings, against both laws."""

    topic = "Generalised mutations"

    alpha: Annotated[Axis, within(POSITIVE)] = Field(
        span(1, 4, 13), description="α: the inverse temperature of mutation."
    )
    effort: Annotated[float, within(WEIGHT)] = Field(1, description="E: a duplication's effort.")
    beta: Annotated[float, within(POSITIVE)] = Field(
        3, description="β: a single gene has fitness 1, and each larger family exp(-β)."
    )
    max_size: Annotated[int, within(FAMILY_SIZE)] = Field(
        64, description="The cut-off: the most genes in a family."
    )

    def check(self) -> None:
        # The Perron vector changes by exp(-αE)(1 + 1/(1 - exp(-β))) with each duplication.
        least = math.log1p(-1 / math.expm1(-self.beta))
        if (least - min(self.alpha) * self.effort) * self.max_size > 600:
            raise InputError(
                f"alpha: below {least / self.effort:.3g} families pile up at the cut-off, here "
                "beyond the range of doubles: raise it, or lower max_size."
            )
        if max(self.alpha) * self.effort > 300:
            raise InputError("alpha: every family would underflow: lower it, or the effort.")

    def sweeps(self, seed: int) -> list[Sweep]:
        return [
            Sweep(
                function="eigensweep.evolution.paralogs:paralog_scan",
                axes={"alpha": self.alpha},
                arguments=self.model_dump(include={"effort", "beta", "max_size"}),
                cost=Cost(seconds=0.03 + 1e-5 * self.max_size, stored_bytes=100 * self.max_size),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {"sizes": "eigensweep.figures.paralogs_sizes"}
