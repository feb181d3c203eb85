"""The independent identities among the columns, each in its fewest terms."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.budget import Budget
from eigensweep.discovery.expressions.formulas import Formula, symbol, variables_of
from eigensweep.discovery.proposers.identities.exactness import chance, is_exact
from eigensweep.discovery.proposers.identities.identity import Identity
from eigensweep.discovery.proposers.identities.precision import Precision, terms_as_recorded
from eigensweep.discovery.proposers.identities.regression import ExactRegression

MIN_ROWS, ROWS_PER_TERM = 400, 8
CHECKED_ROWS = 5000
SHARES = 1000
"""Identities are so improbable that a small part of the significance level is enough for them."""


class IdentitySearch:
    def __init__(self, series: Series, budget: Budget) -> None:
        self._series, self._budget = series, budget
        self._checked = _evenly(series, CHECKED_ROWS)
        self._precision = dict(zip(series.names, map(Precision.of, series.values), strict=True))

    def among(self, terms: Sequence[Formula]) -> list[Identity]:
        """Each term is regressed on the others, and left out once they explain it."""
        if len(terms) < 2:
            return []
        sample = _evenly(self._series, max(MIN_ROWS, ROWS_PER_TERM * len(terms)))
        regression = ExactRegression(*terms_as_recorded(terms, sample, self._precision))
        left, found = list(range(len(terms))), []
        # On the rows of the term with the most gaps, the others tend to be there too.
        for target in np.argsort(regression.gaps.sum(axis=1), kind="stable")[::-1].tolist():
            others = [at for at in left if at != target]
            fits = regression.explanations(target, others) if others else ()
            tried = (self._established([terms[at] for at in used], start) for used, start in fits)
            if not terms[target].is_Mul and (exact := list(filter(None, tried))):
                found.append(min(exact, key=lambda identity: identity.fitted_numbers))
                left = others
        found = self._shortened(found)
        on_all_rows = (self._as_written(identity) for identity in found)
        return [identity for identity in on_all_rows if identity]

    def p_value(self, identity: Identity) -> float:
        return min(SHARES * chance(identity, len(self._series.names) ** 2), 1.0)

    def _established(self, terms: list[Formula], start: Floats) -> Identity | None:
        identity = Identity.fitted(terms, start, self._checked, self._precision)
        if identity is None or not is_exact(identity) or self._holds_a_plane(identity):
            return None
        return identity if self._budget.admits(self.p_value(identity)) else None

    def _holds_a_plane(self, identity: Identity) -> bool:
        """Whether a linear relation fits its variables too, which any factor leaves true.

        A column of round settings, such as doses, lends its rounding to the noise of the others.
        """
        rows = identity.series
        if {term.func for term in identity.terms} in ({sympy.Symbol}, {sympy.log}):
            return False
        scale = rows.values.std(axis=1)
        normal = np.linalg.eigh(np.corrcoef(rows.values))[1][:, 0] / scale
        plane = Identity.fitted(list(map(symbol, rows.names)), normal, rows, self._precision)
        return bool(plane and plane.beyond(1).mean() <= identity.beyond(1).mean() + 0.1)

    def _shortened(self, found: list[Identity]) -> list[Identity]:
        """Subtracts one identity from another for as long as that cancels more than it adds."""
        is_changed = True
        while is_changed:
            is_changed = False
            for at, other in permutations(range(len(found)), 2):
                for terms, start in _eliminations(found[at], found[other]):
                    if shorter := self._established(terms, start):
                        found[at], is_changed = shorter, True
                        break
        return found

    def _as_written(self, identity: Identity) -> Identity | None:
        """On all rows, and with a sum of logarithms as the product that it stands for."""
        forms = [(list(identity.terms), identity.coefficients)]
        if any(term.has(sympy.Abs) for term in identity.terms):
            plain = [term.replace(sympy.Abs, sympy.Id) for term in identity.terms]
            forms = [*_as_product(identity), (plain, identity.coefficients)]
        for terms, start in forms:
            final = Identity.fitted(terms, start, self._series, self._precision)
            if final and 2 * len(final.series) > len(identity.series):
                return final
        return None


def _evenly(series: Series, rows: int) -> Series:
    """At uneven steps, which no cycle of the rows can fall in with."""
    if len(series) <= rows:
        return series
    places = np.arange(rows) + np.arange(rows) * (np.sqrt(5) - 1) / 2 % 1
    return series.take(np.unique((places * len(series) / rows).astype(int)))


def _eliminations(own: Identity, other: Identity) -> Iterator[tuple[list[Formula], Floats]]:
    """The combinations of the two that have fewer terms than the first."""
    shared = [term for term in own.terms if term in other.terms]
    if 2 * len(shared) <= len(other.terms):
        return
    terms = list(dict.fromkeys(own.terms + other.terms))
    first, second = np.zeros((2, len(terms)))
    first[: len(own.terms)] = own.coefficients
    second[[terms.index(term) for term in other.terms]] = other.coefficients
    for at in map(terms.index, shared):
        combined = first - first[at] / second[at] * second
        kept = np.flatnonzero(np.abs(combined) > 1e-3 * np.abs(first))
        if 1 < kept.size < len(own.terms):
            yield [terms[place] for place in kept], combined[kept]


def _as_product(identity: Identity) -> Iterator[tuple[list[Formula], Floats]]:
    """log c − log a − log b as c − ab, if the exponents are small whole numbers."""
    powers = identity.coefficients
    if (powers % 1).any() or np.abs(powers).max() > 6:
        return
    if all(isinstance(term, sympy.log) for term in identity.terms):
        factors = [
            term.args[0].args[0] ** int(abs(p))
            for term, p in zip(identity.terms, powers, strict=True)
        ]
        above, below = (
            sympy.Mul(
                *(factor for factor, power in zip(factors, powers, strict=True) if power * side > 0)
            )
            for side in (1, -1)
        )
        if not variables_of([above]) or not variables_of([below]):
            yield [above * below], np.ones(1)
            return
        for sign in (-1, 1):
            yield [above, below], np.array([1, sign * np.exp(identity.level)])
