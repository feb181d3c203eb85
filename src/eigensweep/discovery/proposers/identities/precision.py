"""The precision that values were recorded with, and how far rounding can move a term."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, variables_of

DOUBLE, SINGLE = 1e-14, 2.4e-7
"""The relative error that a few operations leave."""
PROBED_VALUES = 300
SETTINGS = 10
"""A column that repeats so few round values, as doses do, was set to them and not rounded."""

Shifts = list[tuple[list[int], Floats]]


@dataclass(frozen=True)
class Precision:
    """A column keeps so many decimals, or so many significant digits, whichever is coarser."""

    step: float
    digits: int
    relative: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        probe = np.unique(values[:: max(values.size // 20_000, 1)])
        probe = probe[np.isfinite(probe) & (probe != 0)]
        probe = probe[:: max(probe.size // PROBED_VALUES, 1)]
        if not probe.size:
            return cls(0.0, 17, DOUBLE)
        with np.errstate(over="ignore"):
            singles = probe.astype(np.float32)
        printed = singles.astype(str).astype(float)
        is_single = bool((singles == probe).all() or (printed == probe).all())
        probe = printed if is_single else probe
        mantissas = probe / _decade(probe) * 10.0 ** np.arange(15)[:, None]
        is_whole = np.abs(mantissas - mantissas.round()) <= 1e-15 * np.abs(mantissas)
        digits = np.where(is_whole.any(axis=0), is_whole.argmax(axis=0) + 1, 17)
        if probe.size <= min(SETTINGS, values.size / 2) and digits.max() <= 2:
            return cls(DOUBLE * np.abs(probe).max(), 17, DOUBLE)
        # A few values may have more, as interpolated ones do, or many may have been cut short.
        most = int(np.quantile(digits, 0.98, method="higher"))
        is_common = np.bincount(digits, minlength=18) > digits.size / 30
        most = max((d for d in range(6, most - 3) if is_common[d]), default=most)
        steps = (_decade(probe) * 10.0 ** (1 - digits))[digits <= most]
        step = float(np.quantile(steps, 0.02, method="lower"))
        return cls(step, most, SINGLE if is_single else DOUBLE)

    def rounding(self, values: Floats) -> Floats:
        """The most that each value can be off."""
        step = np.maximum(self.step, _decade(values) * 10.0 ** (1 - self.digits))
        return step / 2 + self.relative * np.abs(values)


def _decade(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return 10.0 ** np.floor(np.log10(np.abs(values)))


def terms_as_recorded(
    terms: Sequence[Formula], series: Series, precision: dict[str, Precision]
) -> tuple[Floats, Floats]:
    """The terms' values (term, row), and how far the rounding of their variables can move each."""
    features = Features(terms, series.names)
    exact, moved = features(series.values), features(series.values + _errors(series, precision))
    return exact, np.nan_to_num(np.abs(moved - exact) + DOUBLE * np.abs(exact))


def shifts_of(terms: Sequence[Formula], series: Series, precision: dict[str, Precision]) -> Shifts:
    """For each variable, the terms that hold it, and how its rounding alone moves them."""
    shifts, errors = [], _errors(series, precision)
    for at, name in enumerate(series.names):
        holders = [place for place, term in enumerate(terms) if name in variables_of([term])]
        features, moved = Features([terms[h] for h in holders], series.names), series.values.copy()
        moved[at] += errors[at]
        shifts.append((holders, np.nan_to_num(features(moved) - features(series.values))))
    return shifts


def _errors(series: Series, precision: dict[str, Precision]) -> Floats:
    """Away from zero, so that all factors of a product grow."""
    pairs = zip(series.names, series.values, strict=True)
    return np.array([np.copysign(precision[name].rounding(x), x) for name, x in pairs])
