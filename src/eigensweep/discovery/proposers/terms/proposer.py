"""Formulas in a fixed library of terms."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from math import comb, log

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import ordinary_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula, variables_of
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import LOOSE, Proposal
from eigensweep.discovery.proposers.multiples import vanishes_with_a_factor
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.proposers.terms.library import Library, build_library
from eigensweep.discovery.proposers.terms.moments import Geometry, Moments
from eigensweep.discovery.proposers.terms.powers import Powers
from eigensweep.discovery.proposers.terms.search import Candidate, candidates
from eigensweep.discovery.proposers.terms.tidying import expanded, tidied
from eigensweep.discovery.relation import Estimate, Relation
from eigensweep.discovery.residuals import residuals_of
from eigensweep.streams import stream

SEARCHED_VALUES = 1_500_000
SEARCHED_ROWS = 40_000
POWER_ROWS = 3000


class TermProposer:
    """Searches `view`, which has no gaps, and fits on all the usable rows of `series`."""

    def __init__(self, series: Series, view: Series, options: Options) -> None:
        self._series, self._options = series, options
        rng = stream(options.seed, "search")
        sample = view.thinned(SEARCHED_ROWS, rng)
        self._powers = Powers(view.stretches(POWER_ROWS), stream(options.seed, "powers"))
        sample = _without_outliers(sample, sample.values)
        self.library = library = build_library(sample, options.terms)
        sample = sample.take(sample.resolved(library.terms))
        sample = sample.thinned(SEARCHED_VALUES // len(library.terms), rng)
        terms = library.features(sample.values)
        defined = ~np.isnan(terms.sum(axis=0))
        self.sample = _without_outliers(sample.take(defined), terms[_screened(library)][:, defined])
        self.geometry = Geometry(self.sample, library.features, rng)
        self._moments = lru_cache(maxsize=1)(self.geometry.moments)
        self._proposals = lru_cache(maxsize=1)(lambda known: list(self._searched(known)))
        self._probed = self.sample.thinned(300, rng)
        self._probe = library.features(self._probed.values)

    def moments(self, known: Sequence[Formula]) -> Moments:
        return self._moments(tuple(known))

    def propose(self, known: Sequence[Formula]) -> Iterator[Proposal]:
        return iter(self._proposals(tuple(known)))

    def _searched(self, known: Sequence[Formula]) -> Iterator[Proposal]:
        # A loose formula can only be a lead, and those are for when nothing is known.
        for candidate in candidates(self.moments(known), self.library, LOOSE if known else np.inf):
            if not self._is_a_multiple(candidate):
                yield as_proposal(candidate, self.library)
        for candidate in self._powers.candidates(known):
            yield as_proposal(candidate, self._powers.library)

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        fit = linear_fit(self._series, self._options)
        terms, start, optional = expanded(proposal.terms, proposal.coefficients, self.library.own)
        is_unitless = isinstance(self._options.surrogates.source, str) and not self._series.errors
        if is_unitless and self._powers.suit(terms, start):
            fit = partial(self._powers.fit, self._series, self._options)
        return self.relation(tidied(fit(terms, start), optional, fit, self._series))

    def relation(self, estimate: Estimate) -> Relation:
        return Relation(estimate, residuals_of(estimate.formula, self._series))

    def _is_a_multiple(self, candidate: Candidate) -> bool:
        """Whether g has a simpler formula as a factor, and vanishes only because that does.

        The other factor is a variable, or g is homogeneous in two, and so a product of lines.
        """
        subset = list(candidate.subset)
        terms = [self.library.terms[at] for at in subset]
        if not all(term.is_polynomial() for term in terms):
            return False
        parts = candidate.coefficients[:, None] * self._probe[subset]
        degrees = set().union(*map(_degrees, terms))
        if len(variables_of(terms)) == 2 and len(degrees) == 1 and min(degrees) > 1:
            g = parts.sum(axis=0)
            if np.mean(g**2) < 2 * np.mean(self._probed.centred(g) ** 2):
                return True
        return vanishes_with_a_factor(terms, parts)


def as_proposal(candidate: Candidate, library: Library) -> Proposal:
    """Its length names a tier, and the subset within that."""
    size, tiers = len(candidate.subset), library.tiers
    length = log(len(tiers) * comb(tiers[candidate.tier].size, size))
    terms = tuple(library.terms[at] for at in candidate.subset)
    return Proposal(
        terms, candidate.coefficients, candidate.score, length, surcharge=candidate.surcharge
    )


@lru_cache(maxsize=4096)
def _degrees(polynomial: Formula) -> frozenset[int]:
    """Those of its monomials."""
    return frozenset(map(sum, sympy.Poly(polynomial, *polynomial.free_symbols).monoms()))


def _screened(library: Library) -> list[int]:
    """The terms in which outliers are looked for. High powers would single out sound rows."""
    return [
        at
        for at, term in enumerate(library.terms)
        if not term.is_polynomial() or max(_degrees(term)) <= 2
    ]


def _without_outliers(series: Series, features: Floats) -> Series:
    kept = series.take(ordinary_rows(series, features))
    return kept if (kept.spread > 0).sum() == (series.spread > 0).sum() else series
