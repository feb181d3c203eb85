"""Networks that stay constant or drift, one after another, each tested on rows it never saw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigensweep.discovery.data.outliers import clipped_variance, plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import chance, split, unbroken
from eigensweep.discovery.evidence.p_values import Hypothesis, Null
from eigensweep.discovery.expressions.formulas import Formula, gradient
from eigensweep.discovery.expressions.network import Network
from eigensweep.discovery.known import Known
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.drift.forecasts import Forecasts
from eigensweep.discovery.proposers.drift.predictor import Predictor
from eigensweep.discovery.proposers.drift.proposer import Tracked, is_promising
from eigensweep.discovery.proposers.neural.batches import Pool, obeying
from eigensweep.discovery.proposers.neural.gauge import gauged
from eigensweep.discovery.proposers.neural.training import refine, train
from eigensweep.discovery.relation import Estimate, Kind, Relation
from eigensweep.discovery.residuals import Residuals, residuals_of
from eigensweep.discovery.verdict import LOOSEST, follows_time, moves_one_way
from eigensweep.errors import InputError
from eigensweep.streams import stream

MIN_ROWS = 100
TRAINED_ROWS = 40_000
SURROGATE_ROWS = 20_000
TESTED_ROWS = 1000
FURTHER = 0.5
"""The tightness that a further law needs, and so the credit that known laws' errors cannot give."""
MIN_INDEPENDENCE = 0.02
TINY = 0.005
"""A distance from the level sets that is the network's own inaccuracy."""


class NetworkProposer:
    """Networks that stay constant."""

    def __init__(self, series: Series, options: Options, known: int) -> None:
        if series.freedom < MIN_ROWS:
            raise InputError(
                f"model: {len(series)} complete rows are too few for a network: give at least "
                f"{MIN_ROWS + series.starts.size}, or use terms."
            )
        self._series, self._options, self._known = series, options, known

    def next_relation(self, known: Sequence[Formula]) -> Relation | None:
        return _next(self._series, known, self._options, f"g{len(known) - self._known + 1}")


