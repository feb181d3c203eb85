"""Where IRAS converges on finite samples."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from eigensweep.iras import limits
from eigensweep.iras.limits import Noise, Step
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import (
    DISTINCT,
    Axis,
    Replicates,
    WholeAxis,
    listed_values,
    span,
    within,
)

AXES = ("sigma", "sigma_bar", "epsilon", "samples", "dimension", "surrogates", "step", "noise")


class IrasSampled(Study):
    """The sampled algorithm on finite data, in replicates, beside random-matrix predictions."""

    topic = "IRAS: theory"

    sigma: Annotated[Axis, within(limits.SIGMA_SAMPLED)] = Field(
        (0.3,), description="σ: the noise's spread, along the invariant v¹."
    )
    sigma_bar: Annotated[Axis, within(limits.SIGMA_BAR)] = Field(
        span(0.05, 0.9, 18), description="σ̄: the surrogate's spread."
    )
    epsilon: Axis = Field((1,), description="ε: the start is v¹ + εv², normalised.")
    samples: Annotated[WholeAxis, within(limits.ROWS)] = Field(
        (2000,), description="N: rows of data."
    )
    dimension: Annotated[WholeAxis, within(limits.DIMENSION)] | None = Field(
        None, description="n: variables. By default 5, or one more than a longer `spectrum`."
    )
    surrogates: Annotated[WholeAxis, within(limits.ROWS)] = Field(
        (2000,), description="M: rows of surrogates."
    )
    step: Annotated[
        tuple[Step, ...], BeforeValidator(listed_values, Step | list[Step]), DISTINCT
    ] = Field(("paper",), description="The paper's step, the power step, or both.")
    noise: Annotated[
        tuple[Noise, ...], BeforeValidator(listed_values, Noise | list[Noise]), DISTINCT
    ] = Field(("gaussian",), description="The noise's distributions. `student` has 5 degrees.")
    spectrum: Annotated[
        tuple[float, ...],
        BeforeValidator(listed_values, float | list[float]),
        within(limits.SIGNAL_VARIANCE),
    ] = Field((1,), min_length=1, description="The variances across v¹, repeated to fill n.")
    replicates: Replicates = Field(20, description="Draws for each cell.")
    max_iterations: Annotated[int, within(limits.ITERATIONS)] = Field(
        100, description="Steps after which a fit has not converged."
    )
    tolerance: Annotated[float, within(limits.TOLERANCE)] = Field(
        1e-6, description="A fit has converged when a step turns θ by less, in radians."
    )

    @property
    def dimensions(self) -> tuple[int, ...]:
        return self.dimension or (limits.usual_dimension(len(self.spectrum)),)

    def check(self) -> None:
        sizes = self.samples, self.dimensions, self.surrogates
        limits.check_sampling(self.sigma, *sizes, spectrum=self.spectrum)

    def sweeps(self, seed: int) -> list[Sweep]:
        n, rows, drawn = max(self.dimensions), max(self.samples), max(self.surrogates)

        def seconds(n: int = n, rows: int = rows, drawn: int = drawn) -> float:
            per_step = 3e-5 + 5e-8 * n**2 + 8e-11 * n**3 + 4e-9 * rows
            per_step += 2e-9 * drawn + 2e-10 * n * (rows + drawn) + 1.5e-11 * n**2 * drawn
            return 4e-4 + per_step * (10 + self.max_iterations / 2)

        weights = {
            "dimension": tuple(seconds(n=size) / seconds() for size in self.dimensions),
            "samples": tuple(seconds(rows=size) / seconds() for size in self.samples),
            "surrogates": tuple(seconds(drawn=size) / seconds() for size in self.surrogates),
        }
        return [
            Sweep(
                function="eigensweep.iras.finite:sampled_map",
                axes={name: getattr(self, name) for name in AXES} | {"dimension": self.dimensions},
                arguments=self.model_dump(include={"replicates", "max_iterations", "tolerance"})
                | {"spectrum": self.spectrum, "seed": seed},
                cost=Cost(
                    seconds=self.replicates * seconds(),
                    weights=weights,
                    stored_bytes=80,
                    working_bytes=40 * n * (rows + drawn + 2 * n + self.max_iterations),
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        names = []
        if len(self.sigma) > 1:
            names.append("regions" if len(self.sigma_bar) > 1 else "transition")
        if not names or max(map(len, (self.surrogates, self.step, self.noise, self.epsilon))) > 1:
            names.append("convergence")
        return {name: f"eigensweep.figures.sampled_{name}" for name in names}

    def summary(self) -> str:
        return "eigensweep.tables.sampled"
