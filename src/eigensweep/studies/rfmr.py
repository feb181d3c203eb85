"""The paper's example: IRAS finds the total density that a ribosome flow on a ring conserves."""

from typing import Annotated

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.intervals import POSITIVE, Interval
from eigensweep.iras.example import PARAMETERS, PRINTED_ITERATES, PRINTED_START
from eigensweep.iras.limits import ITERATIONS
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, Replicates, span, within
from eigensweep.systems.limits import DENSITY, RATE, SAMPLES, SITES

VARIANCE = Interval(1e-14, 1e6, "[]", "densities lie in [0, 1], and doubles hold 16 digits")
SURROGATES = Interval(100, 10**8, "[]", "a run holds that many surrogates in memory")
KEPT_ITERATIONS = Interval(1, 1000, "[]", "every iterate is stored")
MAX_SPAN = 1e15


class Rfmr(Study):
    """IRAS on the ribosome flow model on a ring. The defaults are the paper's parameters."""

    topic = "IRAS: theory"

    rates: Annotated[tuple[float, ...], within(RATE)] = Field(
        PARAMETERS["rates"], description="λ: the rate from each site to the next."
    )
    start: Annotated[tuple[float, ...], within(DENSITY)] = Field(
        PARAMETERS["start"], description="x(0): the density at each site."
    )
    time_step: Annotated[float, within(POSITIVE)] = Field(
        PARAMETERS["time_step"], description="The time between samples."
    )
    samples: Annotated[int, within(SAMPLES)] = Field(
        PARAMETERS["samples"], description="N: samples per draw."
    )
    noise_variance: Annotated[float, within(VARIANCE)] = Field(
        PARAMETERS["noise_variance"], description="σ²: the variance of the measurement noise."
    )
    surrogate_variance: Annotated[float, within(VARIANCE)] = Field(
        PARAMETERS["surrogate_variance"], description="σ̄²: the variance of the Gaussian surrogate."
    )
    theta0: tuple[float, ...] | None = Field(
        None, description="θ⁰. By default the paper's for five sites, else (1, 2, ..., n)."
    )
    iterations: Annotated[int, within(KEPT_ITERATIONS)] = Field(
        30, description="Iterations per draw."
    )
    replicates: Replicates = Field(100, description="Draws of the noise and the surrogates.")
    surrogates: Annotated[int, within(SURROGATES)] = Field(
        200_000, description="Surrogate samples per draw."
    )
    map_noise_variance: Annotated[Axis, within(VARIANCE)] = Field(
        span(1e-7, 3e-4, 61, "log"), description="σ² in the convergence map."
    )
    map_surrogate_variance: Annotated[Axis, within(VARIANCE)] = Field(
        span(1e-6, 1e-3, 73, "log"), description="σ̄² in the convergence map."
    )
    map_max_iterations: Annotated[int, within(ITERATIONS)] = Field(
        500, description="Steps after which analysis decides a cell of the map."
    )

    @property
    def first_theta(self) -> tuple[float, ...]:
        if self.theta0 is not None:
            return self.theta0
        sites = len(self.rates)
        return PRINTED_START if sites == 5 else tuple(range(1, sites + 1))

    def check(self) -> None:
        sites = len(self.rates)
        SITES.check(sites, "rates: their number")
        for key, values in (("start", self.start), ("theta0", self.first_theta)):
            if len(values) != sites:
                raise InputError(
                    f"{key}: has {len(values)} values for {sites} rates: give one each."
                )
        if not any(self.first_theta):
            raise InputError("theta0: is all zero: give a direction.")
        if max(self.rates) * self.time_step * self.samples > MAX_SPAN:
            raise InputError(
                f"time_step: the samples span over {MAX_SPAN:g} times the fastest flow's own time, "
                "which cannot be integrated: shorten it, or lower the rates."
            )
        if self.samples <= sites:
            raise InputError(f"samples: {self.samples} cannot span {sites} sites: take more.")

    def dataset(self, seed: int) -> Sweep:
        keys = {"rates", "start", "time_step", "samples", "noise_variance"}
        return Sweep(
            function="eigensweep.systems.rfmr:rfmr_dataset",
            arguments=self.model_dump(include=keys) | {"seed": seed},
            cost=Cost(seconds=0.5, stored_bytes=16 * self.samples * (len(self.rates) + 1)),
        )

    def sweeps(self, seed: int) -> list[Sweep]:
        sites = len(self.rates)
        run = self.model_dump(include={"surrogate_variance", "iterations"})
        run["theta0"] = self.first_theta
        given = self.model_dump(include=set(PARAMETERS))
        as_published = (given, self.first_theta) == (PARAMETERS, PRINTED_START)
        # About a third of the map's cells drift so slowly that they use every step.
        map_steps = min(self.map_max_iterations, 100) + self.map_max_iterations / 3
        return [
            Sweep(
                function="eigensweep.studies.jobs.rfmr:expected_iterates",
                arguments=run | {"printed": PRINTED_ITERATES if as_published else ()},
                uses_dataset=True,
                cost=self.dataset(seed).cost,
            ),
            Sweep(
                function="eigensweep.studies.jobs.rfmr:ensemble_iterates",
                axes={"replicate": tuple(range(self.replicates))},
                arguments=run | {"surrogates": self.surrogates, "seed": seed},
                uses_dataset=True,
                cost=Cost(
                    seconds=self.iterations
                    * (6e-4 + (self.surrogates + self.samples) * (1e-8 + 3e-10 * sites**2)),
                    stored_bytes=32 * (self.iterations + 1) * (sites + 1),
                    working_bytes=16 * (self.surrogates + self.samples) * (sites + 2),
                ),
            ),
            Sweep(
                function="eigensweep.studies.jobs.rfmr:convergence_map",
                axes=self.model_dump(include={"map_noise_variance", "map_surrogate_variance"}),
                arguments={"theta0": self.first_theta, "max_iterations": self.map_max_iterations},
                uses_dataset=True,
                cost=Cost(
                    seconds=(4e-6 + 1.2e-7 * sites**2) * map_steps,
                    stored_bytes=14,
                    working_bytes=64 * sites**2 * len(self.map_surrogate_variance),
                ),
            ),
        ]

    def figures(self) -> dict[str, str]:
        names = ("trajectories", "iterates", "map")
        return {name: f"eigensweep.figures.rfmr_{name}" for name in names}
