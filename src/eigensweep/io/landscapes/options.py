"""The options of the landscape readers. `read_landscape` describes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from eigensweep.errors import InputError, check_kind
from eigensweep.intervals import FINITE, Interval
from eigensweep.quasispecies.limits import FECUNDITY
from eigensweep.spelling import option

BASES = {"e": math.e, "2": 2.0, "10": 10.0}
MISSING = Interval(0, math.inf, "[)", "give a fitness, and not its logarithm")

Column = str | int
"""A name, or a position from 1."""


@dataclass(frozen=True, kw_only=True)
class LandscapeOptions:
    genotype: Column | Sequence[Column] | None = None
    fitness: Column | None = None
    mortality: Column | None = None
    condition: str | Sequence[str] | None = None
    replicates: str | None = None
    log_fitness: str | int | None = None
    growth_rates: bool = False
    floor: float | None = None
    wildtype: str | Path | None = None
    wildtype_fitness: float | None = None
    missing: float | None = None
    space: str | None = None
    alphabet: str | None = None
    site_rates: float | Sequence[float] = 1.0
    transitions: float | None = None
    spectrum: str | Path | ArrayLike | None = None
    codons: bool = False
    fecundity: float | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_kind(self.alphabet, str | Sequence | None, "alphabet", "its letters, as in 'ACGT'")
        check_kind(self.wildtype, str | PathLike | None, "wildtype", "a sequence or a FASTA file")
        choices = {"log_fitness": list(BASES), "replicates": ["mean"], "space": ["full", "sites"]}
        for name, known in choices.items():
            if (given := getattr(self, name)) is not None and str(given).lower() not in known:
                raise InputError(f"{option(name)}: is {given!r}: give {' or '.join(known)}.")
        ranges = {
            "floor": FINITE,
            "wildtype_fitness": FINITE,
            "missing": FINITE if self.growth_rates else MISSING,
            "fecundity": FECUNDITY,
        }
        for name, interval in ranges.items():
            if (given := getattr(self, name)) is not None:
                interval.check(given, option(name))
        if self.spectrum is not None and self.transitions is not None:
            raise InputError(f"{option('spectrum')}: replaces a transition bias: give one of them.")

    @property
    def base(self) -> float | None:
        return None if self.log_fitness is None else BASES[str(self.log_fitness).lower()]

    @property
    def neutral_score(self) -> float:
        """The score of the wild type, if scores are relative to it."""
        return 0.0 if self.base or self.growth_rates else 1.0

    @property
    def full_space(self) -> bool | None:
        """Whether the options ask for the full space, or None if the table is to decide."""
        if self.space is not None:
            return self.space.lower() == "full"
        return True if self.mortality is not None or self.growth_rates else None
