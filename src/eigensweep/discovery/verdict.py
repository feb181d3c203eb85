"""What a significant relation is: an identity, a law, or only an approximation.

Smooth curves come near to many a formula, and each further term brings them nearer. So the
longer a formula, the more plainly its scatter must be noise.
"""

from collections.abc import Sequence

import numpy as np
import scipy
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula, variables_of
from eigensweep.discovery.relation import Kind
from eigensweep.discovery.residuals import Residuals

LOOSEST = 0.9
"""The tightness beyond which a relation is not worth reporting, however many rows confirm it."""
SLIGHT = 0.1
"""The distance up to which scatter may pass for an error of measurement."""
NEIGHBOURS = 2000
WHITE, DIFFUSIVE = 1.2, 1.7
"""Bounds on how the steps of the scatter grow when the time doubles. White noise has 1, a
random walk √2, and smooth motion up to 16."""


def kind_of(terms: Sequence[Formula], whole: Residuals, new: Residuals) -> Kind:
    """From the residuals of the whole g, and of the part that earlier laws do not explain."""
    if whole.is_exact:
        return Kind.IDENTITY if _defines_a_column(terms) else Kind.CONSERVED
    held = Kind.CONSERVED if new.distance < 0.3 else Kind.REGULATED
    if np.isnan(new.noise(lag=2)):
        return held
    is_white = np.mean(new.sound.differences(new.distances, 1) ** 2) / 2 > 0.95 * new.distance**2
    is_plain = is_white or _is_tiny(terms, new)
    if is_plain or new.noise(lag=2) < (WHITE + _leeway(new)) * new.noise():
        holds = is_plain or _is_noise(terms, new)
        holds = holds and not _misses_the_shape(terms, new)
        return held if holds and not new.starts_broken else Kind.APPROXIMATE
    return Kind.REGULATED if _is_fluctuation(terms, new) else Kind.APPROXIMATE


def is_incidental(
    terms: Sequence[Formula], whole: Residuals, new: Residuals, earlier: Sequence[Residuals]
) -> bool:
    """Whether a relation only describes where these trajectories happen to lie."""
    sweeps = whole.series.sweeps
    # Along a passage without return, any variable is a function of any other.
    if not _is_short(terms) and sweeps.min() <= 1 and sweeps.max() <= 2:
        return True
    if not _is_short(terms) and len(terms) > 4 and moves_one_way(whole):
        return True
    # The starts differ, yet all trajectories share this level: they settle onto a surface.
    if _is_intricate(terms) and not whole.levels_differ and any(e.levels_differ for e in earlier):
        return True
    if _is_intricate(terms) and whole.coarse.all():
        return True
    if _is_tiny(terms, new):
        return False
    # A long formula can imitate a function of the earlier laws closely enough to seem new.
    if earlier and not is_concise(terms) and not _is_quadric(terms):
        return True
    return _is_outdone(terms, whole, new, earlier) or _traces_a_shape(terms, whole, new)


def _is_outdone(
    terms: Sequence[Formula], whole: Residuals, new: Residuals, earlier: Sequence[Residuals]
) -> bool:
    """Where the same variables obey far tighter laws, the scatter is neither noise nor chance."""
    limit = new.distance / 2.5 if _is_intricate(terms) and len(terms) > 3 else whole.distance / 10
    tighter = [law.series.names for law in earlier if law.distance < limit and not law.is_exact]
    return set(whole.series.names) <= set().union(*tighter)


def _traces_a_shape(terms: Sequence[Formula], whole: Residuals, new: Residuals) -> bool:
    """Enough terms follow a few turns of any curve, or any thin attractor."""
    if _is_short(terms):
        return False
    has_products = any(len(term.free_symbols) > 1 and term.is_polynomial() for term in terms)
    is_medley = len(terms) > 5 and has_products and any(term.is_Function for term in terms)
    is_shell = len(terms) > (3 if _degree(terms) > 2 else 5) and not whole.levels_differ
    has_few_turns = len(terms) > 2 * whole.series.sweeps.mean() + 1
    is_curve_fit = not (is_concise(terms) or _is_quadric(terms) or whole.levels_differ)
    # Waves whose periods are nearly in ratio trace such a figure.
    is_figure = all(term.is_polynomial() for term in terms) and not whole.levels_differ
    is_loose = (is_shell and new.distance > 0.03) or (is_figure and new.distance > SLIGHT)
    return bool(is_medley or has_few_turns or is_curve_fit or is_loose)


def holds_to_noise(terms: Sequence[Formula], new: Residuals) -> bool:
    """Whether a formula leaves only slight white noise, and is too short to trace any curve."""
    is_short = _is_short(terms) or new.series.sweeps.min() >= 2 * len(terms)
    # With too few rows to tell noise from motion, the scatter must be slighter still.
    noise = np.nan_to_num((1.1 + _leeway(new)) * new.noise(), nan=SLIGHT / 10)
    return bool(is_short and new.distance < min(noise, SLIGHT))


