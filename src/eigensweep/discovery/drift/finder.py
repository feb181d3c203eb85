"""One drifting quantity after another, for any model of g."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.holdout import chance, split, unbroken
from eigensweep.discovery.data.outliers import BREAKS_AT, Mask, plausible_rows, robust_deviation
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.drift.course import describe
from eigensweep.discovery.drift.predictor import Predictor, first_guesses, horizons
from eigensweep.discovery.drift.trial import Trial
from eigensweep.discovery.evidence.p_values import Null, draws_for
from eigensweep.discovery.expressions.formulas import Formula, combine, variables_of
from eigensweep.discovery.proposers.neural.network import Network, rank_agreement
from eigensweep.discovery.proposers.terms.finder import Settings
from eigensweep.discovery.proposers.terms.fitting import Fit
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.residuals import Residuals, residuals_of
from eigensweep.discovery.results.law import Kind
from eigensweep.discovery.verdict import LOOSEST

USED_ROWS = 30_000
TESTED_ROWS = 4000
MIN_ROWS, MIN_LENGTH = 60, 20
SHADOW = 0.15
MIN_EXPLAINED = 0.4
"""The share of its variance that a quantity's past must predict, if it is to count as drifting."""


@dataclass(frozen=True)
class Proposal:
    """A g with its predictor. `path` is the least score for each number of terms."""

    terms: Sequence[Formula]
    coefficients: Floats
    predictor: Predictor
    path: dict[int, float] = field(default_factory=dict)
    network: Network | None = None

    @property
    def g(self) -> Formula:
        return combine(self.coefficients, self.terms)


class Proposer(Protocol):
    def propose(
        self, trial: Trial, predictor: Predictor, known: Sequence[Formula]
    ) -> Proposal | None:
        """The best promising g, starting from this predictor."""

    def finish(
        self, proposal: Proposal, trial: Trial, known: Sequence[Formula]
    ) -> tuple[Proposal, Fit]:
        """An established g, fitted to all the rows."""


def is_promising(trial: Trial, g: Formula, predictor: Predictor, known: Sequence[Formula]) -> bool:
    """Whether g's past predicts much of it, and does so better than on the surrogates."""
    return (
        predictor.explained(trial.series, trial.values(g)) > MIN_EXPLAINED
        and trial.ratio(g, predictor) < LOOSEST**2
        and trial.outlasts(g, predictor)
        and trial.is_new(g, predictor, known)
    )


class DriftFinder:
    """Searches some trajectories and tests on the others, so the p-value covers the search.

    Each horizon gets an equal share of the level. `searches` is how many share the user's level.
    """

    def __init__(self, series: Series, settings: Settings, searches: int = 1) -> None:
        series = unbroken(series, USED_ROWS)
        self._series, self._settings = series.take(plausible_rows(series)), settings
        self._searches = searches
        self._searched, self._tested = split(self._series)
        is_enough = len(self._series) >= MIN_ROWS and np.median(self._series.lengths) >= MIN_LENGTH
        self._horizons = self._fitting(horizons(self._searched)) if is_enough else []

    def drifts(self, g: Formula) -> bool:
        """Whether the past of a law that seemed constant predicts its departures."""
        if not variables_of([g]) <= set(self._series.names) or not self._horizons:
            return False
        values = self._whole.values(g)
        predictor = Predictor(self._horizons[0]).fitted(self._series, values)
        is_exact = residuals_of(g, self._series).distance < 1e-6
        return not is_exact and predictor.explained(self._series, values) > MIN_EXPLAINED

    def shadows(self, g: Formula, law: Relation) -> bool:
        """Whether a loosely constant g may owe its tightness to a drifting law.

        A set point on a fixed course moves its variables together, so their differences hold still.
        """
        variables, drifting = variables_of([g]), law.fit.formula
        if not variables & variables_of([drifting]) or not variables <= set(self._series.names):
            return False
        if law.drift and law.drift.form != "wander":
            return True
        return rank_agreement(*self._series.centred(self._whole.features([g, drifting]))) > SHADOW

    def find(self, proposer: Proposer, known: Sequence[Formula], most: int = 100) -> list[Relation]:
        found: list[Relation] = []
        for _ in range(min(most, len(self._series.names) - 1 - len(known))):
            relation = self._next(proposer, [*known, *(law.fit.formula for law in found)])
            if relation is None:
                break
            found.append(relation)
        return found

    def _next(self, proposer: Proposer, known: Sequence[Formula]) -> Relation | None:
        for horizon in self._horizons:
            trial = Trial(self._searched, self._settings)
            guesses = first_guesses(self._searched, horizon)
            proposals = filter(None, (proposer.propose(trial, guess, known) for guess in guesses))
            best = next(proposals, None)  # a cycle has more freedom to fit by chance
            if best and (p_value := self._p_value(best, known)) <= self._settings.significance:
                relation = self._relation(*proposer.finish(best, self._whole, known), p_value)
                if relation.drift and relation.drift.is_slow:
                    return relation
        return None

    def _p_value(self, proposal: Proposal, known: Sequence[Formula]) -> float:
        g, predictor, settings = proposal.g, proposal.predictor, self._settings
        held_out = Trial(self._tested, settings)
        if held_out.ratio(g, predictor) > LOOSEST**2 or not held_out.is_new(g, predictor, known):
            return 1.0
        draws = draws_for(settings.significance / len(self._horizons))
        tested = _first_rows(self._tested, max(TESTED_ROWS, 40 * predictor.reach))
        null = Null(tested, settings.surrogates, draws, settings.seed, rows=len(tested))
        trial = Trial(null.series, settings, TESTED_ROWS)
        return len(self._horizons) * chance(null, lambda values: trial.ratio(g, predictor, values))

    def _relation(self, proposal: Proposal, fit: Fit, p_value: float) -> Relation:
        series, predictor, values = self._series, proposal.predictor, self._whole.values(proposal.g)
        rows = predictor.targets(series)
        plain = residuals_of(proposal.g, series.take(rows))
        errors = predictor.errors(series, values)[np.isin(series.row[rows], plain.series.row)]
        explained = predictor.explained(series, values)
        return Relation(
            fit,
            Tracking(plain.series, plain.values, plain.slopes, plain.spread, errors=errors),
            min(p_value * self._searches, 1),
            Kind.DRIFTING,
            proposal.path,
            proposal.network,
            describe(proposal.g, series, values, predictor.horizon, explained),
        )

    def _fitting(self, horizons: list[int]) -> list[int]:
        """Shortened where the rows to test on leave no room for them."""
        longest = max(int(np.median(self._tested.lengths)) // 8, 1)
        return list(dict.fromkeys(min(horizon, longest) for horizon in horizons))

    @cached_property
    def _whole(self) -> Trial:
        return Trial(self._series, self._settings, 2 * USED_ROWS)


@dataclass(frozen=True, kw_only=True)
class Tracking(Residuals):
    """Residuals about a moving set point: a departure is an error of prediction."""

    errors: Floats

    @cached_property
    def departures(self) -> Floats:
        return self.errors

    @cached_property
    def broken(self) -> Mask:
        errors = self.errors * np.sqrt(self.weights)
        own = self.series.per_row(self.series.medians(np.abs(errors))) / 0.6745
        return np.abs(errors) > BREAKS_AT * np.maximum(robust_deviation(errors), own)


def _first_rows(series: Series, count: int) -> Series:
    """Whole trajectories, until they hold that many rows."""
    return series.take(series.per_row(series.starts < count))
