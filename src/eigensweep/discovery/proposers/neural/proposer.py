"""Networks that stay constant or drift, one after another, each tested on rows it never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eigensweep.discovery.data.outliers import plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import split, unbroken
from eigensweep.discovery.evidence.nulls import Paces, Spectra
from eigensweep.discovery.evidence.surrogates import tightness
from eigensweep.discovery.expressions.formulas import Formula, gradient
from eigensweep.discovery.expressions.network import Network
from eigensweep.discovery.known import Known
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.proposers.drift.forecasts import Forecasts
from eigensweep.discovery.proposers.drift.predictor import Predictor
from eigensweep.discovery.proposers.drift.proposer import Tracked, is_promising
from eigensweep.discovery.proposers.neural.batches import Pool, obeying
from eigensweep.discovery.proposers.neural.gauge import gauged
from eigensweep.discovery.proposers.neural.training import Trained, refine, train
from eigensweep.discovery.relation import Estimate, Relation
from eigensweep.discovery.residuals import residuals_of
from eigensweep.errors import InputError
from eigensweep.streams import stream

MIN_ROWS = 100
TRAINED_ROWS = 40_000
SURROGATE_ROWS = 20_000
MIN_INDEPENDENCE = 0.02


class NetworkProposer:
    """Proposes a network that was trained on some rows, and is confirmed on the others."""

    def __init__(self, series: Series, options: Options, known: int) -> None:
        if series.freedom < MIN_ROWS:
            raise InputError(
                f"model: {len(series)} complete rows are too few for a network: give at least "
                f"{MIN_ROWS + series.starts.size}, or use terms."
            )
        sample = unbroken(series, TRAINED_ROWS)
        self._series, self._sample = series, sample.take(plausible_rows(sample))
        self._options, self._known = options, known
        self._trained: dict[Proposal, tuple[Trained, Pool]] = {}

    def propose(self, known: Sequence[Formula]) -> Iterator[Proposal]:
        name = f"g{len(known) - self._known + 1}"
        self._rng = stream(self._options.seed, "network", name)
        searched, tested = (self._pool(part, known) for part in split(self._sample))
        trained = train(searched, name, self._rng)
        g, one = gauged(trained.network, searched.series.values).term, np.ones(1)

        def confirm() -> tuple[float, float]:
            spectra, paces = (null(tested.series, self._options) for null in (Spectra, Paces))
            return spectra.chance([g], one), paces.chance([g], one)

        if is_new(g, known, tested.series):
            score = residuals_of(g, tested.series, known).distance ** 2
            proposal = Proposal((g,), one, score, 0, is_flexible=True, confirm=confirm)
            self._trained[proposal] = trained, tested
            yield proposal

    def fit(self, proposal: Proposal, known: Sequence[Formula]) -> Relation:
        trained, tested = self._trained[proposal]
        final = refine(trained.network, self._pool(self._sample, known), self._rng)
        final, rows = gauged(final, self._sample.values), tested.series
        tightnesses = (
            tightness(rows, g.evaluate(rows.values), g.evaluate(tested.surrogates))
            for g in (gauged(network, rows.values) for network in (trained.network, trained.plain))
        )
        residuals = residuals_of(final.term, self._series)
        return Relation(_as_estimate(final, *tightnesses), residuals, network=final)

    def _pool(self, part: Series, known: Sequence[Formula]) -> Pool:
        part = part.thinned(SURROGATE_ROWS, self._rng) if known else part
        copies = int(np.clip(SURROGATE_ROWS // len(part), 1, 50))
        drawn = obeying(known, part, self._options.surrogates.draw(part, copies, self._rng))
        return Pool(part, drawn, np.arange(len(part)))


def is_new(g: Formula, known: Sequence[Formula], series: Series) -> bool:
    slopes = gradient(g, series.names, series.values, series.spread)
    return Known(known, series, series.spread).independence(slopes) > MIN_INDEPENDENCE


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
    ) -> list[Tracked]:
        name = f"g{len(known) + 1}"
        trained = train(self._pool(forecasts, predictor, known), name, self._rng, restarts=2)
        proposal = self._proposal(trained.network, forecasts, predictor)
        self._plain[proposal.g] = gauged(trained.plain, forecasts.series.values)
        return [proposal] * is_promising(forecasts, proposal.g, proposal.predictor, known)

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
        return Tracked(
            Proposal((network.term,), np.ones(1), 1, 0, is_flexible=True), predictor, network
        )
