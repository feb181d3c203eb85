"""A sum of terms with its simplest coefficients, and the rows that keep to one level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product, repeat
from typing import Self

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.outliers import BREAKS_AT, BULK, Mask
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula, combine, variables_of
from eigensweep.discovery.proposers.identities.precision import (
    DOUBLE,
    Precision,
    Shifts,
    shifts_of,
    terms_as_recorded,
)
from eigensweep.discovery.proposers.identities.regression import closest_fit

MAJORITY = 0.6
"""The share of the distinct rows that an identity holds on, at least."""
SMALL = 12
"""The largest whole coefficient that is no fitted number."""


@dataclass(frozen=True, eq=False)
class Identity:
    """Σ coefficient × term, on the rows of a `series` that hold it, with one level throughout."""

    terms: tuple[Formula, ...]
    coefficients: Floats
    series: Series
    features: Floats
    """The terms' values: (term, row)."""
    shifts: Shifts

    @classmethod
    def fitted(
        cls,
        terms: Sequence[Formula],
        start: Floats,
        series: Series,
        precision: dict[str, Precision],
    ) -> Self | None:
        """With the shortest coefficients that hold on as many rows as the best ones."""
        series = series.complete(variables_of(terms))
        features, rounding = terms_as_recorded(terms, series, precision)
        defined = ~np.isnan(features.sum(axis=0))
        if defined.sum() < len(terms) + 2:
            return None
        features, rounding = features[:, defined], rounding[:, defined]
        theta = closest_fit(features, rounding, start / start[0])[0]
        if not (theta.all() and np.isfinite(theta).all()):
            return None
        series = series.take(defined)
        best = cls(tuple(terms), theta, series, features, shifts_of(terms, series, precision))
        if best.broken.mean() > 1 - MAJORITY:
            return None
        rows = len(series)
        # Plain whole numbers need only hold. Others, such as 22/7, must fit as well as θ does.
        as_well = best.misfit * (1 + 4 / rows) + 1e-3 / rows
        limits = chain(
            ((n, best.most_misfit if _are_plain(n) else as_well) for n in _whole_numbers(theta)),
            zip(_decimals(theta), repeat(as_well)),
        )
        for numbers, limit in limits:
            short = replace(best, coefficients=numbers)
            if short.beyond(1).sum() <= best.beyond(1).sum() + rows / 500 and short.misfit <= limit:
                return short
        return best

    @property
    def most_misfit(self) -> float:
        return 1.3 + 4 / len(self.series) ** 0.5

    @property
    def formula(self) -> Formula:
        return combine(self.coefficients, self.terms)

    @property
    def is_fitted(self) -> bool:
        """Whether the coefficients are estimates, and not plain or exact numbers."""
        return bool(self.fitted_numbers and self.exact.mean() < MAJORITY)

    @cached_property
    def values(self) -> Floats:
        return self.coefficients @ self.features

    @cached_property
    def moves(self) -> Floats:
        """The most that the rounding of each variable moves the sum: (variable, row)."""
        return np.abs([self.coefficients[held] @ shift for held, shift in self.shifts])

    @cached_property
    def variables_matter(self) -> bool:
        """Whether each moves the sum on most rows, as y or z does not in (x − y)(x − z)."""
        moves = self.moves > 1e-9 * self.moves.max(axis=1, keepdims=True)
        return bool((moves | (self.series.values == 0)).mean(axis=1).min() >= MAJORITY)

    @cached_property
    def deviation(self) -> Floats:
        """The standard deviation that rounding gives the sum."""
        return np.sqrt(np.sum(self.moves**2, axis=0) / 3) + self._arithmetic

    @cached_property
    def tolerance(self) -> Floats:
        """The most that rounding explains, with slack for the errors of the fit."""
        most = np.minimum(self.moves.sum(axis=0) + self._arithmetic, BREAKS_AT * self.deviation)
        return most * (1 + 2 / np.sqrt(most.size))

    @cached_property
    def misfit(self) -> float:
        """The mean square of the rows that hold, in units of what rounding gives."""
        misses = ((self.values - self.level) / self.deviation)[~self.beyond(1)]
        return float(np.mean(misses**2)) if misses.size else np.inf

    @cached_property
    def _arithmetic(self) -> Floats:
        return DOUBLE * (np.abs(self.coefficients) @ np.abs(self.features)) + 1e-150

    @cached_property
    def level(self) -> float:
        """The shortest number that the rows allow."""
        median = float(np.median(self.values))
        near = np.abs(self.values - median) <= 2 * self.tolerance
        if self._equal(median).mean() >= MAJORITY or not near.any():
            centre, error = median, np.median(self._arithmetic) / 20
        else:
            weights = self.tolerance[near] ** -2.0
            centre, error = np.average(self.values[near], weights=weights), weights.sum() ** -0.5
        shortest = (float(f"{centre:.{digits}g}") for digits in range(1, 18))
        held = np.abs(self.values - centre) <= self.tolerance
        slack = (self.tolerance - np.abs(self.values - centre))[held].min(initial=2 * error)
        return next(each for each in chain([0.0], shortest) if abs(each - centre) <= slack)

    @cached_property
    def exact(self) -> Mask:
        """The rows that hold without any rounding."""
        return self._equal(self.level)

    @cached_property
    def broken(self) -> Mask:
        """Where nearly all rows hold to the last digit, as counts do, rounding excuses none."""
        full = self.features.all(axis=0)  # adding 0 needs no rounding
        share = self.exact[full if full.sum() >= 10 else slice(None)].mean()
        return ~self.exact if share >= BULK else self.beyond(1)

    @cached_property
    def distinct(self) -> Integers:
        """One row for each point, however often it repeats."""
        mixture = np.sqrt(2 + np.arange(len(self.terms))) @ self.features
        return np.unique(mixture, return_index=True)[1]

    def beyond(self, tolerances: float) -> Mask:
        return np.abs(self.values - self.level) > tolerances * self.tolerance

    def _equal(self, level: float) -> Mask:
        return np.abs(self.values - level) <= self._arithmetic

    @property
    def fitted_numbers(self) -> int:
        """How many coefficients are neither small whole numbers nor powers of ten."""
        sizes = np.abs(self.coefficients)
        plain = (sizes % 1 == 0) & (sizes <= SMALL) | (np.log10(sizes) % 1 == 0)
        return min(int(np.sum(~plain)), len(self.terms) - 1)


def _are_plain(whole: Floats) -> bool:
    return bool(np.abs(whole).min() == 1 or np.abs(whole).max() <= SMALL)


def _whole_numbers(theta: Floats) -> Iterator[Floats]:
    """Those near θ up to a factor. Rounding shrinks that of a term which hardly varies."""
    for factor, unit in product(range(1, SMALL + 1), (1.0, np.abs(theta).min())):
        whole = (factor * theta / unit).round()
        if np.abs(whole).max() <= 100 and np.allclose(
            factor * theta / unit, whole, 0.45 / factor**2, 0
        ):
            yield whole / np.gcd.reduce(whole.astype(int))


def _decimals(theta: Floats) -> Iterator[Floats]:
    for digits in range(1, 13):
        yield np.array([float(f"{ratio:.{digits}g}") for ratio in theta])
