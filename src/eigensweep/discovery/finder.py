"""One law after another from a part of the data without gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.evidence import Keeps, Null, SearchNull, draws_for
from eigensweep.discovery.fitting import Fit, fit_terms
from eigensweep.discovery.formulas import Features, Formula, combine, variables_of
from eigensweep.discovery.law import Kind
from eigensweep.discovery.library import Library, build_library
from eigensweep.discovery.moments import Geometry
from eigensweep.discovery.outliers import ordinary_rows
from eigensweep.discovery.residuals import Residuals, residuals_of
from eigensweep.discovery.search import Candidate, candidates
from eigensweep.discovery.series import Series
from eigensweep.discovery.surrogates import Surrogates
from eigensweep.discovery.tidying import expanded, tidied
from eigensweep.discovery.verdict import LOOSEST, follows_time, holds_to_noise, kind_of
from eigensweep.streams import stream

SEARCHED_VALUES = 1_500_000
SEARCHED_ROWS = 40_000
ATTEMPTS = 3


@dataclass(frozen=True)
class Settings:
    terms: Sequence[Formula] = ()
    surrogates: Surrogates = Surrogates()  # noqa: RUF009
    significance: float = 0.05
    seed: int = 0


@dataclass(frozen=True)
class Finding:
    """A fitted relation with its evidence. `path` is the least score for each number of terms."""

    candidate: Candidate
    fit: Fit
    residuals: Residuals
    p_value: float
    kind: Kind
    path: dict[int, float]


class Finder:
    """Searches `view`, and fits on all the rows of `series` that a law can use.

    With several views, each gets an equal share of the significance level.
    """

    def __init__(self, series: Series, view: Series, settings: Settings, views: int = 1) -> None:
        self._series, self._settings, self._views = series, settings, views
        self.names = set(view.names)
        rng = stream(settings.seed, "search")
        sample = view.thinned(SEARCHED_ROWS, rng)
        sample = _without_outliers(sample, sample.values)
        self.library = library = build_library(sample, settings.terms)
        sample = sample.thinned(SEARCHED_VALUES // len(library.terms), rng)
        terms = library.features(sample.values)
        defined = ~np.isnan(terms.sum(axis=0))
        sample = _without_outliers(sample.take(defined), terms[_screened(library)][:, defined])
        self._geometry = Geometry(sample, library.features, rng)
        draws = draws_for(settings.significance / views)
        self._null = Null(view, settings.surrogates, draws, settings.seed)
        self._evidence = SearchNull(self._null, library.features, list(library.tiers.values()))

    def find(self, known: Sequence[Formula]) -> list[Finding]:
        """The laws that are independent of those known, then the best relation that is no law."""
        known = [g for g in known if variables_of([g]) <= self.names]
        found: list[Finding] = []
        while len(known) + len(found) < len(self.names) - 1:
            offered = candidates(self._geometry.moments(known + _formulas(found)), self.library)
            if offered and self._lies_within_a_group(offered[0]):
                known.append(self._formula(offered[0]))
                continue
            finding = self._first_that_holds(offered)
            if finding is None:
                break
            if finding.kind is Kind.APPROXIMATE:
                return [*self._separated(found, known), finding]
            found.append(finding)
        return self._separated(found, known)

    def _first_that_holds(self, offered: list[Candidate]) -> Finding | None:
        """Tries the cheapest significant candidate of a few tiers."""
        tried: dict[str, Finding] = {}
        for candidate in offered:
            if candidate.tier in tried or candidate.score > LOOSEST**2:
                continue
            if finding := self._examine(candidate, offered):
                if finding.kind is not Kind.APPROXIMATE:
                    return finding
                tried[candidate.tier] = finding
                if len(tried) == ATTEMPTS:
                    break
        return min(tried.values(), key=lambda finding: len(finding.fit.terms), default=None)

    def _examine(self, candidate: Candidate, offered: list[Candidate]) -> Finding | None:
        g, level = self._formula(candidate), self._settings.significance
        if self._null.ratio(Features([g], self._null.series.names)) > LOOSEST**2:
            return None

        def p_value(keeps: Keeps) -> float:
            chance = self._evidence.p_value(g, candidate.subset, candidate.independence, keeps)
            return min(self._views * chance, 1.0)

        rough = residuals_of(g, self._null.series)
        p = p_value(
            Keeps.PERSISTENCE if holds_to_noise(rough, len(candidate.subset)) else Keeps.SPECTRUM
        )
        if p > level:
            return None
        fit = self._fit(candidate)
        if fit.tightness > LOOSEST:
            return None
        residuals = residuals_of(fit.formula, self._series)
        kind = kind_of(fit.terms, residuals)
        if follows_time(rough) and p_value(Keeps.TREND) > level:
            kind = Kind.TREND
        path: dict[int, float] = {}
        for other in sorted(offered, key=lambda other: -other.score):
            path[len(other.subset)] = other.score
        return Finding(candidate, fit, residuals, p, kind, path)

    def _fit(self, candidate: Candidate) -> Fit:
        def fit(terms: Sequence[Formula], start: Floats) -> Fit:
            rng = stream(self._settings.seed, "fit")
            return fit_terms(self._series, terms, start, self._settings.surrogates, rng)

        chosen = [self.library.terms[at] for at in candidate.subset]
        terms, start, optional = expanded(chosen, candidate.coefficients, self.library.own)
        return tidied(fit(terms, start), optional, fit, self._series)

    def _separated(self, found: list[Finding], known: Sequence[Formula]) -> list[Finding]:
        """Each law in its fewest terms given all the others, which undoes any mixture."""
        found = list(found)
        for at, finding in enumerate(found if len(found) > 1 else ()):
            others = [*known, *_formulas(found[:at] + found[at + 1 :])]
            used = np.unique([term for other in found for term in other.candidate.subset])
            offered = candidates(self._geometry.moments(others), self.library, within=used)
            if offered and self._is_simpler(offered[0], finding.candidate):
                simpler = self._examine(offered[0], offered)
                if simpler and simpler.kind is not Kind.APPROXIMATE:
                    found[at] = replace(simpler, path=finding.path | simpler.path)
        return found

    def _is_simpler(self, new: Candidate, old: Candidate) -> bool:
        complexity = self.library.complexity
        return bool(complexity[list(new.subset)].sum() < complexity[list(old.subset)].sum() - 1e-9)

    def _lies_within_a_group(self, candidate: Candidate) -> bool:
        variables = variables_of([self._formula(candidate)])
        return any(variables <= set(group) for group in self._settings.surrogates.groups)

    def _formula(self, candidate: Candidate) -> Formula:
        return combine(candidate.coefficients, [self.library.terms[at] for at in candidate.subset])


def _formulas(found: Sequence[Finding]) -> list[Formula]:
    return [finding.fit.formula for finding in found]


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
