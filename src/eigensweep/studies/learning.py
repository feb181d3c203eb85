"""Learning by population genetics, beside risk minimisation."""

from typing import Annotated, Literal

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.evolution import limits
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, InputFile, Replicates, WholeAxis, within

TABLE_KEYS = ("terms", "trajectory", "target", "columns")


class Learning(Study):
    """Train and test risk of a population of hypotheses, over (α, β, generations, sample size)."""

    topic = "Learning"

    problem: Literal["classification", "regression", "conserved"] = Field(
        "classification", description="What is learnt; `conserved` is the terms of a law."
    )
    data: InputFile | None = Field(
        None, description="Your table, split afresh for each replicate. By default, synthetic data."
    )
    target: str | None = Field(None, description="The column of `data` to predict.")
    columns: tuple[str, ...] | None = Field(
        None, description="The inputs in `data`. By default, all other numbers that vary."
    )
    terms: tuple[str, ...] | None = Field(
        None, description="For `conserved`: the candidate terms, as formulas in the columns."
    )
    trajectory: str | tuple[str, ...] | None = Field(
        None, description="For `conserved`: the columns of `data` that tell trajectories apart."
    )
    noise: Annotated[float, within(limits.NOISE)] = Field(
        0.2, description="Of synthetic data: a share of the labels, the variance or the spread."
    )
    splits: Annotated[int, within(limits.CANDIDATES)] = Field(
        9, description="For classifying `data`: the least number of candidate splits."
    )
    degree: Annotated[int, within(limits.DEGREE)] = Field(
        1, description="For regression: the most factors in a candidate term."
    )
    most: Annotated[int, within(limits.CANDIDATES)] | None = Field(
        None,
        description="The most splits or terms at once. By default, what 5,000 hypotheses allow.",
    )
    add_weight: Annotated[float, within(limits.WEIGHT)] = Field(
        1, description="The effort of adding a split or term."
    )
    remove_weight: Annotated[float, within(limits.WEIGHT)] = Field(
        1, description="The effort of removing one."
    )
    alpha: Annotated[Axis, within(limits.ALPHA)] = Field(
        (2.4, 4, 6, 9), description="α: the inverse temperature of mutation."
    )
    beta: Annotated[Axis, within(limits.BETA)] = Field(
        (3, 10), description="β: the inverse temperature of selection."
    )
    generations: Annotated[WholeAxis, within(limits.GENERATIONS)] = Field(
        (1, 2, 5, 10, 20, 50), description="When to measure, besides at the Perron vector."
    )
    sample_size: Annotated[WholeAxis, within(limits.SAMPLE_SIZE)] = Field(
        (30, 100), description="Training rows, or whole trajectories if there are several."
    )
    test_size: Annotated[int, within(limits.SAMPLE_SIZE)] = Field(
        2000, description="About the most rows to test on."
    )
    replicates: Replicates = Field(10, description="Draws of the samples.")

    def check(self) -> None:
        conserved = self.problem == "conserved"
        own = ("terms", "trajectory") if conserved else ("target", "columns")
        if self.data and not getattr(self, own[0]):
            raise InputError(f"{own[0]}: is missing: {self.problem} on a table needs it.")
        for key in TABLE_KEYS:
            if getattr(self, key) and key not in own:
                raise InputError(f"{key}: has no meaning for {self.problem}: remove it.")
            if getattr(self, key) and key != "terms" and not self.data:
                raise InputError(f"{key}: names a column of no table: give the table as data.")
        if not conserved and min(self.sample_size) < limits.FEWEST_ROWS:
            raise InputError(
                f"sample_size: is too small to learn from: give {limits.FEWEST_ROWS} or more."
            )

    def sweeps(self, seed: int) -> list[Sweep]:
        options = {"problem", *TABLE_KEYS, "noise", "splits", "degree"}
        subsets = self.model_dump(include={"most", "add_weight", "remove_weight"})
        hypotheses = 512 if self.data is None and self.degree == 1 else limits.USUAL_HYPOTHESES
        populations = len(self.alpha) * len(self.beta)

        def seconds(size: int) -> float:
            """For one (α, β): its population, and its part of the work on the sample."""
            rows = (self.test_size + 8 * size) * (self.problem == "classification")
            fitting = 3e-8 * rows + (1e-3 if self.problem == "conserved" else 2e-4)
            evolving = 4e-5 + 3e-7 * min(max(self.generations), 2000)
            return hypotheses * (evolving + fitting / populations)

        slowest = seconds(max(self.sample_size))
        return [
            Sweep(
                function="eigensweep.studies.jobs.learning:run_learning",
                axes={"sample_size": self.sample_size, "replicate": tuple(range(self.replicates))}
                | self.model_dump(include={"alpha", "beta"}),
                arguments=self.model_dump(include={*options, "generations", "test_size"})
                | {"subsets": subsets, "seed": seed},
                files={"data": self.data} if self.data else {},
                reader="eigensweep.studies.jobs.learning:set_up" if self.data else None,
                cost=Cost(
                    seconds=slowest,
                    weights={"sample_size": tuple(seconds(n) / slowest for n in self.sample_size)},
                    stored_bytes=60 * (len(self.generations) + 3),
                    working_bytes=1e8
                    + 32
                    * populations
                    * len(self.generations)
                    * (hypotheses + self.test_size + max(self.sample_size)),
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {"overfitting": "eigensweep.figures.learning_overfitting"}

    def table(self) -> str:
        return "eigensweep.tables.learning"
