"""One site of the full space: the states that it keeps of its whole alphabet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError
from eigensweep.quasispecies.mutation import Mutation, detailed_balance


@dataclass(frozen=True, eq=False)
class Site:
    """States that spell none of the measured `letters` have no place, and are a loss."""

    mutation: Mutation
    letters: tuple[str, ...]
    rate: float
    """The factor on the mutation rate."""

    def __post_init__(self) -> None:
        if strangers := sorted(set(self.letters) - set(self.mutation.letters)):
            known = (
                "an amino acid's one-letter code" if self.mutation.codons else "in full_alphabet"
            )
            raise InputError(
                f"alphabets: {strangers[0]!r} is not {known}: name each site's letters among those."
            )

    @cached_property
    def spelling(self) -> Integers:
        """For every state of the whole alphabet, the index of its letter, or -1."""
        index = {letter: at for at, letter in enumerate(self.letters)}
        return np.array([index.get(letter, -1) for letter in self.mutation.letters])

    @cached_property
    def states(self) -> Integers:
        """Those that are kept, in the order of their letters."""
        return np.argsort(self.spelling, kind="stable")[np.count_nonzero(self.spelling < 0) :]

    @property
    def loses(self) -> bool:
        return self.states.size < self.spelling.size

    @cached_property
    def balance(self) -> Floats | None:
        """√π, the scaling of the states that makes mutation symmetric, if there is one."""
        if self.mutation.is_even:
            return np.ones(self.states.size)
        frequencies = detailed_balance(self.copying(0.1 / (self.rate * self.mutation.fastest)))
        return None if frequencies is None else np.sqrt(frequencies / frequencies.max())

    def copying(self, rate: float, *, balanced: bool = False) -> Floats:
        return self._kept(self.mutation.copying(rate * self.rate), balanced)

    def generator(self, *, balanced: bool = False) -> Floats:
        return self._kept(self.rate * self.mutation.generator, balanced)

    def _kept(self, matrix: Floats, balanced: bool) -> Floats:
        kept = matrix[self.states[:, None], self.states]
        if balanced and self.balance is not None:
            return kept * self.balance / self.balance[:, None]
        return kept
