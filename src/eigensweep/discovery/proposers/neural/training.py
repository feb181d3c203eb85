"""Section II for a network: the two steps in turn, until a held-out score settles."""

from dataclasses import dataclass, replace

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.network import (
    Layers,
    Network,
    Training,
    hidden,
    random_layers,
    rank_agreement,
)
from eigensweep.discovery.proposers.neural import descent
from eigensweep.discovery.proposers.neural.batches import STEPS, Pool
from eigensweep.iras.steps import paper_step, whitener
from eigensweep.iras.weights import density_ratio
from eigensweep.progress import track

RESTARTS = (1.0, 2.0, 3.0, 4.0)
"""The scale of each restart's first layer, from smooth to curved."""
AS_GOOD = 1.1
"""Of the restarts that score within this factor of the best, the smoothest is kept."""
RATES = (1e-2, 3e-3, 1e-3)
"""The learning rate falls whenever the score settles. The first is used without the adversary."""
NEARBY = 0.02
RIDGE = 1e-6
PATIENCE = 8
MAX_ROUNDS = 150
LEAST_GAIN = 0.01
UNWEIGHTED = 0.1
"""The share of the surrogates that ζ leaves as they are, so that every group keeps some."""


@dataclass(frozen=True)
class Trained:
    """The network with the best held-out score, and the best before the adversary began."""

    network: Network
    plain: Network
    score: float


def train(pool: Pool, name: str, rng: np.random.Generator, restarts: int = 4) -> Trained:
    """The best of several restarts, which records how well the others agree with it."""
    series, parts = pool.series, pool.split(rng)
    centre, scale = series.values.mean(axis=1), series.values.std(axis=1)
    scale[scale == 0] = 1
    runs = []
    for size in track(RESTARTS[:restarts], "restarts"):
        layers = random_layers(len(centre), rng, size)
        if size > 1:
            layers = _with_best_output(layers, parts[0].draw(centre, scale, rng))
        start = Network(name, series.names, centre, scale, layers, Training(0, False))
        runs.append(_iterate(start, *parts, rng))
    least = min(run.score for run in runs)
    best, *others = sorted(runs, key=lambda run: run.score > AS_GOOD * least)
    probe = series.values[:, :: max(len(series) // 2000, 1)]
    values = best.network.evaluate(probe)
    agreement = tuple(rank_agreement(values, run.network.evaluate(probe)) for run in others)
    training = replace(best.network.training, agreement=agreement)
    return replace(best, network=replace(best.network, training=training))


def refine(network: Network, pool: Pool, rng: np.random.Generator) -> Network:
    """Trained further, on a pool that holds the rows on which it was tested."""
    refined = _iterate(network, *pool.split(rng), rng).network
    steps = network.training.steps + refined.training.steps
    training = replace(refined.training, steps=steps, agreement=network.training.agreement)
    return replace(refined, training=training)


def _with_best_output(layers: Layers, batches: descent.Batches) -> Layers:
    """With the last layer that minimises the ratio (3), which is an eigenvector.

    From a random one, descent can give the two wells of a potential opposite signs.
    """

    def covariance(inputs: Floats) -> Floats:
        inputs = inputs[: STEPS // batches.stencil.size]
        features = hidden(layers, inputs.reshape(-1, inputs.shape[-1])).astype(float)
        features = batches.stencil @ features.reshape(*inputs.shape[:-1], -1)
        centred = features - features.mean(axis=2, keepdims=True)
        return np.cov(centred.reshape(-1, centred.shape[-1]).T)

    data, surrogates = covariance(batches.data), covariance(batches.surrogates)
    ridge = (RIDGE * np.trace(surrogates) + 1e-30) * np.eye(len(data))
    output = paper_step(whitener(data + ridge), surrogates)
    return [*layers[:-1], np.append(output / np.linalg.norm(output), 0)[:, None]]


def _iterate(start: Network, pool: Pool, held: Pool, rng: np.random.Generator) -> Trained:
    check = held.draw(start.centre, start.scale, rng)
    layers = best = plain = [layer.astype(np.float32) for layer in start.layers]
    state, least, rounds = descent.begin(layers), np.inf, 0
    for rate in RATES:
        waited, mark = 0, least
        while waited < PATIENCE and rounds < MAX_ROUNDS:
            batches = pool.draw(start.centre, start.scale, rng)
            weights = np.ones(batches.data.shape[:3], dtype=np.float32)
            if rate != RATES[0]:
                weights[:] = UNWEIGHTED + (1 - UNWEIGHTED) * _zeta(layers, batches)
            gentle = rate * min(0.03 * 2**rounds, 1)  # full steps would undo a good start
            state, layers = descent.descend(state, batches, weights, gentle)
            score = _score(layers, check)
            if score < least:
                best, least = layers, score
            rounds, waited = rounds + 1, waited + 1
            if score < (1 - LEAST_GAIN) * mark:
                waited, mark = 0, score
        plain = best if rate == RATES[0] else plain

    def network(layers: Layers) -> Network:
        training = Training(rounds * STEPS, converged=rounds < MAX_ROUNDS)
        return replace(start, layers=[np.array(a, dtype=float) for a in layers], training=training)

    return Trained(network(best), network(plain), least)


def _zeta(layers: Layers, batches: descent.Batches) -> Floats:
    """Step 1: the weight (8) of each surrogate."""
    data, surrogates = map(np.asarray, descent.outputs(layers, batches))
    return density_ratio(data.ravel(), surrogates.ravel()).reshape(surrogates.shape)


def _score(layers: Layers, batches: descent.Batches) -> float:
    """The tightness of g or, if that is worse, of its tangents at the data.

    A trivial g, which is flat on the data and soars beside them, has no slope there.
    """
    data, far = map(np.asarray, descent.outputs(layers, batches))
    nearby = batches.data + NEARBY * (batches.surrogates - batches.data)
    near = np.asarray(descent.outputs(layers, batches._replace(surrogates=nearby))[1])
    tangent = data + (near - data) / NEARBY
    return float(max(descent.tightness(data, s, np.ones_like(s), np) for s in (far, tangent)))
