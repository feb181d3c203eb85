"""A case of the suite: a system with known invariants, and how it is recorded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from numpy import pi
from numpy.random import Generator

from eigensweep.arrays import Floats
from eigensweep.validation.suite.noise import Noise, gaussian

Function = Callable[..., Any]
"""Takes one array for each variable, in the case's order."""
Simulator = Callable[[Generator, int, Floats], Floats]
"""(rng, runs, times) -> values (variable, run, time)."""
Quantity = Callable[[pd.DataFrame], Floats]
SLIGHT = gaussian(0.01)


def rng_for(name: str, *seeds: int) -> Generator:
    return np.random.default_rng([crc32(name.encode()), *seeds])


def as_frame(names: Sequence[str], values: Floats, times: Floats) -> pd.DataFrame:
    runs = values.shape[1]
    index = {"run": np.repeat(np.arange(runs), times.size), "t": np.tile(times, runs)}
    return pd.DataFrame(index | dict(zip(names, values.reshape(len(values), -1), strict=True)))


@dataclass(frozen=True)
class Case:
    """`sample(seed)` is what a search is given, and `clean(seed, True)` what it is graded on."""

    name: str
    family: str
    variables: tuple[str, ...]
    simulate: Simulator
    invariants: tuple[Function, ...]
    """A complete, independent set."""
    duration: float
    runs: int = 12
    samples: int = 200
    noise: Noise = SLIGHT
    hidden: tuple[str, ...] = ()
    """Variables that are not recorded: the rates of those that are, in their order."""
    wrapped: tuple[str, ...] = ()
    """Angles that are recorded in [-π, π)."""
    has_constraint: bool = False
    """Whether an invariant has the same level on every run."""
    tolerance: float = 0.02
    """The ratio on fresh runs below which a law is true."""

    @property
    def times(self) -> Floats:
        return np.linspace(0, self.duration, self.samples)

    def clean(self, seed: int, fresh: bool = False) -> pd.DataFrame:
        """All variables without noise: on the runs of `sample`, or on fresh ones."""
        values = self.simulate(rng_for(self.name, seed, fresh), self.runs, self.times)
        return self._wrap(as_frame(self.variables, values, self.times))

    def sample(self, seed: int) -> pd.DataFrame:
        clean = self.clean(seed)[list(self.variables)].to_numpy().T
        noisy = self.noise(clean.reshape(-1, self.runs, self.samples), rng_for(self.name, seed, 2))
        return self._wrap(as_frame(self.variables, noisy, self.times)).drop(
            columns=list(self.hidden)
        )

    def truths(self) -> list[Quantity]:
        """The invariants as functions of a frame."""
        names = list(self.variables)

        def of_frame(g: Function) -> Quantity:
            return lambda frame: g(*frame[names].to_numpy().T)

        return [of_frame(g) for g in self.invariants]

    def _wrap(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(**{a: (frame[a] + pi) % (2 * pi) - pi for a in self.wrapped})
