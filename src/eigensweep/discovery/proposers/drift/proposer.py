"""One drifting quantity after another, for any model of g."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import BREAKS_AT, Mask, plausible_rows, robust_deviation
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import chance, split, unbroken
from eigensweep.discovery.evidence.p_values import Null
from eigensweep.discovery.expressions.formulas import Formula, combine, variables_of
from eigensweep.discovery.expressions.network import Network, rank_agreement
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.drift.course import describe
from eigensweep.discovery.proposers.drift.forecasts import Forecasts
from eigensweep.discovery.proposers.drift.predictor import Predictor, first_guesses, horizons
from eigensweep.discovery.relation import Estimate, Kind, Relation
from eigensweep.discovery.residuals import Residuals, residuals_of
from eigensweep.discovery.verdict import LOOSEST

USED_ROWS = 30_000
TESTED_ROWS = 4000
MIN_ROWS, MIN_LENGTH = 60, 20
SHADOW = 0.15
MIN_EXPLAINED = 0.4
"""The share of its variance that a quantity's past must predict, if it is to count as drifting."""


@dataclass(frozen=True)
class Tracked:
    """A g with its predictor. `path` is the least score for each number of terms."""

    terms: Sequence[Formula]
    coefficients: Floats
    predictor: Predictor
    path: dict[int, float] = field(default_factory=dict)
    network: Network | None = None

    @property
    def g(self) -> Formula:
        return combine(self.coefficients, self.terms)


class Model(Protocol):
    def propose(
        self, forecasts: Forecasts, predictor: Predictor, known: Sequence[Formula]
    ) -> Tracked | None:
        """The best promising g, starting from this predictor."""

    def finish(
        self, proposal: Tracked, forecasts: Forecasts, known: Sequence[Formula]
    ) -> tuple[Tracked, Estimate]:
        """An established g, fitted to all the rows."""


def is_promising(
    forecasts: Forecasts, g: Formula, predictor: Predictor, known: Sequence[Formula]
) -> bool:
    """Whether g's past predicts much of it, and does so better than on the surrogates."""
    return (
        predictor.explained(forecasts.series, forecasts.values(g)) > MIN_EXPLAINED
        and forecasts.ratio(g, predictor) < LOOSEST**2
        and forecasts.outlasts(g, predictor)
        and forecasts.is_new(g, predictor, known)
    )


class DriftProposer:
    """Searches some trajectories and tests on the others, so the p-value covers the search.

    Each horizon gets an equal share of the significance level.
    """

    def __init__(self, series: Series, model: Model, options: Options) -> None:
        series = unbroken(series, USED_ROWS)
        self._series, self._options = series.take(plausible_rows(series)), options
        self._model = model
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
        variables, drifting = variables_of([g]), law.formula
        if not variables & variables_of([drifting]) or not variables <= set(self._series.names):
            return False
        if law.drift and law.drift.form != "wander":
            return True
        return rank_agreement(*self._series.centred(self._whole.features([g, drifting]))) > SHADOW

    def next_relation(self, known: Sequence[Formula]) -> Relation | None:
        for horizon in self._horizons:
            forecasts = Forecasts(self._searched, self._options)
            guesses = first_guesses(self._searched, horizon)
            proposals = filter(
                None, (self._model.propose(forecasts, guess, known) for guess in guesses)
            )
            best = next(proposals, None)  # a cycle has more freedom to fit by chance
            if best and self._options.budget.admits(p_value := self._p_value(best, known)):
                relation = self._relation(*self._model.finish(best, self._whole, known), p_value)
                if relation.drift and relation.drift.is_slow:
                    return relation
        return None

    def _p_value(self, proposal: Tracked, known: Sequence[Formula]) -> float:
        g, predictor, options = proposal.g, proposal.predictor, self._options
        held_out = Forecasts(self._tested, options)
        if held_out.ratio(g, predictor) > LOOSEST**2 or not held_out.is_new(g, predictor, known):
            return 1.0
        budget = options.budget.split(len(self._horizons))
        tested = _first_rows(self._tested, max(TESTED_ROWS, 40 * predictor.reach))
        null = Null(tested, options.surrogates, budget.draws, options.seed, rows=len(tested))
        forecasts = Forecasts(null.series, options, TESTED_ROWS)
        return budget.corrected(chance(null, lambda values: forecasts.ratio(g, predictor, values)))

    def _relation(self, proposal: Tracked, fit: Estimate, p_value: float) -> Relation:
        series, predictor, values = self._series, proposal.predictor, self._whole.values(proposal.g)
        rows = predictor.targets(series)
        plain = residuals_of(proposal.g, series.take(rows))
        errors = predictor.errors(series, values)[np.isin(series.row[rows], plain.series.row)]
        explained = predictor.explained(series, values)
        return Relation(
            fit,
            Tracking(plain.series, plain.values, plain.slopes, plain.spread, errors=errors),
            p_value,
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
    def _whole(self) -> Forecasts:
        return Forecasts(self._series, self._options, 2 * USED_ROWS)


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
