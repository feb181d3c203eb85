"""Kozyrev's first-order formulas against the exact quasispecies."""

from typing import Annotated

from pydantic import Field

from eigensweep.intervals import NON_NEGATIVE
from eigensweep.studies.base import Cost, Sweep
from eigensweep.studies.fields import Axis, span, within
from eigensweep.studies.landscapes import OnOneLandscape


class Perturbation(OnOneLandscape):
    """Perturbation theory (4) and the estimate (5), beside the exact answer."""

    mutation_rate: Annotated[Axis, within(NON_NEGATIVE)] = Field(
        span(1e-4, 0.15, 80, "log"), description="μ per site."
    )

    def check(self) -> None:
        self.check_landscape(self.length, [self.ruggedness], self.mutation_rate)

    def sweeps(self, seed: int) -> list[Sweep]:
        seconds, memory = self.solve_cost(self.length, max(self.mutation_rate))
        seconds *= 5 if self.on_sequences else 1  # rare genotypes are resolved
        return [
            Sweep(
                function="eigensweep.studies.jobs.relaxation:perturb",
                axes={"mutation_rate": self.mutation_rate},
                arguments={"model": self.model(seed), "convention": self.convention},
                cost=Cost(
                    seconds=seconds, stored_bytes=24 * self.length + 200, working_bytes=memory
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {"accuracy": "eigensweep.figures.perturbation_accuracy"}
