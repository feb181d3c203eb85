"""One law after another from a part of the data without gaps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import ordinary_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.engine import find
from eigensweep.discovery.evidence.p_values import Hypothesis, Null, SearchNull
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    combine,
    gradient,
    variables_of,
)
from eigensweep.discovery.known import Known
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.terms.fitting import fit_terms
from eigensweep.discovery.proposers.terms.library import Library, build_library
from eigensweep.discovery.proposers.terms.moments import Geometry
from eigensweep.discovery.proposers.terms.search import Candidate, candidates
from eigensweep.discovery.proposers.terms.tidying import expanded, tidied
from eigensweep.discovery.relation import Estimate, Kind, Relation
from eigensweep.discovery.residuals import Residuals, residuals_of
from eigensweep.discovery.verdict import (
    LOOSEST,
    SLIGHT,
    follows_time,
    holds_to_noise,
    is_incidental,
    is_total,
    kind_of,
    moves_one_way,
)
from eigensweep.streams import stream

SEARCHED_VALUES = 1_500_000
SEARCHED_ROWS = 40_000
ATTEMPTS = 3
RIVALS = 3
"""The formulas that share the level where just one is tested. Few draws can resolve no more."""
NEAR, MAX_NEAR_TERMS = 0.2, 4
"""The distance and the length up to which a near miss is worth a mention."""


class TermProposer:
    """Searches `view`, and fits on all the rows of `series` that a law can use."""

    def __init__(self, series: Series, view: Series, options: Options) -> None:
        self._series, self._options, self._budget = series, options, options.budget
        self._grouped: list[Formula] = []
        self._sources: dict[Formula, Candidate] = {}
        self.names = set(view.names)
        rng = stream(options.seed, "search")
        self._stretches = view.stretches(SEARCHED_ROWS)
        self._residuals = cache(partial(residuals_of, series=self._stretches))
        sample = view.thinned(SEARCHED_ROWS, rng)
        sample = _without_outliers(sample, sample.values)
        self.library = library = build_library(sample, options.terms)
        sample = sample.take(sample.resolved(library.terms))
        sample = sample.thinned(SEARCHED_VALUES // len(library.terms), rng)
        terms = library.features(sample.values)
        defined = ~np.isnan(terms.sum(axis=0))
        sample = _without_outliers(sample.take(defined), terms[_screened(library)][:, defined])
        self._geometry = Geometry(sample, library.features, rng)
        self._null = Null(view, options.surrogates, self._budget.draws, options.seed)
        self._evidence = SearchNull(self._null, library.features, list(library.tiers.values()))

    def find(self, known: Sequence[Formula]) -> list[Relation]:
        """The laws that are independent of those known, then the best relation that is no law."""
        known = [g for g in known if variables_of([g]) <= self.names]
        found = find(self, known, len(self.names) - 1)
        near = [relation for relation in found if relation.kind is Kind.APPROXIMATE]
        return self._separated(found[: len(found) - len(near)], known + self._grouped) + near

    def next_relation(self, known: Sequence[Formula]) -> Relation | None:
        while len(given := [*self._grouped, *known]) < len(self.names) - 1:
            offered = candidates(self._geometry.moments(given), self.library)
            if not offered or not self._lies_within_a_group(offered[0]):
                relation = self._first_that_holds(offered, given)
                return relation and replace(relation, path=_path(offered))
            self._grouped.append(self._formula(offered[0]))
        return None

    def _first_that_holds(self, offered: list[Candidate], given: list[Formula]) -> Relation | None:
        """Tries the cheapest significant candidate of a few tiers.

        Failing that, a near miss is worth a mention if there is nothing else.
        """
        near_misses: dict[str, tuple[Candidate, float]] = {}
        tried: Counter[str] = Counter()
        for candidate in offered:
            misses = [miss for miss, _ in near_misses.values()]
            if tried[candidate.tier] == ATTEMPTS or not self._is_worth_trying(candidate, misses):
                continue
            tried[candidate.tier] += 1
            if judged := self._judge(candidate, given):
                kind, p_value = judged
                if kind is Kind.APPROXIMATE:
                    near_misses[candidate.tier] = candidate, p_value
                elif finding := self._finding(candidate, kind, p_value, given):
                    return finding
        for candidate, p_value in () if given else near_misses.values():
            if candidate.score < NEAR**2 and len(candidate.subset) <= MAX_NEAR_TERMS:
                return self._finding(candidate, Kind.APPROXIMATE, p_value, given)
        return None

    def _is_worth_trying(self, candidate: Candidate, misses: list[Candidate]) -> bool:
        """Not if it is a cruder form of a near miss. The linear tier always gets its turn."""
        if any(candidate.tier == miss.tier for miss in misses):
            return False
        is_cruder = any(
            set(candidate.subset) < set(miss.subset) and candidate.score > 2 * miss.score
            for miss in misses
        )
        return not is_cruder and (len(misses) < ATTEMPTS or candidate.tier == "linear")

    def _judge(self, candidate: Candidate, given: list[Formula]) -> tuple[Kind, float] | None:
        """What the candidate is, and its p-value. None if it is neither significant nor a trend."""
        g, admits = self._formula(candidate), self._budget.admits
        if candidate.score > LOOSEST**2 or (ratio := self._null.ratio(g)) > LOOSEST**2:
            return None

        def p_value(hypothesis: Hypothesis) -> float:
            # A g that is mostly a known law gets no credit for that part.
            chance = self._evidence.p_value(
                ratio / candidate.independence, candidate.subset, hypothesis
            )
            return self._budget.corrected(chance)

        p, is_linear = p_value(Hypothesis.SPECTRUM), candidate.tier == "linear"
        may_be_noise = candidate.score < 1e-9 or (
            candidate.score < SLIGHT**2 and candidate.smooth < 0.6
        )
        if not admits(p) and not (is_linear or may_be_noise):
            return None
        if not is_linear and self._null.has_idle_variable(g, ratio):
            return None
        terms, whole = self._terms(candidate), self._residuals(g)
        if not admits(p_trend := self._p_value_among_trends(candidate, whole)):
            is_news = variables_of([g]) - variables_of(given) if is_linear else len(terms) == 2
            return (Kind.TREND, p_trend) if is_news and candidate.score < 0.25 else None
        new = residuals_of(g, self._stretches, given) if given else whole
        if not admits(p) and (whole.is_exact or holds_to_noise(terms, new)):
            p = p_value(Hypothesis.PERSISTENCE)
        if not admits(p := max(p, p_trend)):
            return None
        earlier = [self._residuals(law) for law in given]
        if not whole.is_finely_exact and is_incidental(terms, whole, new, earlier):
            return Kind.APPROXIMATE, p
        return kind_of(terms, whole, new), p

    def _p_value_among_trends(self, candidate: Candidate, whole: Residuals) -> float:
        """Variables that move one way must also beat unrelated ones that do. Else this is 0."""
        if whole.is_finely_exact:
            return 0.0
        terms, subset = self._terms(candidate), candidate.subset
        # Every row counts here, as two steps differ only in the few rows between them.
        ratio = self._null.ratio(self._formula(candidate), variance=np.var)
        p = self._evidence.p_value(ratio, subset, Hypothesis.TREND) if follows_time(whole) else 0.0
        if moves_one_way(whole) and not is_total(terms, candidate.coefficients):
            # A whole tier follows any two such curves, so only g's own terms compete.
            own = np.arange(len(terms))
            null = SearchNull(self._null, Features(terms, self._null.series.names), [own])
            p = max(p, RIVALS * null.p_value(ratio, own.tolist(), Hypothesis.COURSE))
        return self._budget.corrected(p)

    def _finding(
        self, candidate: Candidate, kind: Kind, p_value: float, given: list[Formula]
    ) -> Relation | None:
        """The candidate, fitted. None if the fit falls back onto a known law, or is too loose."""
        fit, sample = self._fit(candidate), self._null.series
        slopes = gradient(fit.formula, sample.names, sample.values, sample.spread)
        independence = Known(given, sample, sample.spread).independence(slopes)
        if fit.tightness > LOOSEST or independence < candidate.independence / 3:
            return None
        residuals = residuals_of(fit.formula, self._series)
        if kind.is_law and residuals.is_exact:
            kind = kind_of(fit.terms, residuals, residuals)
        self._sources[fit.formula] = candidate
        return Relation(fit, residuals, p_value, kind)

    def _fit(self, candidate: Candidate) -> Estimate:
        def fit(terms: Sequence[Formula], start: Floats) -> Estimate:
            rng = stream(self._options.seed, "fit")
            return fit_terms(self._series, terms, start, self._options.surrogates, rng)

        chosen = self._terms(candidate)
        terms, start, optional = expanded(chosen, candidate.coefficients, self.library.own)
        return tidied(fit(terms, start), optional, fit, self._series)

    def _separated(self, found: list[Relation], known: Sequence[Formula]) -> list[Relation]:
        """Each law in its fewest terms given all the others, which undoes any mixture."""
        found = list(found)
        for at, finding in enumerate(found if len(found) > 1 else ()):
            if (
                not finding.kind.is_law
                or self.library.complexity(self._sources[finding.formula].subset) <= 2
            ):
                continue
            others = [*known, *_formulas(found[:at] + found[at + 1 :])]
            used = [term for other in found for term in self._sources[other.formula].subset]
            used += self.library.tiers["linear"].tolist()
            offered = candidates(self._geometry.moments(others), self.library, np.unique(used))
            rivals = [
                candidate
                for candidate in offered
                if candidate.cost < offered[0].cost + (3 if offered[0].score < 1e-6 else 0.01)
                and self._is_simpler(candidate, self._sources[finding.formula])
            ]
            simpler = self._first_that_holds(rivals[:1], others)
            if (
                simpler
                and simpler.kind.is_law
                and simpler.residuals.is_exact >= finding.residuals.is_exact
            ):
                found[at] = replace(simpler, path=_path(offered) | finding.path)
        return found

    def _is_simpler(self, new: Candidate, old: Candidate) -> bool:
        complexity = self.library.complexity
        return bool(complexity(new.subset) < complexity(old.subset) - 1e-9)

    def _lies_within_a_group(self, candidate: Candidate) -> bool:
        variables = variables_of([self._formula(candidate)])
        return any(variables <= set(group) for group in self._options.surrogates.groups)

    def _formula(self, candidate: Candidate) -> Formula:
        return combine(candidate.coefficients, self._terms(candidate))

    def _terms(self, candidate: Candidate) -> list[Formula]:
        return [self.library.terms[at] for at in candidate.subset]


def _formulas(found: Sequence[Relation]) -> list[Formula]:
    return [finding.formula for finding in found]


def _path(offered: Sequence[Candidate]) -> dict[int, float]:
    worst_first = sorted(offered, key=lambda candidate: -candidate.score)
    return {len(candidate.subset): candidate.score for candidate in worst_first}


def _screened(library: Library) -> list[int]:
    """The terms in which outliers are looked for. High powers would single out sound rows."""
    return [
        at
        for at, term in enumerate(library.terms)
        if not term.is_polynomial() or sympy.total_degree(term) <= 2
    ]


def _without_outliers(series: Series, features: Floats) -> Series:
    kept = series.take(ordinary_rows(series, features))
    return kept if (kept.spread > 0).sum() == (series.spread > 0).sum() else series
