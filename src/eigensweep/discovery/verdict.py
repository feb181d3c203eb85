"""What a significant relation is: an identity, a law, or only an approximation."""

from collections.abc import Sequence

import numpy as np

from eigensweep.discovery.formulas import Formula, variables_of
from eigensweep.discovery.law import Kind
from eigensweep.discovery.residuals import Residuals

LOOSEST = 0.9
"""The tightness beyond which a relation is not worth reporting, however many rows confirm it."""
WHITE = 1.2
"""Noise that grows less than this from one row's distance to two is the measurement's."""


def kind_of(terms: Sequence[Formula], residuals: Residuals) -> Kind:
    """A law's scatter is noise, or else tiny. Smooth curves come near to many a formula."""
    if residuals.is_exact and _defines_a_column(terms):
        return Kind.IDENTITY
    distance, noise = residuals.distance, residuals.noise()
    spare = max(len(terms) - 2, 0)
    if residuals.is_exact or distance < max(0.02 / 3**spare, 1e-7):
        return Kind.APPROXIMATE if residuals.starts_broken else Kind.CONSERVED
    if np.isnan(noise):
        return Kind.CONSERVED
    if residuals.noise(lag=2) > WHITE * noise + _leeway(residuals) * noise:
        return Kind.REGULATED if noise > 0.1 * distance else Kind.APPROXIMATE
    excess = 1.1 + 0.5 / 2**spare + _leeway(residuals)
    if distance > excess * noise or residuals.starts_broken:
        return Kind.APPROXIMATE
    return Kind.CONSERVED if distance < 0.3 else Kind.REGULATED


def holds_to_noise(residuals: Residuals, terms: int) -> bool:
    """Whether a short formula leaves nothing but rounding, or slight white noise."""
    if residuals.is_exact:
        return True
    return (
        residuals.distance < 0.1
        and residuals.distance < (1.1 + _leeway(residuals)) * residuals.noise()
    )


def follows_time(residuals: Residuals) -> bool:
    """Whether straight trends in time make up most of what g's variables do."""
    series = residuals.series
    about_trend = series.centred(series.values) - series.trend(series.values)
    share = np.mean(about_trend**2, axis=1) / residuals.spread**2
    return bool(np.average(share, weights=np.mean(residuals.slopes**2, axis=1) + 1e-300) < 0.1)


def _leeway(residuals: Residuals) -> float:
    """The relative error of a noise level that is estimated from these rows."""
    return 2.5 / np.sqrt(len(residuals.series))


def _defines_a_column(terms: Sequence[Formula]) -> bool:
    return any(
        term.is_Symbol and term.name not in variables_of(set(terms) - {term}) for term in terms
    )
