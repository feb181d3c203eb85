"""One drifting quantity after another, for any model of g."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import BREAKS_AT, Mask, plausible_rows, robust_deviation
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import split, unbroken
from eigensweep.discovery.evidence.nulls import Spectra, tail_probability
from eigensweep.discovery.expressions.formulas import Formula, variables_of
from eigensweep.discovery.expressions.network import Network
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.proposers.drift.course import describe
from eigensweep.discovery.proposers.drift.forecasts import Forecasts
from eigensweep.discovery.proposers.drift.predictor import (
    MAX_GAIN,
    Predictor,
    first_guesses,
    horizons,
)
from eigensweep.discovery.relation import Drift, Estimate, Relation
from eigensweep.discovery.residuals import Residuals, residuals_of

USED_ROWS = 30_000
TESTED_ROWS = 4000
MIN_ROWS, MIN_LENGTH = 60, 20
LOOSEST = 0.9
"""The most that a drifting quantity's errors may be of those on its surrogates."""
MIN_EXPLAINED = 0.4
"""The share of its variance that a quantity's past must predict, if it is to count as drifting."""


@dataclass(frozen=True)
class Tracked:
    """A proposal with the predictor of its set point."""

    proposal: Proposal
    predictor: Predictor
    network: Network | None = None

    @property
    def g(self) -> Formula:
        return self.proposal.formula


class Model(Protocol):
    def propose(
        self, forecasts: Forecasts, predictor: Predictor, known: Sequence[Formula]
    ) -> list[Tracked]:
        """The best promising g and then its rivals, starting from this predictor."""

    def finish(
        self, proposal: Tracked, forecasts: Forecasts, known: Sequence[Formula]
    ) -> tuple[Tracked, Estimate]:
        """An established g, fitted to all the rows."""


def is_promising(
    forecasts: Forecasts, g: Formula, predictor: Predictor, known: Sequence[Formula]
) -> bool:
    """Whether g's past predicts much of it, and does so better than on the surrogates."""
    return (
        predictor.gains != (MAX_GAIN,)
        and predictor.explained(forecasts.series, forecasts.values(g)) > MIN_EXPLAINED
        and forecasts.ratio(g, predictor) < LOOSEST**2
        and forecasts.outlasts(g, predictor)
        and forecasts.is_new(g, predictor, known)
    )


class DriftSearch:
    """Searches some trajectories and tests on the others, so the p-value covers the search."""

    def __init__(self, series: Series, options: Options) -> None:
        series = unbroken(series, USED_ROWS)
        self.series, self.options = series.take(plausible_rows(series)), options
        self.searched, self._tested = split(self.series)
        is_enough = len(self.series) >= MIN_ROWS and np.median(self.series.lengths) >= MIN_LENGTH
        self._horizons = self._fitting(horizons(self.searched)) if is_enough else []

    def proposers(self, model: Model) -> list[DriftProposer]:
        return [DriftProposer(self, model, horizon) for horizon in self._horizons]

    def is_predictable(self, g: Formula) -> bool:
        """Whether the past of a law that seemed constant predicts its departures."""
        if not variables_of([g]) <= set(self.series.names) or not self._horizons:
            return False
        values = self.whole.values(g)
        predictor = Predictor(self._horizons[0]).fitted(self.series, values)
        is_exact = residuals_of(g, self.series).distance < 1e-6
        return not is_exact and predictor.explained(self.series, values) > MIN_EXPLAINED

    def confirm(self, tracked: Tracked, known: Sequence[Formula]) -> tuple[float, float]:
        """The surrogates are out of step already, so no null of other paces is needed."""
        g, predictor, options = tracked.g, tracked.predictor, self.options
        held_out = Forecasts(self._tested, options)
        if held_out.ratio(g, predictor) > LOOSEST**2 or not held_out.is_new(g, predictor, known):
            return 1.0, 0.0
        tested = _first_rows(self._tested, max(TESTED_ROWS, 40 * predictor.reach))
        null = Spectra(tested, options, rows=len(tested))
        forecasts, draws = Forecasts(null.series, options, TESTED_ROWS), null.draws(tested.names)
        drawn = np.array([forecasts.ratio(g, predictor, draw) for draw in draws.swapaxes(0, 1)])
        return len(self._horizons) * tail_probability(forecasts.ratio(g, predictor), drawn), 0.0

    def drift(self, tracked: Tracked) -> Drift:
        values, predictor = self.whole.values(tracked.g), tracked.predictor
        explained = predictor.explained(self.series, values)
        return describe(tracked.g, self.series, values, predictor.horizon, explained)

    def _fitting(self, horizons: list[int]) -> list[int]:
        """Shortened where the rows to test on leave no room for them."""
        longest = max(int(np.median(self._tested.lengths)) // 8, 1)
        return list(dict.fromkeys(min(horizon, longest) for horizon in horizons))

    @cached_property
    def whole(self) -> Forecasts:
        return Forecasts(self.series, self.options, 2 * USED_ROWS)


class DriftProposer:
    """Proposes quantities that their own past predicts one `horizon` ahead."""

    def __init__(self, search: DriftSearch, model: Model, horizon: int) -> None:
        self._search, self._model, self._horizon = search, model, horizon
        self._tracked: dict[Proposal, Tracked] = {}

    def propose(self, known: Sequence[Formula]) -> Iterator[Proposal]:
        """Only the best is confirmed. The others are its rivals."""
        search = self._search
        forecasts = Forecasts(search.searched, search.options)
        # A cycle comes last, as it has more freedom to fit by chance.
        for guess in first_guesses(search.searched, self._horizon):
            if offered := self._model.propose(forecasts, guess, known):
                best, *rivals = offered
                if search.drift(best).is_slow:
                    confirm = partial(search.confirm, best, known)
                    proposal = replace(best.proposal, drifts=True, confirm=confirm)
                    self._tracked[proposal] = best
                    yield proposal
                    yield from (
                        replace(rival.proposal, drifts=True, confirm=lambda: (1, 1))
                        for rival in rivals
                    )
                return

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        series, whole = self._search.series, self._search.whole
        tracked, estimate = self._model.finish(self._tracked[proposal], whole, known)
        rows = tracked.predictor.targets(series)
        plain = residuals_of(tracked.g, series.take(rows))
        errors = tracked.predictor.errors(series, whole.values(tracked.g))
        errors = errors[np.isin(series.row[rows], plain.series.row)]
        residuals = Tracking(plain.series, plain.values, plain.slopes, plain.spread, errors=errors)
        return Relation(
            estimate, residuals, network=tracked.network, drift=self._search.drift(tracked)
        )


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
