"""Lethal mutagenesis, on a generated deep mutational scan."""

from typing import Annotated

from pydantic import Field

from eigensweep.intervals import POSITIVE, Interval
from eigensweep.quasispecies.limits import FECUNDITY
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, span, within

CODONS = Interval(1, 100_000, "[]", "the gene has that many codons")
RATE = Interval(0, 0.75, "[]", "it is the chance that one nucleotide is miscopied")
SHARE = Interval(0, 1, "[]", "it is a share of the substitutions")


class Mutagenesis(Study):
    """The mutation load of a generated gene, its diversity, and the rate at which it dies out."""

    topic = "Quasispecies"

    mutation_rate: Annotated[Axis, within(RATE)] = Field(
        span(0.0002, 0.012, 40), description="μ per nucleotide."
    )
    length: Annotated[int, within(CODONS)] = Field(300, description="Codons.")
    lethal_share: Annotated[float, within(SHARE)] = Field(
        0.3, description="The share of the substitutions of amino acids that are lethal."
    )
    cost: Annotated[float, within(POSITIVE)] = Field(
        0.2, description="The mean fall in log fitness of the others."
    )
    transition_bias: Annotated[float, within(POSITIVE)] = Field(
        4, description="A transition's rate over that of each transversion."
    )
    fecundity: Annotated[float, within(FECUNDITY)] = Field(
        20, description="The wild type's number of offspring without mutation."
    )

    def sweeps(self, seed: int) -> list[Sweep]:
        keys = set(Mutagenesis.model_fields)
        solves = self.length * len(self.mutation_rate)
        return [
            Sweep(
                function="eigensweep.studies.jobs.mutagenesis:scan_gene",
                arguments=self.model_dump(mode="json", include=keys) | {"seed": seed},
                cost=Cost(
                    seconds=1 + 8e-5 * solves,
                    stored_bytes=700 * solves,
                    working_bytes=2000 * solves,
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {name: f"eigensweep.figures.sites_{name}" for name in ("load", "diversity")}
