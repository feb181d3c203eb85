"""The error threshold of finite populations."""

from typing import Annotated

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.quasispecies.finite.limits import (
    COMPARED_REPLICATES,
    POPULATION_SIZE,
    RECOMBINATION,
    SUMMED_GENERATIONS,
)
from eigensweep.quasispecies.limits import MUTATION_PROBABILITY
from eigensweep.studies.base import Cost, Sweep
from eigensweep.studies.fields import Axis, WholeAxis, span, within
from eigensweep.studies.landscapes import OnOneLandscape

JOBS = "eigensweep.studies.jobs.finite_population"
RUNS_PER_THRESHOLD = 14  # about 20 rates, at half of which the runs end early


class FinitePopulation(OnOneLandscape):
    """Wright–Fisher populations over the mutation rate, their size and recombination."""

    mutation_rate: Annotated[Axis, within(MUTATION_PROBABILITY)] = Field(
        span(0.01, 0.13, 13), description="μ per site. The search for the threshold picks its own."
    )
    population_size: Annotated[WholeAxis, within(POPULATION_SIZE)] = Field(
        (100, 1000, 10_000), description="N."
    )
    recombination: Annotated[Axis, within(RECOMBINATION)] = Field(
        (0,), description="The chance that an offspring has two parents, joined at one point."
    )
    generations: Annotated[int, within(SUMMED_GENERATIONS)] = Field(
        1000, description="The length of a run. Its second half is averaged."
    )
    replicates: Annotated[int, within(COMPARED_REPLICATES)] = Field(
        8, description="Runs in each cell."
    )

    def check(self) -> None:
        if self.convention != "eigen":
            raise InputError("convention: the Wright–Fisher model is Eigen's: leave it out.")
        self.check_landscape(self.length, [self.ruggedness], self.mutation_rate)

    def sweeps(self, seed: int) -> list[Sweep]:
        model = {"model": self.model(seed)}
        runs = model | self.model_dump(include={"generations", "replicates"}) | {"seed": seed}
        populations = {"population_size": self.population_size, "recombination": self.recombination}
        rates = {"mutation_rate": self.mutation_rate}
        solve_seconds, solve_bytes = self.solve_cost(self.length, max(self.mutation_rate))
        return [
            Sweep(
                function=f"{JOBS}:summaries",
                axes=rates | populations,
                arguments=runs,
                cost=self._cost(1),
            ),
            Sweep(
                function=f"{JOBS}:thresholds",
                axes=populations,
                arguments=runs,
                cost=self._cost(RUNS_PER_THRESHOLD),
            ),
            Sweep(
                function=f"{JOBS}:infinite_population",
                arguments=model | rates,
                cost=Cost(
                    seconds=solve_seconds * (len(self.mutation_rate) + 40),
                    working_bytes=solve_bytes,
                ),
            ),
        ]

    def figures(self) -> dict[str, str]:
        return {name: f"eigensweep.figures.finite_{name}" for name in ("threshold", "curves")}

    def _cost(self, runs: int) -> Cost:
        largest = max(self.population_size)
        seconds = {
            (size, chance): self._generation_seconds(size, chance)
            for size in self.population_size
            for chance in self.recombination
        }
        dearest = max(seconds.values())
        by_size = [
            max(seconds[size, r] for r in self.recombination) for size in self.population_size
        ]
        by_chance = [seconds[largest, chance] for chance in self.recombination]
        return Cost(
            seconds=runs * self.replicates * self.generations * dearest,
            weights={
                "population_size": tuple(each / dearest for each in by_size),
                "recombination": tuple(each / max(by_chance) for each in by_chance),
            },
            stored_bytes=200,
            working_bytes=dearest * 2e10 + 100 * self.replicates * self.generations,
        )

    def _generation_seconds(self, size: int, chance: float) -> float:
        if not self.on_sequences and not chance:
            return 2e-7 * self.length
        mutations = self.length * max(self.mutation_rate)
        individuals = size * (2e-8 + 3e-8 * mutations + 2e-7 * chance)
        genotypes = float(self.alphabet_size) ** min(self.length, 40)
        return 6e-5 + min(individuals, genotypes * (2e-8 + 2e-9 * self.length * bool(chance)))