def _next(series: Series, known: Sequence[Formula], options: Options, name: str) -> Relation | None:
    rng = stream(options.seed, "network", name)
    sample = unbroken(series, TRAINED_ROWS)
    sample = sample.take(plausible_rows(sample))

    def pool(part: Series) -> Pool:
        part = part.thinned(SURROGATE_ROWS, rng) if known else part
        copies = int(np.clip(SURROGATE_ROWS // len(part), 1, 50))
        drawn = obeying(known, part, options.surrogates.draw(part, copies, rng))
        return Pool(part, drawn, np.arange(len(part)))

    searched, tested = map(pool, split(sample))
    trained = train(searched, name, rng)
    network, plain = (gauged(n, searched.series.values) for n in (trained.network, trained.plain))
    tightness = _tightness(network, tested)
    if tightness > (FURTHER if known else LOOSEST) or not is_new(
        network.term, known, tested.series
    ):
        return None
    budget = options.budget
    null = Null(tested.series, options.surrogates, budget.draws, options.seed, rows=TESTED_ROWS)
    p_value = budget.corrected(_p_value(network, null, Hypothesis.SPECTRUM))
    if not budget.admits(p_value):
        return None

    final = gauged(refine(trained.network, pool(sample), rng), sample.values)
    new = residuals_of(final.term, series.stretches(TRAINED_ROWS), known)
    kind = _kind(new)
    for hypothesis, applies in (
        (Hypothesis.TREND, follows_time),
        (Hypothesis.COURSE, moves_one_way),
    ):
        if applies(new) and not budget.admits(
            budget.corrected(_p_value(network, null, hypothesis))
        ):
            kind = Kind.TREND
    fit = _as_estimate(final, tightness, _tightness(plain, tested))
    return Relation(fit, residuals_of(final.term, series), p_value, kind, network=final)


def _tightness(network: Network, pool: Pool) -> float:
    series = pool.series
    drawn = network.evaluate(pool.surrogates).reshape(-1, len(series))
    on_data = clipped_variance(series.centred(network.evaluate(series.values)))
    on_surrogates = clipped_variance(series.centred(drawn))
    return float(np.sqrt(on_data / on_surrogates)) if on_surrogates else 1.0


def _p_value(network: Network, null: Null, hypothesis: Hypothesis) -> float:
    """Draws share the data's shuffles, so g's own spread ranks them as the ratio would."""
    return chance(
        null, lambda v: clipped_variance(null.series.centred(network.evaluate(v))), hypothesis
    )


def is_new(g: Formula, known: Sequence[Formula], series: Series) -> bool:
    slopes = gradient(g, series.names, series.values, series.spread)
    return Known(known, series, series.spread).independence(slopes) > MIN_INDEPENDENCE


def _kind(new: Residuals) -> Kind:
    """A network comes near to any smooth curve, so a law must leave nothing but chance."""
    distance, (noise, later, much_later) = new.distance, map(new.noise, (1, 2, 4))
    if np.isnan(later) or distance < TINY or distance < 1.5 * noise:
        held = Kind.CONSERVED if distance < 0.3 else Kind.REGULATED
        return Kind.APPROXIMATE if new.starts_broken else held
    is_renewed = 1.2 * noise < later and much_later < 2.2 * noise and noise > 0.1 * distance
    return Kind.REGULATED if is_renewed else Kind.APPROXIMATE


def _as_estimate(network: Network, tightness: float, plain_tightness: float) -> Estimate:
    return Estimate(
        terms=(network.term,),
        coefficients=np.ones(1),
        errors=np.zeros(1),
        tightness=tightness,
        plain_coefficients=np.ones(1),
        plain_tightness=plain_tightness,
        held_out=True,
        adversary="converged" if network.training.converged else "stopped",
    )


class DriftingNetworks:
    """Proposes networks to the search for drifting quantities."""

    def __init__(self, options: Options) -> None:
        self._options, self._rng = options, stream(options.seed, "drifting network")
        self._plain: dict[Formula, Network] = {}

    def propose(
        self, forecasts: Forecasts, predictor: Predictor, known: Sequence[Formula]
    ) -> Tracked | None:
        name = f"g{len(known) + 1}"
        trained = train(self._pool(forecasts, predictor, known), name, self._rng, restarts=2)
        proposal = self._proposal(trained.network, forecasts, predictor)
        self._plain[proposal.g] = gauged(trained.plain, forecasts.series.values)
        return proposal if is_promising(forecasts, proposal.g, proposal.predictor, known) else None

    def finish(
        self, proposal: Tracked, forecasts: Forecasts, known: Sequence[Formula]
    ) -> tuple[Tracked, Estimate]:
        assert proposal.network
        predictor, plain = proposal.predictor, self._plain[proposal.g]
        tested = Forecasts(split(forecasts.series)[1], self._options)
        tightnesses = (tested.ratio(g, predictor) ** 0.5 for g in (proposal.g, plain.term))
        start = replace(proposal.network, gauge=np.empty((2, 0)))
        refined = refine(start, self._pool(forecasts, predictor, known), self._rng)
        final = self._proposal(refined, forecasts, predictor)
        assert final.network
        return final, _as_estimate(final.network, *tightnesses)

    def _pool(self, forecasts: Forecasts, predictor: Predictor, known: Sequence[Formula]) -> Pool:
        rows = predictor.targets(forecasts.series, shifted=True)
        return Pool(
            forecasts.series,
            obeying(known, forecasts.series, forecasts.surrogates),
            rows,
            predictor,
        )

    def _proposal(self, network: Network, forecasts: Forecasts, predictor: Predictor) -> Tracked:
        network = gauged(network, forecasts.series.values)
        predictor = predictor.fitted(forecasts.series, forecasts.values(network.term))
        return Tracked([network.term], np.ones(1), predictor, network=network)
