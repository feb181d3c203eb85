"""What is left of the data and of a g once some laws are known."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient

MIN_INDEPENDENCE = 1e-3
"""The share of its squared gradient that a further law must add."""


class Known:
    """At each row: orthonormal `directions` in which the known laws change, as (variable, row),
    and the `offsets` along them by which the row misses the laws' levels.

    A g is judged as if the rows were moved onto those levels, and by its gradient across those
    directions. Any function of the known laws then adds nothing to it.
    """

    def __init__(self, laws: Sequence[Formula], series: Series, spread: Floats) -> None:
        self._series = series
        self._laws: list[tuple[Formula, Floats, Floats]] = []
        self.directions: list[Floats] = []
        for law in laws:
            slopes = np.nan_to_num(gradient(law, series.names, series.values, spread))
            rest = self.across(slopes)
            length = np.linalg.norm(rest, axis=0)
            is_new = length > 1e-6 * np.linalg.norm(slopes, axis=0)
            self.directions.append(np.divide(rest, length, out=0 * rest, where=is_new))
            # Where a law is nearly flat, its departure says little about the row's position.
            damped = np.maximum(length, 0.1 * np.median(length)) ** 2
            self._laws.append(
                (law, slopes, np.divide(length, damped, out=0 * length, where=is_new))
            )

    @cached_property
    def offsets(self) -> list[Floats]:
        series, offsets = self._series, list[Floats]()
        for law, slopes, per_unit in self._laws:
            values = Features([law], series.names)(series.values)[0]
            departures = np.nan_to_num(values - series.per_row(series.medians(values)))
            moved = sum(d * offset for d, offset in zip(self.directions, offsets, strict=False))
            offsets.append((departures - np.sum(moved * slopes, axis=0)) * per_unit)
        return offsets

    @cached_property
    def displacements(self) -> Floats | int:
        """Of the rows from the laws' level sets."""
        return sum(d * offset for d, offset in zip(self.directions, self.offsets, strict=True))

    def across(self, slopes: Floats) -> Floats:
        """The part of a gradient that is new."""
        for direction in self.directions:
            slopes = slopes - direction * np.sum(direction * slopes, axis=0)
        return slopes

    def explained(self, slopes: Floats) -> Floats:
        """The part of g's departures that comes from those of the known laws."""
        return np.sum(self.displacements * slopes, axis=0)

    def independence(self, slopes: Floats) -> float:
        """The share of a squared gradient that is new."""
        return float(np.nansum(self.across(slopes) ** 2) / (np.nansum(slopes**2) or 1))