def _is_tiny(terms: Sequence[Formula], new: Residuals) -> bool:
    return new.distance < max(0.02 / 3 ** _spare(terms), 1e-7)


def _is_noise(terms: Sequence[Formula], new: Residuals) -> bool:
    """A short and tight law may drift a little besides, as those of real systems do."""
    drift = 0.55 / 2 ** _spare(terms) if new.distance < SLIGHT else 0
    return new.distance < (1.05 + drift + _leeway(new)) * new.noise(lag=2)


def _misses_the_shape(terms: Sequence[Formula], new: Residuals) -> bool:
    """Whether rows that are neighbours along a level set lie on the same side of it.

    Where samples are far apart in time, such a misfit looks like white noise.
    """
    if _is_short(terms) or new.distance < SLIGHT / 2:
        return False
    rows = np.flatnonzero(~new.broken)[:NEIGHBOURS]
    slopes, sides = new.slopes[:, rows], new.departures[rows]
    normal = slopes / (np.sum(slopes**2, axis=0) + 1e-300)
    feet = new.series.values[:, rows] / new.spread[:, None] - sides * normal
    apart = 1e3 * new.series.trajectory[rows] * new.levels_differ
    places = np.vstack([feet, apart]).T
    nearest = scipy.spatial.KDTree(places).query(places, k=2)[1][:, 1]
    return bool(np.mean(sides * sides[nearest]) > 0.5 * np.mean(sides**2))


def _is_fluctuation(terms: Sequence[Formula], new: Residuals) -> bool:
    """Whether chance drives a scatter that has a memory, and renews it many times over."""
    first, second, fourth = (new.noise(lag) for lag in (1, 2, 4))
    growth = second / first if first else np.inf
    is_diffusive = growth < DIFFUSIVE and fourth < max(1.2 * growth, 1.5) * second
    renewed = (first / new.distance) ** 2
    needed = 15 * (_spare(terms) + (new.distance > SLIGHT))
    is_frequent = renewed > 0.01 and renewed * len(new.series) > needed
    return is_frequent and (is_diffusive or (_is_short(terms) and _degree(terms) <= 2))


def is_concise(terms: Sequence[Formula]) -> bool:
    """With more than two terms for each variable, a formula is a curve fit."""
    return len(terms) <= 2 * len(variables_of(terms))


def _is_short(terms: Sequence[Formula]) -> bool:
    return len(terms) <= 2 or all(term.is_Symbol for term in terms)


def _is_intricate(terms: Sequence[Formula]) -> bool:
    return _degree(terms) > 2 or not (_is_short(terms) or (len(terms) <= 3 and _is_quadric(terms)))


def _is_quadric(terms: Sequence[Formula]) -> bool:
    return _degree(terms) <= 2 and all(term.is_polynomial() for term in terms)


def _degree(terms: Sequence[Formula]) -> int:
    return max((sympy.total_degree(term) for term in terms if term.is_polynomial()), default=0)


def _spare(terms: Sequence[Formula]) -> int:
    return max(len(terms) - 2, 0)


def moves_one_way(residuals: Residuals) -> bool:
    """Whether each of g's variables passes through its range just once on each trajectory."""
    series = residuals.series
    return bool(series.lengths.mean() >= 5 and series.sweeps.max() <= series.starts.size)


def is_total(terms: Sequence[Formula], coefficients: Floats) -> bool:
    """Unrelated curves may be alike in shape, but hardly also add up in equal parts."""
    is_equal = np.ptp(coefficients) < 0.03 * np.abs(coefficients).max()
    return bool(is_equal and {term.func for term in terms} in ({sympy.Symbol}, {sympy.log}))


def follows_time(residuals: Residuals) -> bool:
    """Whether straight trends in time make up most of what g's variables do."""
    series = residuals.series
    if series.lengths.mean() < 5:
        return False
    about_trend = series.centred(series.values) - series.trend(series.values)
    share = np.mean(about_trend**2, axis=1) / residuals.spread**2
    return bool(np.average(share, weights=np.mean(residuals.slopes**2, axis=1) + 1e-300) < 0.1)


def _leeway(residuals: Residuals) -> float:
    """The relative error of a noise level that is estimated from these rows."""
    return 2.5 / np.sqrt(len(residuals.series))


def _defines_a_column(terms: Sequence[Formula]) -> bool:
    return any(
        (term.is_Symbol or term.func is sympy.log)
        and variables_of([term]).isdisjoint(variables_of(set(terms) - {term}))
        for term in terms
    )
