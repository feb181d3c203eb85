"""Grown terms as a source of proposals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from math import lgamma

import numpy as np
import sympy

from eigensweep.discovery.data.outliers import plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import split
from eigensweep.discovery.evidence.nulls import Paces, Spectra
from eigensweep.discovery.expressions.formulas import Features, Formula, Free, symbol, variables_of
from eigensweep.discovery.forms.constants import fit_constants, unused
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import AS_GOOD, Proposal
from eigensweep.discovery.proposers.grown.atoms import (
    COEFFICIENT,
    Atom,
    Term,
    constants_of,
    form_of,
    formula_of,
)
from eigensweep.discovery.proposers.grown.own import own_terms
from eigensweep.discovery.proposers.grown.search import Growth
from eigensweep.discovery.proposers.grown.shapes import CONSTANT, POWERS
from eigensweep.discovery.proposers.grown.stencil import Stencil
from eigensweep.discovery.proposers.grown.trials import Guide, Trial, fitted, shortened
from eigensweep.discovery.proposers.multiples import vanishes_with_a_factor
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.proposers.terms.proposer import TermProposer
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.residuals import residuals_of
from eigensweep.streams import stream

GROWN_ROWS, COMPARED_ROWS = 420, 3000
LEAST_ROWS = 20
SPARING = 9
LONG = 30
"""The nats beyond which a Bonferroni correction is too crude, and spared trajectories decide."""
FINALISTS, FINAL_TERMS = 10, 80
"""The most forms that are fitted again, and the most terms in them all."""
HOPEFUL = 0.25
"""The distance that a dense stand-in must reach for a short form to be looked for."""
SLIGHT = 1.12
"""The factor of the score that a term can gain from the errors of known laws, or from bias."""
DECISIVE = 4
"""The nats by which a form must beat another for the data to single it out.

