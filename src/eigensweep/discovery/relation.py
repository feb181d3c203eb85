"""What any model hands back: a fitted g with its evidence."""

from dataclasses import dataclass, field

from eigensweep.discovery.drift.course import Drift
from eigensweep.discovery.proposers.neural.network import Network
from eigensweep.discovery.proposers.terms.fitting import Fit
from eigensweep.discovery.residuals import Residuals
from eigensweep.discovery.results.law import Kind


@dataclass(frozen=True)
class Relation:
    """`path` is the least score for each number of terms."""

    fit: Fit
    residuals: Residuals
    p_value: float
    kind: Kind
    path: dict[int, float] = field(default_factory=dict)
    network: Network | None = None
    drift: Drift | None = None
