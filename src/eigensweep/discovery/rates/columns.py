"""The rate of a column x as the further variable dx_dt."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import rate_name, rates_among
from eigensweep.discovery.rates.splines import Differentiator

GAP = 5
"""A step in time this many times the upper quartile of the steps ends a stretch."""
SHORTEST = 10
FEW_RUNS = 4
ROUGH = 0.3
"""The share of noise in a rate beyond which its column is not smooth."""
SPIKE = 8
"""By so many times the usual, a faulty reading departs from the median of its neighbours."""


def with_rates(series: Series, required: Collection[str] = (), *, smooth: bool = True) -> Series:
    """With the `required` rates, and those of all `smooth` columns. They are NaN next to a gap."""
    names, values, errors = list(series.names), list(series.values), dict(series.errors)
    for name, column in zip(series.names, series.values, strict=True):
        rate = rate_name(name)
        if rate in names or not (smooth or rate in required):
            continue
        rows, sound, differentiate = _differentiator(series, column)
        rates = np.full(len(series), np.nan)
        if differentiate:
            rates[rows] = np.where(differentiate.inside, differentiate(sound), np.nan)
        is_smooth = (
            differentiate is not None
            and np.isfinite(rates).sum() > 0.5 * np.isfinite(column).sum()
            and differentiate.error < ROUGH * np.nanstd(rates)
        )
        if is_smooth or rate in required:
            names.append(rate)
            values.append(rates)
        if is_smooth and differentiate:
            errors[rate] = np.full(len(series), differentiate.error)
            errors.setdefault(name, np.full(len(series), differentiate.noise))
    return replace(series, names=tuple(names), values=np.array(values), errors=errors)


def differentiable(series: Series, most: int) -> Series:
    """About `most` rows that still resolve the rates: every so many, from the first on each run."""
    rates = series.values[[series.names.index(name) for name in rates_among(series.names)]]
    memory = np.min(rates.std(axis=1) / (series.differences(rates, 1).std(axis=1) + 1e-300))
    stride = int(np.clip(memory / 3, 1, len(series) / most + 1))
    runs = min(series.starts.size, max(most * stride // int(series.lengths.mean()), FEW_RUNS))
    place = np.arange(len(series)) - series.per_row(series.starts)
    is_chosen = series.per_row(np.arange(series.starts.size) < runs)
    return series.take(is_chosen & (place % stride == 0) & (place < stride * most // runs))


def differentiated(series: Series, name: str, draws: Floats) -> Floats:
    """The rates (draw, row) of draws of a column, by the filter that suits the column itself."""
    rows, _, differentiate = _differentiator(series, series.values[series.names.index(name)])
    rates = np.full(draws.shape, np.nan)
    if differentiate:
        rates[:, rows] = [differentiate(_unwrapped(draw[rows])) for draw in draws]
    return rates


def _differentiator(
    series: Series, values: Floats
) -> tuple[Integers, Floats, Differentiator | None]:
    """The rows in long stretches without gaps or faulty readings, their values, and the filter."""
    rows = np.flatnonzero(~np.isnan(values))
    values = _unwrapped(values[rows])
    sound = ~_spikes(values)
    rows, values = rows[sound], values[sound]
    steps, is_same_run = np.diff(series.time[rows]), np.diff(series.trajectory[rows]) == 0
    if not (is_step := is_same_run & (steps > 0)).any():
        return rows, values, None
    usual = float(np.quantile(steps[is_step], 0.75))
    goes_on = is_same_run & (steps <= GAP * usual)
    stretch = np.append(0, np.cumsum(~goes_on))
    is_long = np.bincount(stretch[1:], is_step & goes_on)[stretch] >= SHORTEST
    if not is_long.any():
        return rows, values, None
    rows, values = rows[is_long], values[is_long]
    starts = np.flatnonzero(np.diff(stretch[is_long], prepend=-1))
    spacing = float(steps[is_step & goes_on].mean())
    return rows, values, Differentiator(series.time[rows], values, starts, spacing)


def _unwrapped(values: Floats) -> Floats:
    """An angle that was recorded within one turn, in radians or degrees, without its jumps."""
    for turn in (2 * np.pi, 360):
        if values.size and 0.8 * turn < np.ptp(values) < 1.1 * turn:
            unwrapped = np.unwrap(values, period=turn)
            if np.sum(np.diff(unwrapped) ** 2) < 0.9 * np.sum(np.diff(values) ** 2):
                return unwrapped
    return values


def _spikes(values: Floats) -> NDArray[np.bool_]:
    """Lone readings that jump away from both neighbours, far further than the column ever steps."""
    steps = np.diff(values, prepend=values[:1], append=values[-1:])
    jump = np.minimum(np.abs(steps[:-1]), np.abs(steps[1:])) * (steps[:-1] * steps[1:] < 0)
    return jump > SPIKE * np.quantile(np.abs(steps), 0.75) if values.size else jump > 0
