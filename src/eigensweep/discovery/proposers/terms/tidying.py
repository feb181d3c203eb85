"""From fitted terms to a formula that people would write."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula, combine
from eigensweep.discovery.forms.constants import COINCIDENCE
from eigensweep.discovery.proposers.terms.fitting import FITTED_ROWS
from eigensweep.discovery.proposers.terms.library import multiplied_out
from eigensweep.discovery.relation import Estimate
from eigensweep.discovery.residuals import residuals_of

MAX_DENOMINATOR = 12
MAX_WHOLE = 100


def expanded(
    terms: Sequence[Formula], coefficients: Floats, own: Collection[Formula]
) -> tuple[list[Formula], Floats, set[Formula]]:
    """Powers about an origin, multiplied out: the terms, θ, and the terms that this added."""
    total: dict[Formula, float] = {}
    chosen = set()
    for term, coefficient in zip(terms, coefficients, strict=True):
        parts = {term: 1} if term in own else multiplied_out(term)
        chosen.add(next(iter(parts)))
        for part, factor in parts.items():
            total[part] = total.get(part, 0.0) + coefficient * float(factor)
    return list(total), np.array(list(total.values())), total.keys() - chosen


def tidied(
    fit: Estimate,
    optional: Collection[Formula],
    refit: Callable[[Sequence[Formula], Floats], Estimate],
    series: Series,
) -> Estimate:
    """Without the `optional` terms that make no difference, and in whole numbers if exact."""
    for term in [term for term in fit.terms if term in optional]:
        at = fit.terms.index(term)
        if len(fit.terms) > 1:
            shorter = refit(fit.terms[:at] + fit.terms[at + 1 :], np.delete(fit.coefficients, at))
            if shorter.tightness <= 1.02 * fit.tightness + 1e-9:
                fit = shorter
    return _in_whole_numbers(fit, series.take(slice(None, None, len(series) // FITTED_ROWS + 1)))


def _in_whole_numbers(fit: Estimate, series: Series) -> Estimate:
    """Only where the law then holds to the last recorded digit."""
    factor = 1 / np.abs(fit.coefficients).min() if fit.coefficients.all() else 1
    fractions = [Fraction(c).limit_denominator(MAX_DENOMINATOR) for c in factor * fit.coefficients]
    common = np.lcm.reduce([fraction.denominator for fraction in fractions])
    whole, factor = np.array([float(f) for f in fractions]) * common, factor * common
    if np.abs(whole).max() > MAX_WHOLE or not np.allclose(whole, factor * fit.coefficients, 1e-3):
        return fit
    # Some fraction lies within wide errors, and whole doses pass for coarsely rounded ones.
    if common * factor * fit.errors.max() > COINCIDENCE:
        return fit
    old, new = (residuals_of(combine(c, fit.terms), series) for c in (fit.coefficients, whole))
    if not (new.is_exact or new.distance < 1e-12) or new.distance > 1.05 * old.distance + 1e-12:
        return fit
    plain = factor * fit.plain_coefficients
    return replace(fit, coefficients=whole, errors=factor * fit.errors, plain_coefficients=plain)
