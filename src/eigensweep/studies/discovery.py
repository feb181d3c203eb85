"""The laws in a file of measurements, or in a simulation of a known system."""

from typing import Annotated, Literal

from pydantic import Field

from eigensweep.discovery.choices import Model, check_model
from eigensweep.discovery.limits import MAX_GAP, SIGNIFICANCE
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import InputFiles, within
from eigensweep.systems.limits import SAMPLES, TRAJECTORIES, locate_system

FILE_KEYS = (
    "time",
    "trajectory",
    "errors",
    "long",
    "max_gap",
    "missing_value",
    "encoding",
    "sheet",
)
SYSTEM_KEYS = ("trajectories", "samples", "noise")
MAX_SIMULATED_ROWS = 10**7


class DiscoveryStudy(Study):
    """The laws in a `file` of measurements, or in a simulation of a `system`."""

    topic = "IRAS: discovery"

    file: InputFiles | None = Field(
        None,
        description="The measurements: a table, a netCDF file, or npy or npz. A folder, a "
        "pattern or a list gives one run for each file.",
    )
    time: str | bool | None = Field(
        None,
        description="The file's column of times or dates, or `false` if its rows have no order.",
    )
    trajectory: str | tuple[str, ...] | None = Field(
        None, description="The file's columns that tell trajectories apart."
    )
    errors: dict[str, str | float] | str | None = Field(
        None, description="Standard errors, as columns or numbers: `{x: x_err, v: 0.05}`."
    )
    long: tuple[str, str] | str | None = Field(
        None, description="In long format, the column of the names and that of the values."
    )
    max_gap: Annotated[float, within(MAX_GAP)] | None = Field(
        None, description="A longer pause starts a new trajectory. In days, if the times are dates."
    )
    missing_value: float | str | tuple[float | str, ...] | None = Field(
        None, description="Numbers or words that stand for a gap."
    )
    encoding: str | None = Field(None, description="That of a text file, if it is not UTF-8.")
    sheet: str | None = Field(None, description="The sheet, if the file is a workbook.")
    system: str | None = Field(
        None, description="A system of the catalogue, or your own as `module:name`."
    )
    trajectories: Annotated[int, within(TRAJECTORIES)] | None = Field(
        None, description="Trajectories to simulate. By default the system's own number."
    )
    samples: Annotated[int, within(SAMPLES)] | None = Field(
        None, description="Samples per trajectory. By default the system's own number."
    )
    noise: Annotated[float, within(NON_NEGATIVE)] = Field(
        0.01, description="Simulated measurement noise, as a share of each variable's spread."
    )
    columns: str | tuple[str, ...] | None = Field(
        None, description="The variables. By default, all columns that hold numbers."
    )
    model: Model = Field("terms", description="What g is. A network needs the `neural` extra.")
    drift: bool = Field(False, description="Whether g may follow a moving set point.")
    rates: bool | None = Field(
        None,
        description="Whether to add the rates of smooth columns. By default they are tried if "
        "the columns alone give no law.",
    )
    terms: tuple[str, ...] = Field((), description="Formulas to offer as further terms.")
    known: tuple[str, ...] = Field((), description="Laws to leave out of the answer.")
    surrogates: Literal["shuffle", "gaussian"] = Field(
        "shuffle", description="What the data are compared with."
    )
    groups: tuple[tuple[str, ...], ...] = Field(
        (), description="Lists of columns that are shuffled together."
    )
    significance: Annotated[float, within(SIGNIFICANCE)] = Field(
        0.05, description="The accepted chance of a false law."
    )

    def check(self) -> None:
        check_model(self.model)
        if self.time is True:
            raise InputError("time: is true: give a column, or false if the rows have no order.")
        if (not self.file) == (self.system is None):
            raise InputError("file: give either a file of measurements or a system to simulate.")
        source, foreign = ("file", SYSTEM_KEYS) if self.file else ("system", FILE_KEYS)
        for key in foreign:
            if getattr(self, key) != DiscoveryStudy.model_fields[key].default:
                raise InputError(f"{key}: has no meaning for a {source}: leave it out.")
        if self.system:
            locate_system(self.system)
            if self._simulated_rows > MAX_SIMULATED_ROWS:
                raise InputError(f"samples: make over {MAX_SIMULATED_ROWS:,} rows: take fewer.")

    def dataset(self, seed: int) -> Sweep | None:
        if self.system is None:
            return None
        rows = self._simulated_rows
        return Sweep(
            function="eigensweep.systems.catalogue:sample_system",
            arguments=self.model_dump(include={"system", *SYSTEM_KEYS}) | {"seed": seed},
            loads=(locate_system(self.system),),
            cost=Cost(seconds=0.3 + 1e-5 * rows, stored_bytes=40 * rows, working_bytes=200 * rows),
        )

    def sweeps(self, seed: int) -> list[Sweep]:
        files = self.file or ()
        values = sum(file.stat().st_size for file in files) / 10 or 4 * self._simulated_rows
        function, idle = ("in_file", ("system",)) if self.file else ("in_simulation", FILE_KEYS)
        keys = DiscoveryStudy.model_fields.keys() - {"file", *SYSTEM_KEYS, *idle}
        return [
            Sweep(
                function=f"eigensweep.studies.jobs.discovery:{function}",
                arguments=self.model_dump(include=keys) | {"seed": seed},
                files={"file": files[0] if len(files) == 1 else files} if files else {},
                reader="eigensweep.studies.jobs.discovery:check_file" if self.file else None,
                uses_dataset=not files,
                cost=Cost(
                    seconds=1.5 + 2 * self.drift + 10 * (self.model == "neural") + 1e-6 * values,
                    stored_bytes=3e5,
                    working_bytes=3e8 * (1 + 2 * (self.model == "neural")) + 100 * values,
                ),
            )
        ]

    def figures(self) -> dict[str, str]:
        return {"laws": "eigensweep.figures.discovery_laws"}

    def table(self) -> str:
        return "eigensweep.tables.discovery"

    def summary(self) -> str:
        return self.table()

    @property
    def _simulated_rows(self) -> int:
        return (self.trajectories or 12) * (self.samples or 200)
