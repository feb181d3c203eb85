"""The errors of predicting any g on a series, beside those on its surrogates."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.outliers import clipped_variance
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient
from eigensweep.discovery.known import Known
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.drift.predictor import (
    DISTINCT,
    Predictor,
    memories,
    shifted,
    shifts,
)
from eigensweep.streams import stream

SURROGATE_ROWS = 16_000
MIN_INDEPENDENCE = 0.02


class Forecasts:
    """A series with surrogates that keep the course of each variable."""

    def __init__(self, series: Series, options: Options, rows: int = SURROGATE_ROWS) -> None:
        self.series = series
        self._copies = int(np.clip(rows // len(series), 1, 40))
        groups = options.surrogates.positions(series.names)
        self._sources = shifts(series, groups, self._copies, stream(options.seed, "shifts"))

    @cached_property
    def surrogates(self) -> Floats:
        return shifted(self.series.values, self._sources)

    @cached_property
    def _memories(self) -> Integers:
        return memories(self.series)

    def values(self, g: Formula) -> Floats:
        return self.features([g])[0]

    def features(self, formulas: Sequence[Formula]) -> Floats:
        return self._evaluate(Features(formulas, self.series.names), self.series.values)[:, 0]

    def errors(
        self, formulas: Sequence[Formula], predictor: Predictor, values: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """(formula, row) on the data or on a null draw, and likewise on its surrogates."""
        features, series = Features(formulas, self.series.names), self.series
        values = series.values if values is None else values
        on_data = predictor.errors(series, self._evaluate(features, values)[:, 0])
        drawn = self._evaluate(features, shifted(values, self._sources))
        return on_data, predictor.errors(series, drawn, shifted=True).reshape(len(formulas), -1)

    def ratio(self, g: Formula, predictor: Predictor, values: Floats | None = None) -> float:
        """IRAS's ratio (3) for errors of prediction. It is near 1 for any g of one variable."""
        on_data, on_surrogates = map(clipped_variance, self.errors([g], predictor, values))
        return on_data / on_surrogates if on_surrogates else 1.0

    def outlasts(self, g: Formula, predictor: Predictor) -> bool:
        """Whether g is predicted further ahead than its own variables remember."""
        series = self.series
        slopes = gradient(g, series.names, series.values, series.spread)
        shares = np.mean(np.nan_to_num(slopes) ** 2, axis=1) + 1e-300
        memory = np.exp(np.average(np.log(self._memories), weights=shares))
        return bool(memory <= 1.01 * DISTINCT * predictor.horizon)

    def is_new(self, g: Formula, predictor: Predictor, known: Sequence[Formula]) -> bool:
        """Whether what g adds to the known laws is predicted better than its variables are."""
        if not known:
            return True
        series = self.series
        own_errors = predictor.errors(series, series.values).std(axis=1) + 1e-9 * series.spread
        slopes = np.nan_to_num(gradient(g, series.names, series.values, own_errors))
        given = Known(known, series, own_errors)
        unrelated = np.mean(np.sum(given.across(slopes) ** 2, axis=0))
        error = np.var(predictor.errors(series, self.values(g)))
        return given.independence(slopes) > MIN_INDEPENDENCE and bool(error < unrelated / 2)

    def _evaluate(self, features: Features, values: Floats) -> Floats:
        """(formula, copy, row). Outside its domain, a formula keeps its last value."""
        found = features(values).reshape(len(features.formulas), -1, len(self.series))
        if np.isnan(found).any():
            rows = np.where(np.isnan(found), 0, np.arange(len(self.series)))
            found = np.take_along_axis(found, np.maximum.accumulate(rows, axis=-1), axis=-1)
        return np.nan_to_num(found)
