"""The error threshold of a single peak."""

import math
from typing import Annotated

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.quasispecies.limits import (
    ALPHABET_SIZE,
    CLASS_LENGTH,
    FITNESS,
    MUTATION_PROBABILITY,
    Convention,
    check_class_rates,
    class_solve_cost,
)
from eigensweep.quasispecies.thresholds import single_peak_threshold
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, Span, WholeAxis, span, within

PEAK = {"peak", "background", "peak_mortality", "background_mortality", "convention"}


class ErrorThreshold(Study):
    """Class frequencies on a single peak against the mutation rate, and how the loss sharpens."""

    topic = "Quasispecies"

    length: Annotated[int, within(CLASS_LENGTH)] = Field(
        50, description="ν: the length at which class frequencies are stored."
    )
    alphabet_size: Annotated[int, within(ALPHABET_SIZE)] = Field(2, description="k: letters.")
    peak: float = Field(10, description="P₀: the master's fitness.")
    background: float = Field(1, description="The fitness of every other sequence.")
    peak_mortality: float = Field(0, description="D₀: the master's mortality.")
    background_mortality: float = Field(0, description="The mortality of every other sequence.")
    convention: Convention = Field("eigen", description="How the matrix is built.")
    mutation_rate: Annotated[Axis, within(NON_NEGATIVE)] | None = Field(
        None, description="μ per site. By default 281 values up to 1.4 times the threshold."
    )
    lengths: Annotated[WholeAxis, within(CLASS_LENGTH)] = Field(
        (10, 30, 100, 1000, 10_000), description="The lengths that are compared."
    )
    relative_rate: Annotated[Axis, within(NON_NEGATIVE)] = Field(
        span(0, 1.4, 71), description="Their mutation rates, as multiples of their thresholds."
    )

    def threshold(self, length: int) -> float:
        return single_peak_threshold(length, **self.model_dump(include=PEAK))

    @property
    def rates(self) -> tuple[float, ...]:
        highest = 1.4 * self.threshold(self.length)
        if self.convention != "crow-kimura":
            highest = min(highest, 0.99)
        return self.mutation_rate or tuple(Span(start=0, stop=highest, num=281).values())

    def check(self) -> None:
        copied = self.convention != "crow-kimura"
        for key in ("peak", "background") if copied else ():
            FITNESS.check(getattr(self, key), key)
        if math.isnan(self.threshold(self.length)):
            raise InputError(
                "peak: this landscape has no error threshold: the peak has to outgrow the "
                "background, and the background has to be viable."
            )
        if copied:
            MUTATION_PROBABILITY.check(max(self.rates), "mutation_rate")
            highest = max(self.relative_rate) * self.threshold(min(self.lengths))
            MUTATION_PROBABILITY.check(highest, "relative_rate: at the shortest length, the rate")
        check_class_rates(self.length, self.rates, self.convention)
        for length in self.lengths:
            threshold = self.threshold(length)
            check_class_rates(length, [threshold * r for r in self.relative_rate], self.convention)

    def sweeps(self, seed: int) -> list[Sweep]:
        model = self.model_dump(include={*PEAK, "alphabet_size"})
        top = max(self.relative_rate)
        costs = [
            class_solve_cost(n, top * self.threshold(n), self.convention) for n in self.lengths
        ]
        seconds, memory = class_solve_cost(self.length, max(self.rates), self.convention)
        return [
            Sweep(
                function="eigensweep.studies.jobs.error_threshold:peak_scan",
                axes={"mutation_rate": self.rates},
                arguments=model | {"length": self.length},
                cost=Cost(
                    seconds=seconds, stored_bytes=16 * self.length + 64, working_bytes=memory
                ),
            ),
            Sweep(
                function="eigensweep.studies.jobs.error_threshold:sharpening_scan",
                axes={"length": self.lengths, "relative_rate": self.relative_rate},
                arguments=model,
                cost=Cost(
                    weights={"length": tuple(seconds for seconds, _ in costs)},
                    stored_bytes=33,
                    working_bytes=max(memory for _, memory in costs),
                ),
            ),
        ]

    def figures(self) -> dict[str, str]:
        return {name: f"eigensweep.figures.threshold_{name}" for name in ("classes", "sharpening")}
