"""Plain sums and products of variables.

They have no coefficient to fit, which sets them apart on one passage and in a small table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import comb, log

import numpy as np
import sympy

from eigensweep.arrays import Integers
from eigensweep.discovery.expressions.formulas import Formula
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.proposers.terms.moments import Moments, form
from eigensweep.discovery.proposers.terms.proposer import TermProposer
from eigensweep.discovery.relation import Relation

BEAM = 40
MAX_PARTS = 12
MIN_INDEPENDENCE = 0.1


class TotalProposer:
    """Offers each total as a single term."""

    def __init__(self, terms: TermProposer) -> None:
        self._terms = terms

    def propose(self, known: Sequence[Formula]) -> Iterator[Proposal]:
        library, moments = self._terms.library, self._terms.moments(known)
        for kind in ("Symbol", "log"):
            members = np.flatnonzero(library.kinds == kind)
            for subset, score in _best_totals(moments, members):
                total = sympy.Add(*(library.terms[at] for at in subset))
                length = log(2 * members.size * comb(members.size, subset.size))
                yield Proposal((total,), np.ones(1), score, length)

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        """The coefficients are ones, with the errors that a free fit gives them."""
        parts = proposal.terms[0].args
        free = self._terms.fit(
            replace(proposal, terms=parts, coefficients=np.ones(len(parts))), known
        )
        estimate = replace(free.estimate, coefficients=np.ones(len(free.estimate.terms)))
        return self._terms.relation(estimate)


def _best_totals(moments: Moments, members: Integers) -> Iterator[tuple[Integers, float]]:
    """The subset of each size whose sum has the least score, by a beam search."""
    beam = members[:, None]
    for _ in range(min(members.size, MAX_PARTS) - 1):
        grown = np.column_stack([np.repeat(beam, members.size, 0), np.tile(members, len(beam))])
        grown = np.unique(np.sort(grown), axis=0)
        grown = grown[(np.diff(grown) > 0).all(axis=1)]
        scatter, slope, whole = (
            form(matrix, grown, moments.scale[grown])
            for matrix in (moments.scatter, moments.slope, moments.whole_slope)
        )
        scores = np.where(slope > MIN_INDEPENDENCE * whole, scatter / slope, np.inf)
        beam = grown[np.argsort(scores, kind="stable")[:BEAM]]
        if np.isfinite(scores.min()):
            yield beam[0], float(scores.min())
