"""The one loop of discovery: propose, test, judge and fit, for one law after another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import sympy

from eigensweep.discovery.expressions.formulas import Formula, variables_of
from eigensweep.discovery.proposers.base import AS_GOOD, EXACT, LOOSE, Proposal, Proposer
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.scrutiny import Scrutiny
from eigensweep.discovery.verdict import APART, Judge

TRIED = 8
"""The proposals of a proposer that are judged for each law."""


class Engine:
    """Asks its proposers in turn, and the next one only while no form is singled out."""

    def __init__(self, proposers: Sequence[Proposer], judge: Judge) -> None:
        self._proposers, self._judge = proposers, judge
        self._offers: dict[Proposal, Proposer] = {}
        self._known: list[Formula] = []

    def laws(self, known: Sequence[Formula]) -> Iterator[Relation]:
        """Each is independent of the `known` ones, and of those before it."""
        self._known = list(known)
        while len(self._known) < np.count_nonzero(self._judge.series.spread) - 1:
            self._offers = {}
            if (law := self._next_law()) is None:
                return
            self._known.append(law.formula)
            if law.kind.is_law:
                yield law
        self._offers = {}

    def simplest_first(self, known: Sequence[Formula]) -> list[Relation]:
        """The laws. On one run, those that came before a simpler one are sought again after it.

        There a law with another one substituted into it fits too, but holds on that orbit alone.
        """
        laws = list(self.laws(known))
        if len(laws) < 2 or self._judge.series.starts.size > 1:
            return laws
        at = int(np.argmin(list(map(_operations, laws))))
        if any(_may_substitute(laws[at], law) for law in laws[:at]):
            return [laws[at], *self.simplest_first([*known, laws[at].formula])]
        return laws

    def leads(self) -> list[Relation]:
        """Of the last round: the best plain sum, the best for its length, and the tightest."""
        offers = sorted((q for q in self._offers if not q.is_series), key=lambda q: q.rank)
        short = [q for q in offers if all(t.is_Symbol or t.func is sympy.log for t in q.terms)]
        lean = sorted(_lean(offers), key=lambda proposal: proposal.description_length)
        chosen = {q.parts: q for q in reversed([*short[:1], *offers[:1], *lean[:1]])}
        leads = [self._fitted(self._scrutiny(proposal)) for proposal in reversed(chosen.values())]
        leads = [lead for lead in leads if not lead.kind.is_law]
        return leads[:1] + [x for x in leads[1:] if self._judge.options.budget.admits(x.p_value)]

    def _next_law(self) -> Relation | None:
        """The best form that is singled out, or else the stand-in of least description length."""
        cases: list[Scrutiny] = []
        for proposer in self._proposers:
            offered = [q for q in proposer.propose(self._known) if self._leaves_motion(q)]
            self._offers |= dict.fromkeys(offered, proposer)
            if offered and self._lies_within_a_group(best := min(offered, key=lambda q: q.rank)):
                return proposer.fit(best, self._known)
            for case in map(self._scrutiny, _shortlist(offered)):
                cases.append(case)
                if self._judge.singles_out(case):
                    if _is_plain(case) and self._is_new(law := self._fitted(case), case):
                        return law
                    break
        for case in self._by_preference([case.beside(list(self._offers)) for case in cases]):
            if self._judge.is_law(case) and self._is_new(law := self._fitted(case), case):
                return law
        return None

    def _by_preference(self, cases: Sequence[Scrutiny]) -> Iterator[Scrutiny]:
        """A form that has beaten all others, then those with a knee by rank, then stand-ins."""
        yield from (case for case in cases if case.proposal.rivals is not None)
        rest = (case for case in cases if case.proposal.rivals is None)
        stand_ins = []
        for case in sorted(rest, key=lambda case: case.proposal.rank):
            if self._judge.has_own_form(case):
                yield case
            else:
                stand_ins.append(case)
        yield from sorted(stand_ins, key=lambda case: case.proposal.description_length)

    def _scrutiny(self, proposal: Proposal) -> Scrutiny:
        return self._judge.scrutiny(proposal, self._known, list(self._offers))

    def _fitted(self, case: Scrutiny) -> Relation:
        relation = self._offers[case.proposal].fit(case.proposal, self._known)
        verdict = self._judge.verdict(case)
        worst_first = sorted(self._offers, key=lambda proposal: -proposal.score)
        return replace(
            relation,
            kind=verdict.kind,
            reason=verdict.reason,
            p_value=self._judge.p_value(case),
            path={len(q.terms) + q.constants: q.score for q in worst_first},
        )

    def _is_new(self, law: Relation, case: Scrutiny) -> bool:
        """A fit to all rows may slide onto a known law, or be a product with one."""
        fitted = Proposal((law.formula,), np.ones(1), 0, 0)
        return self._scrutiny(fitted).independence_on_known > case.independence / 3

    def _leaves_motion(self, proposal: Proposal) -> bool:
        """Whether it and the known laws in its variables are fewer than those variables."""
        among = sum(variables_of([law]) <= proposal.variables for law in self._known)
        return not among or among + 1 < len(proposal.variables)

    def _lies_within_a_group(self, proposal: Proposal) -> bool:
        """Such a relation is no law, but later ones must not restate it."""
        variables, groups = variables_of(proposal.terms), self._judge.options.surrogates.groups
        return any(variables <= set(group) for group in groups)


def _operations(law: Relation) -> int:
    """In its terms, so none for a linear law."""
    return sum(sympy.count_ops(term) for term in law.estimate.terms)


def _may_substitute(simple: Relation, law: Relation) -> bool:
    """Whether the law may hide the simple one: inside a function, or for a noisy variable."""
    own, theirs = variables_of([simple.formula]), variables_of([law.formula])
    is_tighter = AS_GOOD * law.residuals.distance < simple.residuals.distance
    return bool(own & theirs) and (
        not law.formula.is_polynomial() or (is_tighter and not own <= theirs)
    )


def _is_plain(case: Scrutiny) -> bool:
    """Whether no other proposer can offer a shorter form of it."""
    proposal = case.proposal
    is_short = proposal.size <= len(proposal.variables)  # as a linear form is
    return proposal.drifts or is_short or (proposal.is_quadratic and case.levels_apart >= APART)


def _shortlist(offered: Sequence[Proposal]) -> list[Proposal]:
    """Of those that can be tight: the first few that may have a knee, and the best stand-in.

    The best sums of columns come too, or the variants of one short formula could crowd them out.
    """
    tight = [q for q in offered if q.score < LOOSE or q.drifts or q.is_flexible]
    lean = _lean(sorted(tight, key=lambda q: q.rank))
    sums = sorted((q for q in lean if q.is_linear), key=lambda q: q.description_length)[:2]
    best = sorted(tight, key=lambda q: q.description_length)[:1]
    return list(dict.fromkeys(lean[:TRIED] + sums + best))


def _lean(offered: Sequence[Proposal]) -> list[Proposal]:
    """Those that score twice as well as any other in a part of their terms."""
    parts = [(set(q.terms), q.score + EXACT) for q in offered]
    return [
        q
        for q, (own, least) in zip(offered, parts, strict=True)
        if not any(score < 2 * least and terms < own for terms, score in parts)
    ]
