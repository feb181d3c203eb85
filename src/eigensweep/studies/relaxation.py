"""How a population approaches its quasispecies."""

from typing import Annotated, Literal

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.studies.base import Cost, Sweep
from eigensweep.studies.fields import Axis, span, within
from eigensweep.studies.landscapes import OnOneLandscape


class Relaxation(OnOneLandscape):
    """Eigen's dynamics (3) at several mutation rates, beside the equilibria."""

    mutation_rate: Annotated[Axis, within(NON_NEGATIVE)] = Field(
        (0.03, 0.08, 0.1, 0.11, 0.14), description="μ per site."
    )
    time: Annotated[Axis, within(NON_NEGATIVE)] = Field(
        span(0.01, 1000, 121, "log"), description="The times that are stored."
    )
    start: Literal["master", "uniform"] = Field("master", description="The first population.")
    discrete: bool = Field(False, description="Count generations. Times are then rounded.")

    def check(self) -> None:
        self.check_landscape(self.length, [self.ruggedness], self.mutation_rate)
        if self.discrete and self.convention == "crow-kimura":
            raise InputError("discrete: Crow and Kimura's model has no generations: leave it out.")

    def sweeps(self, seed: int) -> list[Sweep]:
        times = sorted({round(t) if self.discrete else t for t in self.time})
        seconds, memory = self.solve_cost(self.length, max(self.mutation_rate))
        return [
            Sweep(
                function="eigensweep.studies.jobs.relaxation:relax",
                axes={"mutation_rate": self.mutation_rate},
                arguments={"model": self.model(seed), "time": times}
                | self.model_dump(include={"convention", "start", "discrete"}),
                cost=Cost(
                    seconds=0.02 + seconds * (len(times) / 4 + min(times[-1], 3000) / 100),
                    stored_bytes=len(times) * (8 * self.length + 200),
                    working_bytes=memory,
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {"course": "eigensweep.figures.relaxation_course"}
