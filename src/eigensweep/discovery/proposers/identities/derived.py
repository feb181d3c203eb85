"""Which identities are independent, and which columns they make redundant."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula, gradient, symbol, variables_of
from eigensweep.discovery.proposers.identities.identity import Identity

ROWS = 25
DEPENDENT = 0.2
"""The share of a gradient that may be new in a restatement that holds to the rounding."""


class Jacobian:
    """Gradients (formula, row, variable) on a few of the fullest rows, per unit of spread."""

    def __init__(self, series: Series) -> None:
        values = series.values[:, :: max(len(series) // 2000, 1)]
        gaps = np.isnan(values).sum(axis=0)
        fullest = np.flatnonzero(gaps <= np.quantile(gaps, 0.05))
        rows = values[:, fullest[:: max(fullest.size // ROWS, 1)]]
        masked = np.ma.masked_invalid(values)
        self._rows = np.where(np.isnan(rows), np.ma.median(masked, axis=1).filled(1)[:, None], rows)
        self._names, self._spread = series.names, masked.std(axis=1).filled(0)

    def __call__(self, formulas: Sequence[Formula]) -> Floats:
        slopes = np.zeros((len(formulas), *self._rows.shape))
        for slope, g in zip(slopes, formulas, strict=True):
            own = sorted(map(self._names.index, variables_of([g])))
            names = [self._names[at] for at in own]
            slope[own] = np.nan_to_num(gradient(g, names, self._rows[own], self._spread[own]))
        return (slopes / (np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-300)).T

    def independent(self, formulas: Sequence[Formula], given: Sequence[Formula]) -> list[bool]:
        """Whether each is no function of the `given` ones and of those before it."""
        every = [*given, *formulas]
        slopes = self(every)
        is_new: list[bool] = []
        for at, g in enumerate(every):
            length = np.linalg.norm(slopes[..., at], axis=1, keepdims=True)
            brings_a_column = variables_of([g]) - variables_of(compress(every, is_new))
            is_new.append(bool(brings_a_column or np.median(length) > DEPENDENT))
            if is_new[-1]:
                unit = (slopes[..., at] / (length + 1e-300))[..., None]
                slopes -= unit * np.sum(unit * slopes, axis=1, keepdims=True)
        return is_new[len(given) :]


def derived_columns(
    identities: Sequence[Identity], series: Series, order: Sequence[str], kept: Collection[str]
) -> list[str]:
    """As many columns as follow from the others, but none of those to be `kept`.

    Those with far more gaps go first, then those that were rounded last, then those that carry the
    others' noise, then the last.
    """
    present = dict(zip(series.names, (~np.isnan(series.values)).sum(axis=1), strict=True))
    favoured, possible, solved = set(), set(), []
    for identity in identities:
        if names := [name for name in order if name not in kept and solves_for(identity, name)]:
            sparsest = min(reversed(names), key=present.__getitem__)
            is_sparse = present[sparsest] < 0.8 * max(map(present.__getitem__, names))
            favoured.add(sparsest if is_sparse else _noisiest(identity, _rounded(identity, names)))
            possible.update(names)
            solved.append(identity.formula)
    slopes = Jacobian(series)(solved)
    derived: list[str] = []
    for name in sorted(possible, key=lambda name: (name not in favoured, -order.index(name))):
        chosen = slopes[:, [series.names.index(each) for each in (*derived, name)]]
        unit = chosen / (np.linalg.norm(chosen, axis=2, keepdims=True) + 1e-300)
        if (
            len(derived) < len(solved)
            and np.median(np.linalg.svd(unit, compute_uv=False)[:, -1]) > 1e-4
        ):
            derived.append(name)
    return derived


def solves_for(identity: Identity, name: str) -> bool:
    """Whether the other columns fix this one. On a circle, x² + y² = 1, neither fixes the other."""
    x = symbol(name)
    holders = [term for term in identity.terms if term.has(x)]
    if not holders or any(term.has(sympy.sin, sympy.cos) for term in holders):
        return False
    if not any(power.base == x for term in holders for power in term.atoms(sympy.Pow)):
        return all(term.is_Symbol or term.is_Mul for term in holders) or len(holders) == 1
    values = identity.series.values[identity.series.names.index(name)]
    signs = np.sign(identity.coefficients)
    is_alone = np.sum(signs == signs[identity.terms.index(holders[0])]) == 1
    return len(holders) == 1 and is_alone and values.min() * values.max() >= 0


def _rounded(identity: Identity, names: list[str]) -> list[str]:
    """A column that was computed from recorded ones leaves a scatter of just its own rounding."""
    misses = np.abs(identity.values - identity.level)[~identity.broken]
    moves = dict(zip(identity.series.names, identity.moves[:, ~identity.broken], strict=True))
    shares = {name: np.quantile(misses / (moves[name] + 1e-300), 0.9) for name in names}
    return [name for name in names if 0.7 < shares[name] < 1.1] or names


def _noisiest(identity: Identity, names: list[str]) -> str:
    """A derived column has the noise of all its sources. If that does not show, it is the last."""
    series = identity.series.stretches(5000)
    if len(series) < 50 or not (series.noise(series.values) < series.spread / 3).all():
        return names[-1]
    slopes = gradient(identity.formula, series.names, series.values, series.spread)
    steepness = np.sqrt(np.nanmean(slopes**2, axis=1)) / (series.spread + 1e-300)
    jitter = series.differences(series.values, 4) * steepness[:, None]
    powers = jitter[[series.names.index(name) for name in names]] ** 2
    excess = powers[noisiest := int(powers.mean(axis=1).argmax())] - 1.01 * powers[-1]
    return names[noisiest if excess.mean() > 3 * excess.std() / np.sqrt(excess.size) else -1]
