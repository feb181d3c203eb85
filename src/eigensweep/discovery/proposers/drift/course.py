"""How a drifting quantity moves: a decay, a steady trend, a cycle, or a wander."""

import numpy as np
import scipy  # it loads `optimize` on first use, which most runs never make

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient
from eigensweep.discovery.relation import Drift

ENOUGH = 0.8
"""A curve describes the drift if it explains this share of what g's past does."""
STRAIGHT = 0.1
"""An exponential of fewer e-folds than this cannot be told from a line."""
NEAR_REST = 0.3


def describe(g: Formula, series: Series, values: Floats, lag: int, explained: float) -> Drift:
    """The simplest course that accounts for what g's past predicts `lag` rows ahead."""
    horizon = float(np.median(series.differences(series.time, 1, lag))) or 1.0
    time = series.time - series.per_row(series.time[series.starts])
    centred = series.centred(values)
    allowed = (1 - ENOUGH * explained) * np.mean(centred**2)

    rate, rest, misfit = _exponential(series, time, values)
    if misfit < allowed:
        still = _stationary_value(g, series)
        loss = np.abs(series.trend(values)).mean()
        pinned = _exponential(series, time, values, still)
        is_near = abs(still - rest) < NEAR_REST * abs(values.mean() - still)
        if is_near or pinned[2] < misfit + (0.1 * loss) ** 2:
            rate, rest, _ = pinned
        elif abs(rate) * time.max() < STRAIGHT:
            return _trend(series, values, horizon, explained)
        return Drift("decay" if rate > 0 else "growth", horizon, explained, abs(rate), rest)
    period, misfit = _cycle(series, time, centred, horizon)
    if misfit < allowed and period < time.max():
        return Drift("cycle", horizon, explained, period=period)
    if np.mean((centred - series.trend(values)) ** 2) < allowed:
        return _trend(series, values, horizon, explained)
    # Noise adds the same to the change over any lag, so it cancels here.
    first, second, third = (np.var(series.differences(values, 1, k * lag)) for k in (1, 2, 3))
    kept = np.clip((third - second) / (second - first or 1), 0.01, 1)
    return Drift("wander", horizon, explained, float(abs(np.log(kept)) / horizon))


def _trend(series: Series, values: Floats, horizon: float, explained: float) -> Drift:
    time = series.centred(series.time)
    return Drift("trend", horizon, explained, float(time @ values / (time @ time or 1)))


def _exponential(
    series: Series, time: Floats, values: Floats, rest: float | None = None
) -> tuple[float, float, float]:
    """Rate, rest and mean squared misfit of rest + A exp(−rate t), with an A per trajectory."""
    span = time.max() or 1.0

    def fit(folds: float) -> tuple[float, float]:
        curve = np.exp(-folds * time / span)
        both = np.array([values, np.ones_like(values)])
        left, offset = both - curve * series.per_row(
            series.means(both * curve) / series.means(curve**2)
        )
        level = left @ offset / (offset @ offset or 1) if rest is None else rest
        return float(level), float(np.mean((left - level * offset) ** 2))

    sizes = np.geomspace(1e-3, 100, 26)
    grid = np.concatenate([-sizes[::-1], sizes])
    best = int(np.argmin([fit(folds)[1] for folds in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, grid.size - 1)]
    folds = scipy.optimize.minimize_scalar(
        lambda f: fit(f)[1], bounds=bounds, options={"xatol": 1e-7}
    ).x
    return float(folds / span), *fit(folds)


def _stationary_value(g: Formula, series: Series) -> float:
    """g where it is flattest, near the middle of the data. A damped system comes to rest there.

    A short record hardly tells where an exponential ends, and the rate depends on that.
    """
    names, spread = series.names, series.spread
    point = np.median(series.values, axis=1, keepdims=True)
    around = 0.1 * np.diag(spread)
    for _ in range(6):
        probes = point + np.hstack([0 * point, around, -around])
        slopes = np.nan_to_num(gradient(g, names, probes, spread))
        above, below = np.split(slopes[:, 1:], 2, axis=1)
        step = np.linalg.lstsq((above - below) / 0.2, slopes[:, :1], rcond=1e-3)[0]
        point = point - step.clip(-1, 1) * spread[:, None]
    is_flat = np.linalg.norm(slopes[:, 0]) < 0.1 * np.linalg.norm(above - below)
    value = float(Features([g], names)(point)[0, 0])
    return value if is_flat and abs(value) > 1e-12 * np.linalg.norm(above - below) else 0.0


def _cycle(series: Series, time: Floats, centred: Floats, horizon: float) -> tuple[float, float]:
    """Period and mean squared misfit of a sine wave with its own phase on each trajectory."""
    padded = 8 * int(series.lengths.max())
    parts = np.split(centred, series.starts[1:])
    power = np.sum([np.abs(np.fft.rfft(part, padded)) ** 2 for part in parts], axis=0)
    step = np.mean(series.differences(series.time, 1)) or horizon
    peak = 1 + int(power[1:].argmax())

    def misfit(cycles: float) -> float:
        wave = np.exp(2j * np.pi * cycles * time / (padded * step))
        fitted = 2 * (series.per_row(series.means(centred * wave)) * wave.conj()).real
        return float(np.mean((centred - fitted) ** 2))

    best = scipy.optimize.minimize_scalar(misfit, bounds=(peak - 0.9, peak + 0.9))
    return float(padded * step / best.x), float(best.fun)
