"""Grown terms as a source of proposals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import sympy

from eigensweep.discovery.data.outliers import plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.constants import fit_constants, unused
from eigensweep.discovery.expressions.formulas import Formula, Free, symbol, variables_of
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.proposers.grown.atoms import (
    COEFFICIENT,
    Atom,
    Term,
    constants_of,
    formula_of,
)
from eigensweep.discovery.proposers.grown.own import own_terms
from eigensweep.discovery.proposers.grown.search import Growth
from eigensweep.discovery.proposers.grown.shapes import CONSTANT
from eigensweep.discovery.proposers.grown.stencil import Stencil
from eigensweep.discovery.proposers.grown.trials import Guide, Trial, shortened
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.proposers.terms.proposer import TermProposer
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.residuals import residuals_of
from eigensweep.streams import stream

GROWN_ROWS, COMPARED_ROWS = 600, 3000
LEAST_ROWS = 20
FINALISTS = 10
HOPEFUL = 0.25
"""The distance that a dense stand-in must reach for a short form to be looked for."""
SLIGHT = 1.12
"""The factor of the score that a term can gain from the errors of known laws, or from bias."""
DECISIVE = 4
"""The nats by which a form must beat another for the data to single it out."""


class GrownProposer:
    """Searches `view`, which has no gaps, for a better form than the `fixed` terms offer."""

    def __init__(self, fixed: TermProposer, series: Series, view: Series, options: Options) -> None:
        self._fixed, self._series, self._view, self._options = fixed, series, view, options
        self._symbols = [symbol(name) for name in view.names]
        self._trials: dict[Proposal, Trial] = {}
        self._met: list[Atom] = []

    @np.errstate(all="ignore")
    def propose(self, known: Sequence[Formula]) -> list[Proposal]:
        """The best grown form, with its rivals if no form in the fixed terms is better."""
        few = self._stencil(GROWN_ROWS, known)
        if few.series.freedom < LEAST_ROWS:
            return []
        if not (trials := Growth(few, self._own, self._met).search(self._hopeful(known))):
            return []
        many = self._stencil(COMPARED_ROWS, known)
        finalists = [
            _pruned(t.on(many)) for t in trials[:FINALISTS] if t.cost < trials[0].cost + 0.3
        ]
        finalists.sort(key=lambda trial: trial.cost)
        fixed = sorted(self._fixed.propose(known), key=lambda q: q.description_length)[:FINALISTS]
        guides = {q: Guide(many, many.jet_of(q.formula)) for q in fixed}
        costs = {q: guide.cost(self._length(q)) for q, guide in guides.items()}
        # The fixed terms are scored by least squares, and these by a likelihood with heavy tails.
        ratios = [q.score / guides[q].score for q in fixed if q.score < HOPEFUL**2]
        scale = float(np.median(ratios)) if ratios else 1.0
        grown = {self._proposal(t, scale): t for t in finalists if t.cost < np.inf}
        grown = {q: t for q, t in grown.items() if q.parts not in [f.parts for f in fixed]}
        for trial in finalists:  # the same terms, whichever way they are counted
            costs |= {q: trial.cost for q in fixed if q.parts == self._proposal(trial, 1).parts}
        costs |= {q: trial.cost for q, trial in grown.items()}
        if not grown:
            return []
        offer, best = next(iter(grown)), min(costs, key=costs.__getitem__)
        trial = grown[offer]
        # Enough terms follow any orbits that the known laws leave regular.
        if known and len(trial.terms) > 1 and shortened(trial).guide.score < 2 * trial.guide.score:
            return []
        if offer is best:
            near = [q for q in costs if costs[q] < trial.cost + DECISIVE * trial.guide.price]
            offer = replace(offer, rivals=tuple(q for q in near if not _forms(q) >= _forms(offer)))
        self._trials[offer] = trial
        return [offer]

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        trial = self._trials[proposal]
        self._met += [atom for term in trial.terms for atom in term if atom.shape.exponent <= 0]
        free = list(self._names(trial.terms))
        each = iter(free)
        templates = [formula_of(term, self._symbols, each) for term in trial.terms]
        start = dict(zip(free, constants_of(trial.terms), strict=True))

        fit = linear_fit(self._series, self._options)
        estimate = fit_constants(templates, start, proposal.coefficients, fit)
        return Relation(estimate, residuals_of(estimate.formula, self._series))

    @cached_property
    def _rows(self) -> Series:
        """Without wild rows, or the few on which noise takes a positive variable next to zero."""
        rows = self._view.stretches(10 * COMPARED_ROWS)
        kept = plausible_rows(rows)
        for name in rows.names:
            if (both := kept & rows.clear_of_zero(name)).mean() > 0.9:
                kept = both
        return rows.take(kept)

    @cached_property
    def _own(self) -> list[Term]:
        rng, names = stream(self._options.seed, "own terms"), set(self._view.names)
        offered = [*self._options.terms, *self._options.templates]
        usable = [term for term in offered if variables_of([term]) <= names]
        return [term for template in usable for term in own_terms(template, self._rows, rng)]

    def _stencil(self, rows: int, known: Sequence[Formula]) -> Stencil:
        """A parameter that is steady on each run is as good as a known law."""
        rng, units = stream(self._options.seed, "growth"), self._view.units
        steady = [variable for variable, unit in zip(self._symbols, units, strict=True) if not unit]
        units = np.where(units > 0, units, self._view.values.std(axis=1))
        return Stencil(self._rows.thinned(rows, rng), units, [*steady, *known], rng)

    def _hopeful(self, known: Sequence[Formula]) -> float:
        """How near a dense stand-in must come. The laws that are known bound the noise."""
        rows = self._rows.stretches(COMPARED_ROWS)
        noise = max((residuals_of(law, rows).distance for law in known), default=np.inf)
        return float(np.clip(3 * noise, HOPEFUL / 5, HOPEFUL))

    def _length(self, proposal: Proposal) -> float:
        """Of a formula in the fixed terms, as if it had been grown."""
        naming = 0.7 + np.log(len(self._symbols))
        parts = proposal.parts
        variables = sum(len(part.free_symbols) for part in parts)
        shapes = sum(sympy.count_ops(part) / 2 + 1.2 * (not part.is_polynomial()) for part in parts)
        return float(COEFFICIENT * len(parts) + naming * variables + shapes)

    def _proposal(self, trial: Trial, scale: float) -> Proposal:
        constants = constants_of(trial.terms)
        each = map(sympy.Float, constants)
        terms = tuple(formula_of(term, self._symbols, each) for term in trial.terms)
        length = trial.length - COEFFICIENT * len(terms) - CONSTANT * len(constants)
        return Proposal(
            terms, trial.coefficients, scale * trial.guide.score, length, len(constants)
        )

    def _names(self, terms: Sequence[Term]) -> Iterator[Free]:
        """The user's names for their own constants, and else letters that no column has."""
        taken = set(self._view.names)
        for atom in (atom for term in terms for atom in term):
            for at in range(len(atom.constants)):
                free = unused(taken, *atom.shape.names[at : at + 1])
                taken.add(free.name)
                yield free


def _pruned(trial: Trial) -> Trial:
    bar = SLIGHT * trial.guide.score
    while len(trial.terms) > 1 and (shorter := shortened(trial)).guide.score < bar:
        trial = shorter
    return trial


def _forms(proposal: Proposal) -> set[Formula]:
    """Its terms, whatever their constants."""
    return {
        part.xreplace(dict.fromkeys(part.atoms(sympy.Float), Free("a"))) for part in proposal.parts
    }
