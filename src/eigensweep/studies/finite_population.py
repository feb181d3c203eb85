"""The error threshold of finite populations."""

from typing import Annotated, Any, Literal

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
from eigensweep.studies.landscape_files import OnLandscapeOrFile, or_else
from eigensweep.studies.landscapes import OnOneLandscape

JOBS = "eigensweep.studies.jobs.finite_population"
READER = "eigensweep.studies.jobs.measured:read_file"
RUNS_PER_THRESHOLD = 14  # about 20 rates, at half of which the runs end early
RUNS = 8
Runs = Annotated[int, within(COMPARED_REPLICATES)]
RunsOrMean = Annotated[
    Runs | Literal["mean"] | tuple[Runs, Literal["mean"]],
    or_else("give from 2 to a million runs, or for a file `mean` or as in `[16, mean]`"),
]


class FinitePopulation(OnLandscapeOrFile, OnOneLandscape):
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
    replicates: RunsOrMean = Field(
        RUNS,
        description="Runs in each cell. `[16, mean]` also averages a variant's rows in a file.",
    )

    @property
    def runs_and_averaging(self) -> tuple[int, bool]:
        if isinstance(self.replicates, int):
            return self.replicates, False
        return (RUNS if self.replicates == "mean" else self.replicates[0]), True

    def check(self) -> None:
        if self.convention != "eigen":
            raise InputError("convention: the Wright–Fisher model is Eigen's: leave it out.")
        if self.mortality is not None:
            raise InputError("mortality: every individual lives one generation: leave it out.")
        self.refuse_idle_keys()
        if self.file:
            self.check_rates(self.mutation_rate)
        elif self.runs_and_averaging[1]:
            raise InputError("replicates: `mean` is for a file: give the number of runs.")
        else:
            self.check_landscape(self.length, [self.ruggedness], self.mutation_rate)

    def sweeps(self, seed: int) -> list[Sweep]:
        replicates, averaged = self.runs_and_averaging
        if self.file:
            model, reader = {"reading": self.reading(averaged=averaged)}, READER
            solve_seconds, solve_bytes = 1e-3 + 1e-6 * self.rows, self.reading_bytes
        else:
            model, reader = {"model": self.model(seed)}, None
            solve_seconds, solve_bytes = self.solve_cost(self.length, max(self.mutation_rate))
        runs = model | {"generations": self.generations, "replicates": replicates, "seed": seed}
        populations = {"population_size": self.population_size, "recombination": self.recombination}
        rates = {"mutation_rate": self.mutation_rate}
        seconds = solve_seconds * (len(self.mutation_rate) + 40)
        solving = Cost(seconds=seconds, working_bytes=solve_bytes)

        def sweep(job: str, **keys: Any) -> Sweep:
            return Sweep(function=f"{JOBS}:{job}", files={**self.files}, reader=reader, **keys)

        return [
            sweep("summaries", axes=rates | populations, arguments=runs, cost=self._cost(1)),
            sweep(
                "thresholds", axes=populations, arguments=runs, cost=self._cost(RUNS_PER_THRESHOLD)
            ),
            sweep("infinite_population", arguments=model | rates, cost=solving),
        ]

    def figures(self) -> dict[str, str]:
        return {name: f"eigensweep.figures.finite_{name}" for name in ("threshold", "curves")}

    def summary(self) -> str:
        return "eigensweep.tables.finite"

    def _cost(self, runs: int) -> Cost:
        largest = max(self.population_size)
        seconds = {
            (size, chance): self._generation_seconds(size, chance)
            for size in self.population_size
            for chance in self.recombination
        }
        dearest, generations = max(seconds.values()), self.runs_and_averaging[0] * self.generations
        by_size = [
            max(seconds[size, r] for r in self.recombination) for size in self.population_size
        ]
        by_chance = [seconds[largest, chance] for chance in self.recombination]
        return Cost(
            seconds=runs * generations * dearest,
            weights={
                "population_size": tuple(each / dearest for each in by_size),
                "recombination": tuple(each / max(by_chance) for each in by_chance),
            },
            stored_bytes=200,
            working_bytes=dearest * 2e10
            + 100 * generations
            + (self.reading_bytes if self.file else 0),
        )

    def _generation_seconds(self, size: int, chance: float) -> float:
        if not (self.file or self.on_sequences or chance):
            return 2e-7 * self.length
        # A file's length is not known yet: it may hold a gene, at about 20 rows a site.
        mutations = (min(self.rows / 20, 1000) if self.file else self.length) * max(
            self.mutation_rate
        )
        individuals = size * (2e-8 + 3e-8 * mutations + 2e-7 * chance)
        if self.file:
            return 6e-5 + min(individuals, 0.1)
        genotypes = float(self.alphabet_size) ** min(self.length, 40)
        return 6e-5 + min(individuals, genotypes * (2e-8 + 2e-9 * self.length * bool(chance)))
