"""What every proposer hands back: a fitted g with its evidence."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula, combine
from eigensweep.discovery.expressions.network import Network
from eigensweep.discovery.residuals import Residuals

FASTEST = {"decay": 1.0, "wander": 0.4}
"""The e-folds that a set point may pass through within the horizon."""


class Kind(StrEnum):
    """What a relation is. The last five are leads. Only stored results hold regulated laws."""

    IDENTITY = "identity"
    CONSERVED = "conserved"
    REGULATED = "regulated"
    DRIFTING = "drifting"
    TREND = "trend"
    APPROXIMATE = "approximate"
    CORRELATION = "correlation"
    CHANCE = "chance"
    MOTION = "motion"

    @property
    def is_law(self) -> bool:
        return self in (Kind.IDENTITY, Kind.CONSERVED, Kind.REGULATED, Kind.DRIFTING)


@dataclass(frozen=True)
class Constant:
    """A constant that was fitted inside a `term`, which shows it by its name."""

    value: float
    error: float
    term: str


@dataclass(frozen=True)
class Estimate:
    """θ with and without the adversary, scaled so that the term that varies most has 1.

    A tightness is the spread of g within trajectories on the data over that on the surrogates.
    """

    terms: tuple[Formula, ...]
    coefficients: Floats
    errors: Floats
    tightness: float
    plain_coefficients: Floats
    plain_tightness: float
    held_out: bool
    adversary: str
    """How the iteration ended. Unless it converged, θ is that of the nearest level sets."""
    constants: dict[str, Constant] = field(default_factory=dict)

    @property
    def formula(self) -> Formula:
        return combine(self.coefficients, self.terms)


@dataclass(frozen=True)
class Drift:
    """The course of a set point, in the data's unit of time.

    `form` is one of these:
    - "decay" or "growth": g − `rest` shrinks or grows exponentially, at the `rate`.
    - "trend": g changes by `rate` in a unit of time, on average.
    - "cycle": g follows a sine wave of that `period`.
    - "wander": g forgets its past at the `rate`.

    `explained` is the share of g's variance that its past predicts, a time `horizon` ahead.
    """

    form: str
    horizon: float
    explained: float
    rate: float | None = None
    rest: float | None = None
    period: float | None = None

    @property
    def is_slow(self) -> bool:
        """Whether the set point outlasts the horizon, as a transient or a misfit does not."""
        if self.period:
            return self.period > 2 * self.horizon
        return (self.rate or 0) * self.horizon < FASTEST.get(self.form, np.inf)

    def __str__(self) -> str:
        rate, rest = f"a rate of {self.rate or 0:.3g} per unit of time", f"{self.rest or 0:.4g}"
        return {
            "decay": f"it decays towards {rest} at {rate}",
            "growth": f"it grows exponentially away from {rest} at {rate}",
            "trend": f"it changes steadily, at {rate}",
            "cycle": f"it cycles with a period of {self.period or 0:.4g}",
            "wander": f"it wanders, and forgets its past at {rate}",
        }[self.form]


@dataclass(frozen=True)
class Relation:
    """`path` is the least score for each number of terms."""

    estimate: Estimate
    residuals: Residuals
    p_value: float = 1.0
    kind: Kind = Kind.CHANCE
    path: dict[int, float] = field(default_factory=dict)
    network: Network | None = None
    drift: Drift | None = None
    reason: str = ""
    """Why it is no law, or only an empirical one."""

    @property
    def formula(self) -> Formula:
        return self.estimate.formula
