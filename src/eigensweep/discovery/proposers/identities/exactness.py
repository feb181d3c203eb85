"""Whether a sum of terms is an identity, or only looks like one at this precision."""

from math import lgamma

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.proposers.identities.identity import MAJORITY, Identity

NEAR_MISSES = 0.02
"""More rows than this share just beyond the rounding are the tail of a noise."""
ROWS_PER_TERM = 4
FEW_POINTS = 100
MARGIN = 20
"""How far above the rounding a term must vary to bear a fitted coefficient."""


def is_exact(identity: Identity) -> bool:
    return (
        len(identity.series.names) > 1
        and identity.misfit <= identity.most_misfit
        and _has_only_clear_exceptions(identity)
        and not _has_other_levels(identity)
        and identity.variables_matter
        and _is_resolved(identity)
    )


def chance(identity: Identity, offered: int) -> float:
    """About the chance that unrelated columns hold any such identity among `offered` terms.

    From one row to the next, the others must match the step of the leading term to within the
    rounding. The Bonferroni correction is for all subsets, whole numbers and sets of broken rows.
    """
    size, sound, fitted = len(identity.terms), ~identity.broken, identity.fitted_numbers
    parts = identity.coefficients[:, None] * identity.features[:, sound]
    if size == 1:  # a product does not move, but its factors do
        parts = identity.level * np.log(np.abs(identity.series.values[:, sound]) + 1e-300)
    steps = np.abs(np.diff(parts[parts.std(axis=1).argmax()]))
    widths = identity.tolerance[sound][1:] / (size if identity.exact[sound].all() else 1)
    matches = np.sort(np.log(widths / np.maximum(steps, widths)))[fitted:]
    numbers = 0 if fitted else np.log(2 * np.abs(identity.coefficients)).sum()
    choices = _log_choices(offered, size) + _log_choices(sound.size, int(sound.sum()))
    return float(np.exp(min(matches.sum() + choices + numbers, 0)))


def _log_choices(count: int, chosen: int) -> float:
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(max(count - chosen, 0) + 1)


def _has_only_clear_exceptions(identity: Identity) -> bool:
    """Flags, which repeat a few points, may have none, as they agree on most rows anyway."""
    distinct = identity.distinct
    if identity.broken.any() and distinct.size < min(len(identity.series) / 4, FEW_POINTS):
        return False
    beyond = identity.beyond(1)[distinct]
    is_sharp = np.mean(beyond & ~identity.beyond(3)[distinct]) <= NEAR_MISSES
    is_literal = identity.exact[distinct].mean() >= MAJORITY
    return bool(beyond.mean() <= 1 - MAJORITY and (is_sharp or is_literal))


def _has_other_levels(identity: Identity) -> bool:
    """Whether the broken rows are runs that conserve the sum at levels of their own."""
    series, far = identity.series, identity.beyond(3)
    if series.starts.size == 1 or not far.any():
        return False
    own = identity.values - series.per_row(series.medians(identity.values))
    holds = (np.abs(own) <= 2 * identity.tolerance) & (series.per_row(series.lengths) > 2)
    return bool(holds[far].mean() > 0.5)


def _is_resolved(identity: Identity) -> bool:
    """Whether the terms vary by so many last digits that holding to those says something."""
    if not identity.fitted_numbers and identity.exact.all():
        return True
    margins = _margins(identity)
    if not identity.fitted_numbers:
        return bool(margins.max() > MARGIN / 4)
    if identity.distinct.size < ROWS_PER_TERM * len(identity.terms):
        return False
    jitter = identity.series.noise(identity.coefficients[:, None] * identity.features).max()
    is_smooth = jitter < MARGIN / 4 * np.median(identity.tolerance)
    if len(identity.terms) == len(identity.series.names) and not is_smooth:
        return bool(margins.max() > MARGIN and margins.min() > 2)
    # Smooth curves obey many formulas to a few digits, and each further term buys some more.
    return bool(margins.min() > float(MARGIN) ** identity.fitted_numbers)


def _margins(identity: Identity) -> Floats:
    """In tolerances, the spread of the leading term, and that which each other alone supplies."""
    sound = ~identity.broken
    parts, tolerance = identity.coefficients[:, None] * identity.features, identity.tolerance[sound]
    means = np.average(parts[:, sound], axis=1, weights=tolerance**-2.0)
    parts = (parts[:, sound] - means[:, None]) / tolerance
    lead = int(parts.std(axis=1).argmax())
    others = np.linalg.qr(np.delete(parts, lead, axis=0).T, mode="r")
    alone = 1 / np.maximum(np.linalg.norm(np.linalg.pinv(others, 0), axis=1), 1e-150)
    return np.append(alone / np.sqrt(tolerance.size), parts[lead].std())
