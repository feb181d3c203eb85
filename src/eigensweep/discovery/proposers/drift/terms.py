"""Drifting formulas: the usual search for few terms, scored by errors of prediction."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import BREAKS_AT, robust_deviation
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import unbroken
from eigensweep.discovery.expressions.formulas import Formula, variables_of
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.drift.fitting import fit_errors
from eigensweep.discovery.proposers.drift.forecasts import Forecasts
from eigensweep.discovery.proposers.drift.predictor import Predictor
from eigensweep.discovery.proposers.drift.proposer import Tracked, is_promising
from eigensweep.discovery.proposers.terms.library import build_library
from eigensweep.discovery.proposers.terms.moments import FLOOR, Moments
from eigensweep.discovery.proposers.terms.proposer import as_proposal
from eigensweep.discovery.proposers.terms.search import Candidate, candidates
from eigensweep.discovery.proposers.terms.tidying import expanded
from eigensweep.discovery.relation import Estimate
from eigensweep.iras.steps import whitener

TRIED = 12
CREDIT = 4
"""Errors on the surrogates count up to this many times g's variance on the data. Else a g that
vanishes on the data and soars beside them would win, as in Remark 1."""


class DriftingTerms:
    """Proposes combinations of the terms that `discover` offers."""

    def __init__(self, series: Series, options: Options) -> None:
        self._library = build_library(unbroken(series, 20_000), options.terms)

    def propose(
        self, forecasts: Forecasts, predictor: Predictor, known: Sequence[Formula]
    ) -> list[Tracked]:
        """The search runs twice: the first g shows how its set point is best predicted."""
        first = self._search(forecasts, predictor, known)
        return first and (self._search(forecasts, first[0].predictor, known) or first)

    def finish(
        self, proposal: Tracked, forecasts: Forecasts, known: Sequence[Formula]
    ) -> tuple[Tracked, Estimate]:
        """Coefficients from all rows, by IRAS on the errors of prediction."""
        best = proposal.proposal
        terms, theta, _ = expanded(best.terms, best.coefficients, self._library.own)
        predictor = proposal.predictor.fitted(forecasts.series, forecasts.values(proposal.g))
        data, drawn = forecasts.errors(terms, predictor)
        sound = np.abs(theta @ data) <= BREAKS_AT * robust_deviation(theta @ data)
        rows = forecasts.series.take(predictor.targets(forecasts.series)[sound])
        fit = fit_errors(rows, terms, data[:, sound], drawn)
        if _peaks_in_the_middle(forecasts.series, forecasts.values(fit.formula)):
            fit = replace(
                fit, coefficients=-fit.coefficients, plain_coefficients=-fit.plain_coefficients
            )
        return Tracked(
            replace(best, terms=fit.terms, coefficients=fit.coefficients), predictor
        ), fit

    def _search(
        self, forecasts: Forecasts, predictor: Predictor, known: Sequence[Formula]
    ) -> list[Tracked]:
        library = self._library
        offered = candidates(_moments(forecasts, library.terms, predictor, known), library)
        whole = (c for c in offered if not self._holds_a_ripple(c, forecasts, predictor))
        proposals = [as_proposal(candidate, library) for candidate in islice(whole, TRIED)]
        for best in sorted(proposals, key=lambda proposal: proposal.rank):
            fitted = predictor.fitted(forecasts.series, forecasts.values(best.formula))
            is_concise = best.size <= 2 * len(variables_of(best.terms))
            if is_concise and is_promising(forecasts, best.formula, fitted, known):
                rivals = (Tracked(other, fitted) for other in proposals if other is not best)
                return [Tracked(best, fitted), *rivals]
        return []

    def _holds_a_ripple(
        self, candidate: Candidate, forecasts: Forecasts, predictor: Predictor
    ) -> bool:
        """Whether a term moves g less than g drifts within the horizon.

        Friction acts in fits and starts, which a small term such as x·v can smooth. That term
        describes the leak, and is no part of what leaks.
        """
        series, terms = forecasts.series, self._library.terms
        parts = forecasts.features([terms[at] for at in candidate.subset])
        parts = series.centred(parts) * candidate.coefficients[:, None]
        step = series.differences(series.trend(parts.sum(axis=0)), 1, predictor.horizon)
        return bool(parts.std(axis=1).min() < np.sqrt(np.mean(step**2)))


def _peaks_in_the_middle(series: Series, values: Floats) -> bool:
    """Whether g is the negative of something like an energy."""
    standard = (series.values - series.values.mean(axis=1, keepdims=True)) / series.spread[:, None]
    return bool(np.corrcoef(values, np.sum(standard**2, axis=0))[0, 1] < -0.5)


def _moments(
    forecasts: Forecasts, terms: Sequence[Formula], predictor: Predictor, known: Sequence[Formula]
) -> Moments:
    """Errors on the data against those on the surrogates that known laws do not explain."""
    explaining = [*known, *(first * second for first in known for second in known)]
    data, drawn = forecasts.errors([*terms, *explaining], predictor)
    scale = drawn.std(axis=1)
    scale[scale == 0] = 1
    data, drawn, count = data / scale[:, None], drawn / scale[:, None], len(terms)
    whole = _covariance(drawn)
    shared = whole[:count, count:]
    explained = shared @ np.linalg.pinv(whole[count:, count:]) @ shared.T
    own = forecasts.series.centred(forecasts.features(terms)) / scale[:count, None]
    scatter, limit = _covariance(data[:count]), CREDIT * _covariance(own)
    slope = _lesser(whole[:count, :count] - explained, limit)
    return Moments(
        scatter=scatter,
        slope=slope,
        whole_slope=_lesser(whole[:count, :count], limit),
        bend=np.zeros_like(slope),
        steps=_covariance(np.diff(data[:count])) / 2,
        scale=scale[:count],
        freedom=data.shape[1],
        row_by_row=lambda at, theta: float(
            theta @ scatter[np.ix_(at, at)] @ theta / abs(theta @ slope[np.ix_(at, at)] @ theta)
        ),
    )


def _lesser(first: Floats, second: Floats) -> Floats:
    """The parallel sum: a quadratic form that is near the smaller of two, and below both."""
    white = whitener(first + second)
    shares, turn = np.linalg.eigh(white.T @ second @ white)
    back = (first + second) @ white @ turn
    return (back * np.clip(shares * (1 - shares), 0, None)) @ back.T


def _covariance(rows: Floats) -> Floats:
    products = rows @ rows.T / rows.shape[1]
    return products + FLOOR * max(np.trace(products), 1) * np.eye(len(rows))
