"""Equilibria and transitions on a built-in or a measured landscape."""

from typing import Annotated, Literal

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE, POSITIVE
from eigensweep.quasispecies.limits import CLASS_LENGTH, FECUNDITY
from eigensweep.quasispecies.sequences.space import SHARED_SIZES
from eigensweep.studies.base import Axes, Cost, Sweep
from eigensweep.studies.fields import Axis, Replicates, WholeAxis, span, within
from eigensweep.studies.landscape_files import OnLandscapeOrFile, or_else
from eigensweep.studies.landscapes import RANDOM, RUGGED, RUGGEDNESS, SELECTION

SOLVES_TO_LOCATE = 40
TRANSITION_BYTES = 4000


class QuasispeciesStudy(OnLandscapeOrFile):
    """The quasispecies along the mutation rate and further axes, with located transitions."""

    mutation_rate: Annotated[Axis, within(NON_NEGATIVE)] = Field(
        span(0.002, 0.3, 150), description="μ per site."
    )
    length: Annotated[WholeAxis, within(CLASS_LENGTH)] = Field((12,), description="ν: sites.")
    selection: Annotated[Axis, within(POSITIVE)] = Field((1,), description=SELECTION)
    ruggedness: Annotated[Axis, within(NON_NEGATIVE)] = Field((2,), description=RUGGEDNESS)
    replicates: Annotated[
        Replicates | Literal["mean"], or_else("give a number of draws, or `mean`")
    ] = Field(
        1, description="Draws of a random landscape. For a file, `mean` averages a variant's rows."
    )
    fecundity: Annotated[float, within(FECUNDITY)] | None = Field(
        None, description="The master's offspring, which gives the rate of extinction."
    )
    distribution: bool = Field(False, description="Store the frequency of every genotype.")
    spectral_gap: bool = Field(False, description="Store the gap to the next eigenvalue.")
    transitions: bool = Field(True, description="Locate thresholds and takeovers.")

    @property
    def on_sequences(self) -> bool:
        return super().on_sequences or self.distribution or self.spectral_gap

    @property
    def axes(self) -> Axes:
        axes: Axes = {"length": self.length, "selection": self.selection}
        if self.landscape in RUGGED:
            axes["ruggedness"] = self.ruggedness
        if self.landscape in RANDOM:
            axes["replicate"] = tuple(range(int(self.replicates)))
        return axes

    def check(self) -> None:
        if self.replicates != 1 and (self.replicates == "mean") != bool(self.file):
            raise InputError("replicates: give `mean` for a file, and a number for random draws.")
        in_use = {"ruggedness": RUGGED, "replicates": RANDOM, "fecundity": ()}
        self.refuse_idle_keys({key for key, kinds in in_use.items() if self.landscape not in kinds})
        self.check_rates(self.mutation_rate)
        for length in () if self.file else self.length:
            self.check_landscape(length, self.ruggedness, self.mutation_rate)
        if self.distribution and len(self.length) > 1:
            raise InputError("distribution: differs in size between lengths: give one length.")

    def sweeps(self, seed: int) -> list[Sweep]:
        wanted = {key: True for key in ("distribution", "spectral_gap") if getattr(self, key)}
        if self.file:
            return [self._measured(wanted)]
        longest, rates = max(self.length), self.mutation_rate
        genotypes = self.alphabet_size**longest if self.on_sequences else 0
        shared = {"model": self.model(seed), "convention": self.convention}
        arguments = shared | {"options": wanted, "longest": longest}
        stored = 16 * longest + 400 + 8 * genotypes * self.distribution
        # Rates that may share a basis stay in one job, so that no result depends on the chunks.
        together = self.on_sequences and self.alphabet_size ** min(self.length) < SHARED_SIZES.stop
        solves = len(rates) if together else 1
        scans = solves if wanted else min(solves, 30 + solves / 15)
        if together:
            arguments |= {"mutation_rate": rates, "transitions": self.transitions}
            scans += SOLVES_TO_LOCATE * self.transitions
        scanning = Sweep(
            function="eigensweep.studies.jobs.families:scan_family",
            axes=self.axes | ({} if together else {"mutation_rate": rates}),
            arguments=arguments,
            cost=self._cost(scans, stored * solves + TRANSITION_BYTES * together),
        )
        locating = Sweep(
            function="eigensweep.studies.jobs.families:locate_family",
            axes=self.axes,
            arguments=shared | {"rates": rates},
            cost=self._cost(len(rates) + SOLVES_TO_LOCATE, TRANSITION_BYTES, overhead=1e-3),
        )
        return [scanning, locating] if self.transitions and not together else [scanning]

    def _cost(self, solves: float, stored: float, overhead: float = 0) -> Cost:
        costs = [self.solve_cost(length, max(self.mutation_rate)) for length in self.length]
        return Cost(
            seconds=solves,
            weights={"length": tuple(seconds + overhead for seconds, _ in costs)},
            stored_bytes=stored,
            working_bytes=2 * stored + max(memory for _, memory in costs),
        )

    def _measured(self, wanted: dict[str, bool]) -> Sweep:
        reading = self.reading(averaged=self.replicates == "mean") | {"fecundity": self.fecundity}
        options = self.model_dump(include={"mutation_rate", "transitions"}) | wanted
        rows = self.rows
        # The table may hold independent sites, with a frequency for each row or codon.
        by_site = min(rows, 2e5) * len(self.mutation_rate) * (40 if self.codons else 10)
        return Sweep(
            function="eigensweep.studies.jobs.measured:scan_file",
            arguments={"convention": self.convention, "options": options, "reading": reading},
            files={**self.files},
            reader="eigensweep.studies.jobs.measured:read_file",
            cost=Cost(
                seconds=1 + 1e-5 * rows + 2e-8 * rows * len(self.mutation_rate),
                stored_bytes=by_site
                + len(self.mutation_rate) * (600 + 8 * rows * self.distribution),
                working_bytes=self.reading_bytes + 2 * by_site,
            ),
        )

    def figures(self) -> dict[str, str]:
        if self.space == "sites":
            return {name: f"eigensweep.figures.sites_{name}" for name in ("load", "diversity")}
        names = ["curves"]
        if not self.file and len(self.length) > 1 and self.transitions:
            names.append("scaling")
        elif not self.file and any(
            len(self.axes[axis]) > 1 for axis in set(self.axes) - {"replicate"}
        ):
            names.append("phases")
        return {name: f"eigensweep.figures.quasispecies_{name}" for name in names}
