"""Where IRAS converges in the paper's Gaussian model."""

from typing import Annotated

from pydantic import Field

from eigensweep.iras.limits import ITERATIONS, SIGMA, SIGMA_BAR, SIGMA_RESOLVED, TOLERANCE
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, span, within


class IrasStability(Study):
    """The outcome of IRAS in the Gaussian model (10), on a grid over (σ, σ̄, ε)."""

    topic = "IRAS: theory"

    sigma: Annotated[Axis, within(SIGMA), within(SIGMA_RESOLVED)] = Field(
        span(0.005, 0.995, 199), description="σ: the noise's spread. The signal's is 1."
    )
    sigma_bar: Annotated[Axis, within(SIGMA_BAR)] = Field(
        span(0.005, 1.6, 320), description="σ̄: the surrogate's spread."
    )
    epsilon: Axis = Field(
        span(1e-3, 100, 21, "log"), description="ε: the start is v¹ + εv², normalised."
    )
    max_iterations: Annotated[int, within(ITERATIONS)] = Field(
        500, description="Steps after which analysis decides a cell."
    )
    tolerance: Annotated[float, within(TOLERANCE)] = Field(
        1e-10, description="The angle to v¹, in radians, that counts as converged."
    )

    def sweeps(self, seed: int) -> list[Sweep]:
        return [
            Sweep(
                function="eigensweep.studies.jobs.stability:compare_steps",
                axes=self.model_dump(include={"sigma", "sigma_bar", "epsilon"}),
                arguments=self.model_dump(include={"max_iterations", "tolerance"}),
                cost=Cost(seconds=self._cell_seconds(), stored_bytes=38, compressed_share=0.3),
            )
        ]

    def _cell_seconds(self) -> float:
        # Past σ̄ = 1, orbits drift for long before the multiplier can count their steps.
        slow = sum(spread > 1 for spread in self.sigma_bar) / len(self.sigma_bar)
        return 3e-8 + 2e-7 / len(self.epsilon) + 2e-10 * slow * self.max_iterations

    def figures(self) -> dict[str, str]:
        names = ("regions", "rate", "bifurcation", "epsilon", "steps")
        return {name: f"eigensweep.figures.stability_{name}" for name in names}
