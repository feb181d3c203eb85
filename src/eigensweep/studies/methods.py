"""The methods of discovery, compared on systems whose laws are known."""

from typing import Annotated

from pydantic import Field

from eigensweep.discovery.choices import check_model
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import DISTINCT, Axis, Replicates, WholeAxis, within
from eigensweep.systems.limits import locate_system
from eigensweep.validation.comparison.limits import SAMPLES, TRAJECTORIES, Method

SECONDS = {"discover": 0.8, "neural": 6.0}


class Methods(Study):
    """Systems × noise × samples × replicate × method, and a case that needs the adversary."""

    topic = "IRAS: methods"

    system: Annotated[tuple[str, ...], DISTINCT] = Field(
        ("spring", "pendulum", "lotka_volterra", "random_walks"),
        description="Systems of the catalogue, or your own as `module:name`.",
    )
    noise: Annotated[Axis, within(NON_NEGATIVE)] = Field(
        (0.01, 0.05, 0.15), description="Measurement noise, as a share of each variable's spread."
    )
    samples: Annotated[WholeAxis, within(SAMPLES)] = Field(
        (40, 200), description="Samples per trajectory."
    )
    replicates: Replicates = Field(2, description="Datasets for each cell.")
    method: Annotated[tuple[Method, ...], DISTINCT] = Field(
        ("pca", "ratio", "paper", "power", "discover"),
        description="The methods. `neural` needs the extra of that name.",
    )
    trajectories: Annotated[int, within(TRAJECTORIES)] = Field(
        12, description="Trajectories in each dataset."
    )
    timed: bool = Field(
        False, description="Store CPU times in place of the scores. No two runs give the same."
    )

    def check(self) -> None:
        for name in self.system:
            locate_system(name)
        if "neural" in self.method:
            check_model("neural", "method")

    def sweeps(self, seed: int) -> list[Sweep]:
        axes = self.model_dump(include={"system", "noise", "samples"})
        axes |= {"replicate": tuple(range(self.replicates)), "algorithm": self.method}
        weights = {
            "algorithm": tuple(SECONDS.get(method, 0.08) for method in self.method),
            "samples": tuple(0.8 + min(self.trajectories * n, 50_000) / 1e4 for n in self.samples),
        }
        grid = Sweep(
            function="eigensweep.validation.comparison.grid:compare_methods",
            axes=axes,
            loads=tuple(map(locate_system, self.system)),
            arguments=self.model_dump(include={"trajectories", "timed"}) | {"seed": seed},
            cost=Cost(stored_bytes=24, working_bytes=8e8, weights=weights),
        )
        function = "eigensweep.validation.comparison.trivial:trivial_solution"
        trivial = Sweep(function=function, arguments={"seed": seed}, cost=Cost(stored_bytes=3e5))
        return [grid] if self.timed else [grid, trivial]

    def figures(self) -> dict[str, str]:
        names = () if self.timed else ("scores", "trivial")
        return {name: f"eigensweep.figures.methods_{name}" for name in names}

    def table(self) -> str:
        return "eigensweep.tables.methods"
