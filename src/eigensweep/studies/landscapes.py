"""The keys that describe a built-in fitness landscape."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE, POSITIVE
from eigensweep.quasispecies.limits import (
    CLASS_LENGTH,
    MUTATION_PROBABILITY,
    Convention,
    check_class_rates,
    class_solve_cost,
)
from eigensweep.quasispecies.sequences.space import LETTERS, SITES, check_space, solver_bytes
from eigensweep.studies.base import Study
from eigensweep.studies.fields import within

Name = Literal[
    "single_peak", "mesa", "multiplicative", "two_peaks", "nk", "house_of_cards", "rough_mount_fuji"
]
RANDOM = ("nk", "house_of_cards", "rough_mount_fuji")
RUGGED = ("nk", "rough_mount_fuji")
SELECTION = (
    "s. Peaks have fitness 1 + s over a background of 1, and a mutation divides multiplicative "
    "fitness by 1 + s. NK fitness is raised to the power s. Log fitness has spread s in the house "
    "of cards, and slope s on Mount Fuji."
)
RUGGEDNESS = "K for `nk`, and the noise over the slope for `rough_mount_fuji`."


class OnLandscape(Study):
    """A study of Eigen's model on a built-in landscape."""

    topic = "Quasispecies"

    landscape: Name = Field("single_peak", description="The kind of landscape.")
    alphabet_size: Annotated[int, within(LETTERS)] = Field(2, description="k: letters.")
    radius: Annotated[int, within(NON_NEGATIVE)] = Field(
        1, description="Of the mesa, and of the plateau in `two_peaks`."
    )
    plateau: Annotated[float, within(NON_NEGATIVE)] = Field(
        0.9, description="In `two_peaks`, the plateau's advantage as a share of the peak's."
    )
    convention: Convention = Field("eigen", description="How the matrix is built.")
    site_rates: Annotated[tuple[float, ...], within(POSITIVE)] = Field(
        (1,), description="A factor on the mutation rate for each site."
    )
    transition_bias: Annotated[float, within(POSITIVE)] | None = Field(
        None, description="For nucleotides: a transition's rate over that of each transversion."
    )
    substitution: tuple[Annotated[tuple[float, ...], within(NON_NEGATIVE)], ...] | None = Field(
        None, description="A spectrum, as rows: letter j becomes i in proportion to entry (i, j)."
    )
    full_space: bool = Field(False, description="Solve on all genotypes where classes would do.")

    @property
    def on_sequences(self) -> bool:
        uneven = self.site_rates != (1,) or bool(self.transition_bias or self.substitution)
        return self.full_space or uneven or self.landscape in RANDOM

    def model(self, seed: int) -> dict[str, Any]:
        """Arguments for `build_landscape`."""
        keys = {"landscape", "alphabet_size", "radius", "plateau", "site_rates", "substitution"}
        return (
            self.model_dump(mode="json", include=keys)
            | {"full_space": self.on_sequences, "bias": self.transition_bias}
            | ({"seed": seed} if self.landscape in RANDOM else {})
        )

    def check_rates(self, rates: Sequence[float]) -> None:
        if self.convention != "crow-kimura":
            MUTATION_PROBABILITY.check(max(rates) * max(self.site_rates), "mutation_rate")

    def check_landscape(
        self, length: int, ruggedness: Sequence[float], rates: Sequence[float]
    ) -> None:
        self.check_rates(rates)
        if self.on_sequences:
            SITES.check(length, "length")
            # The machine that validates a config need not be the one that runs it.
            check_space((self.alphabet_size,) * length, "length", here=False)
        else:
            check_class_rates(length, rates, self.convention)
        if len(self.site_rates) not in (1, length):
            raise InputError(f"site_rates: has {len(self.site_rates)} values: give {length}.")
        if self.transition_bias is not None and self.alphabet_size != 4:
            raise InputError("transition_bias: is for nucleotides: set alphabet_size to 4.")
        size = self.alphabet_size
        if self.substitution and (
            self.transition_bias or [*map(len, self.substitution)] != [size] * size
        ):
            raise InputError(f"substitution: give {size} rows of {size}, and no transition_bias.")
        if self.landscape == "two_peaks" and self.radius >= length:
            raise InputError("radius: makes the plateau cover the master: keep it below length.")
        if self.landscape == "nk" and any(k % 1 or k >= length for k in ruggedness):
            raise InputError("ruggedness: is K here: give whole numbers below length.")

    def solve_cost(self, length: int, rate: float) -> tuple[float, float]:
        """Seconds and bytes for one equilibrium."""
        if self.on_sequences:
            genotypes = self.alphabet_size**length
            steps = 70 if self.landscape in RANDOM else 15
            return steps * (3e-5 + 6e-9 * genotypes), solver_bytes(genotypes)
        return class_solve_cost(length, rate, self.convention)


class OnOneLandscape(OnLandscape):
    """The same, where the mutation rate is the only axis."""

    length: Annotated[int, within(CLASS_LENGTH)] = Field(20, description="ν: sites.")
    selection: Annotated[float, within(POSITIVE)] = Field(9, description=SELECTION)
    ruggedness: Annotated[float, within(NON_NEGATIVE)] = Field(2, description=RUGGEDNESS)

    def model(self, seed: int) -> dict[str, Any]:
        return super().model(seed) | self.model_dump(include={"length", "selection", "ruggedness"})