On one trajectory, which many forms of three or more terms can trace, it takes twice as many.
"""


class GrownProposer:
    """Searches `view`, which has no gaps, for a better form than the `fixed` terms offer."""

    def __init__(self, fixed: TermProposer, series: Series, view: Series, options: Options) -> None:
        self._fixed, self._series, self._view, self._options = fixed, series, view, options
        self._symbols = [symbol(name) for name in view.names]
        self._trials: dict[Proposal, Trial] = {}
        self._met: list[Atom] = []

    @np.errstate(all="ignore")
    def propose(self, known: Sequence[Formula]) -> list[Proposal]:
        """The best grown form: with its rivals if it beats the fixed terms, or else as a rival."""
        finalists, fixed = self._finalists(known), list(self._fixed.propose(known))
        if not finalists:
            return []
        many, scale = finalists[0].guide.stencil, 1.0
        is_tracing = many.series.starts.size == 1 and len(finalists[0].terms) > 2
        margin = DECISIVE * finalists[0].guide.price * (2 if is_tracing else 1)
        fixed = sorted(fixed, key=lambda proposal: proposal.description_length)[:FINALISTS]
        guides = {q: Guide(many, many.jet_of(q.formula)) for q in fixed}
        # The fixed terms are scored by least squares, and these by a likelihood with heavy tails.
        if ratios := [q.score / guides[q].score for q in fixed if q.score < HOPEFUL**2]:
            scale = float(np.median(ratios))
        grown = {self._proposal(trial, scale): trial for trial in finalists}
        offer, trial = next(iter(grown.items()))
        is_fixed = offer.is_quadratic and len(trial.terms) > 1
        if is_fixed or any(offer.parts == q.parts for q in fixed):
            return []
        # Enough terms follow any orbits that the known laws leave regular.
        if known and not _has_knee(trial, 2):
            return []
        costs = {q: guides[q].cost(self._length(q)) for q in fixed}
        costs = {q: cost for q, cost in costs.items() if cost < trial.cost + margin}
        # A shorter law of another kind comes first, whichever is tighter.
        shorter = [q for q in fixed if q.size < offer.size and q.score < 2 * offer.score]
        costs |= {q: trial.cost for q in shorter if guides[q].alignment(trial.guide) < 0.9}
        # Known laws leave little of one orbit, and forms that trace it only weigh its noise anew.
        if known and is_tracing:
            level = (q for q in fixed if q.size <= offer.size and q.score < AS_GOOD * offer.score)
            costs |= dict.fromkeys(level, trial.cost)
        if costs:
            behind = min(q.rank for q in costs) + 0.01 - offer.rank
            offer = replace(offer, surcharge=max(behind, 0) / np.log(2))
        else:
            near = [q for q, other in grown.items() if other.cost < trial.cost + margin]
            offer = replace(offer, rivals=tuple(q for q in near if not _forms(q) >= _forms(offer)))
        if not known and self._is_split and offer.length > LONG:
            offer = replace(offer, confirm=partial(self._confirm, offer))
        self._trials[offer] = trial
        return [offer] if min(costs.values(), default=np.inf) > trial.cost - margin else []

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

    @property
    def _is_split(self) -> bool:
        """Whether there are trajectories to spare, which growth then does not see."""
        return self._rows.starts.size >= SPARING

    def _confirm(self, offer: Proposal) -> tuple[float, float]:
        """On the trajectories that were spared, which only chose among the finalists."""
        tested, choices = split(self._rows)[1], len(offer.terms) * FINALISTS * 30**offer.constants
        nulls = (null(tested, self._options) for null in (Spectra, Paces))
        spectra, paces = (null.chance(offer.terms, offer.coefficients) for null in nulls)
        return choices * spectra, choices * paces

    @cached_property
    def _rows(self) -> Series:
        """Without wild rows, or the few on which noise takes a positive variable next to zero."""
        rows = self._view.stretches(10 * COMPARED_ROWS)
        kept = plausible_rows(rows)
        for name, values in zip(rows.names, rows.values, strict=True):
            both = kept & rows.clear_of_zero(name)
            if both.mean() > 0.9 and values[kept].min() > -0.2 * values[kept].std():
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
        seen = split(self._rows)[0] if self._is_split and rows < COMPARED_ROWS else self._rows
        return Stencil(seen.thinned(rows, rng), units, [*steady, *known], rng)

    def _finalists(self, known: Sequence[Formula]) -> list[Trial]:
        """The best forms on a few rows, fitted again on many."""
        few = self._stencil(GROWN_ROWS if len(self._symbols) > 3 else 3 * GROWN_ROWS // 2, known)
        if few.series.freedom < LEAST_ROWS:
            return []
        # The laws that are known bound the noise.
        whole = self._stencil(GROWN_ROWS, [])
        noise = max((Guide(whole, whole.jet_of(law)).score ** 0.5 for law in known), default=1)
        trials = Growth(few, self._own, self._met).search(
            np.clip(1.7 * noise, HOPEFUL / 12, HOPEFUL)
        )
        near = [trial for trial in trials[:FINALISTS] if trial.cost < trials[0].cost + 0.3]
        if not near or (known and not _has_knee(_pruned(near[0], 2), 1.5)):
            return []
        near = near[: FINAL_TERMS // len(near[0].terms)]
        many = self._stencil(COMPARED_ROWS, known)
        again = [_pruned(trial.on(many), 2 if known else SLIGHT) for trial in near]
        again = [trial for trial in again if _is_sound(trial) and not self._is_a_multiple(trial)]
        lean = [trial for trial in again if not any(_is_padded(trial, other) for other in again)]
        return sorted(lean, key=lambda trial: trial.cost)

    def _is_a_multiple(self, trial: Trial) -> bool:
        terms, rows = self._proposal(trial, 1).terms, trial.guide.stencil.series
        parts = trial.coefficients[:, None] * Features(terms, rows.names)(rows.values)
        return vanishes_with_a_factor(terms, parts)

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
        length -= lgamma(len(terms) + 1)  # their order says nothing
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


def _is_sound(trial: Trial) -> bool:
    """Not if two terms have run into each other, to stand in for their difference."""
    return trial.cost < np.inf and not any(
        form_of(one) == form_of(other)
        and np.allclose(constants_of([one]), constants_of([other]), 0.02, 0)
        for one, other in combinations(trial.terms, 2)
    )


def _is_padded(trial: Trial, other: Trial) -> bool:
    """Whether it only adds terms of slight gain to the other, as a multiple of that does."""
    own, theirs = (set(map(form_of, t.terms)) for t in (trial, other))
    return own > theirs and other.guide.score < SLIGHT ** len(own - theirs) * trial.guide.score


def _has_knee(trial: Trial, factor: float) -> bool:
    """Whether its weakest term divides the score by the `factor`."""
    return len(trial.terms) == 1 or shortened(trial).guide.score >= factor * trial.guide.score


def _pruned(trial: Trial, slack: float) -> Trial:
    """Without the terms that gain less than a factor of `slack` each, and its square in all.

    Those of a second law that is mixed in go only together, so it looks further ahead.
    """
    whole = shorter = trial
    while len(shorter.terms) > 1 and shorter.guide.score < slack**3 * whole.guide.score:
        shorter = shortened(shorter)
        bar = slack ** (len(trial.terms) - len(shorter.terms)) * trial.guide.score
        if shorter.guide.score < min(bar, slack**2 * whole.guide.score):
            trial = shorter
    match trial.terms:
        case [[atom]] if atom.inner:  # any function of u says what u does
            plainest = Atom(POWERS[2 if len(atom.inner) > 1 else 1], atom.inner)
            return fitted([(plainest,)], trial.guide)
    return trial


def _forms(proposal: Proposal) -> set[Formula]:
    """Its terms, whatever their constants."""
    return {
        part.xreplace(dict.fromkeys(part.atoms(sympy.Float), Free("a"))) for part in proposal.parts
    }
