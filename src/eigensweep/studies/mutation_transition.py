"""The phase transition of Kozyrev's statistical sum."""

from typing import Annotated, Literal

from pydantic import Field

from eigensweep.errors import InputError
from eigensweep.evolution.limits import ALPHA, BETA, CUT_OFF, WEIGHT
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, WholeAxis, span, within

StringOperation = Literal["point_mutation", "insertion", "deletion", "duplication"]

MAX_STRINGS_OF_ONE_LENGTH = 2**20
MAX_STRINGS = 10_000


class MutationTransition(Study):
    """Z and its critical point over α and the cut-off, and the (α, β) phase diagram of a peak."""

    topic = "Generalised mutations"

    alphabet: str = Field("AB", description="The letters of the strings.")
    weight: Annotated[float, within(WEIGHT)] = Field(
        1, description="w: the effort of each operation in the three models with closed forms."
    )
    cut_off: Annotated[WholeAxis, within(CUT_OFF)] = Field(
        (4, 16, 64, 256, 1024), description="The greatest length of a string in those models."
    )
    alpha: Annotated[Axis, within(ALPHA)] = Field(
        span(0.3, 12, 80, "log"), description="α: the inverse temperature of mutation."
    )
    ancestor: str = Field("A" * 10, description="The string at the peak of the phase diagram.")
    operations: dict[StringOperation, Annotated[float, within(WEIGHT)]] = Field(
        {"point_mutation": 1}, description="The operations of the phase diagram, with weights."
    )
    max_length: int | None = Field(
        None, description="The cut-off of the phase diagram. By default the ancestor's length."
    )
    peak_alpha: Annotated[Axis, within(ALPHA)] = Field(
        span(2, 7, 21), description="α in the phase diagram."
    )
    beta: Annotated[Axis, within(BETA)] = Field(
        span(0.01, 10, 13, "log"), description="β: the inverse temperature of selection."
    )

    @property
    def longest(self) -> int:
        return len(self.ancestor) if self.max_length is None else self.max_length

    @property
    def keeps_length(self) -> bool:
        return set(self.operations) == {"point_mutation"}

    @property
    def strings(self) -> float:
        """An upper bound on their number."""
        lengths = [len(self.ancestor)] if self.keeps_length else range(min(self.longest, 64) + 1)
        return sum(len(self.alphabet) ** min(length, 64) for length in lengths)

    def check(self) -> None:
        if not 1 < len(set(self.alphabet)) == len(self.alphabet):
            raise InputError("alphabet: give two or more letters, each once.")
        if strange := set(self.ancestor) - set(self.alphabet):
            raise InputError(f"ancestor: {min(strange)!r} is not in the alphabet: add it there.")
        if not self.operations:
            raise InputError("operations: is empty: give at least one, as in point_mutation: 1.")
        if self.longest < len(self.ancestor):
            raise InputError("max_length: is below the ancestor's length: raise it.")
        limit = MAX_STRINGS_OF_ONE_LENGTH if self.keeps_length else MAX_STRINGS
        if self.strings > limit:
            raise InputError(
                f"ancestor: these operations reach up to {self.strings:.3g} strings, and the limit "
                f"is {limit:,}: shorten the ancestor, max_length or the alphabet."
            )

    def sweeps(self, seed: int) -> list[Sweep]:
        strings, betas = self.strings, len(self.beta)
        per_alpha = 2e-5 * strings if self.keeps_length else 2e-4 * strings + 2e-11 * strings**3
        return [
            Sweep(
                function="eigensweep.studies.jobs.mutation_transition:cut_off_scan",
                axes=self.model_dump(include={"cut_off", "alpha"}),
                arguments={"alphabet_size": len(self.alphabet), "weight": self.weight},
                cost=Cost(
                    seconds=3e-3,
                    weights={"cut_off": tuple(1 + length / 1000 for length in self.cut_off)},
                    stored_bytes=100,
                ),
            ),
            Sweep(
                function="eigensweep.studies.jobs.mutation_transition:phase_diagram",
                axes=self.model_dump(include={"peak_alpha", "beta"}),
                arguments=self.model_dump(include={"ancestor", "alphabet"})
                | {"weights": self.operations, "max_length": self.longest},
                cost=Cost(
                    seconds=6e-3 + per_alpha / betas + 2e-5 * strings * (not self.keeps_length),
                    stored_bytes=50,
                    working_bytes=2500 * strings + 10 * strings**2 * (not self.keeps_length),
                ),
            ),
        ]

    def figures(self) -> dict[str, str]:
        names = ("sum", "critical", "phases")
        return {name: f"eigensweep.figures.transition_{name}" for name in names}
