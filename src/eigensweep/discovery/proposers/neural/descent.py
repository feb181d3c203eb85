"""Step 2 of IRAS for a network: gradient descent on the ratio (7), in JAX."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from eigensweep.discovery.expressions.network import Layers, forward

DECAY = 2.5
"""Weight decay per unit of the ratio: the noisier the data, the smoother the network."""
_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


class Batches(NamedTuple):
    """Inputs as (step, group, member, tap, variable). A group's members share a trajectory.

    `stencil` combines g at a member's taps: g itself, or the error of predicting it.
    """

    data: Any
    surrogates: Any
    stencil: Any


def begin(layers: Layers) -> Any:
    return layers, _ADAM.init(layers)


@jax.jit
def outputs(layers: Layers, batches: Batches) -> tuple[Any, Any]:
    """What should hold still within each group, on the data and on the surrogates."""
    both = jnp.stack([batches.data, batches.surrogates])
    flat = forward(layers, both.reshape(-1, both.shape[-1]), jnp)
    data, surrogates = flat.reshape(both.shape[:-1]) @ batches.stencil
    return data, surrogates


def tightness(data: Any, surrogates: Any, weights: Any, xp: Any = jnp) -> Any:
    """The root of the ratio, as a geometric mean over groups, so that each counts alike.

    The surrogates' spread is a geometric mean too. A variance would reward exp(g) above g, for the
    few surrogates that it throws far.
    """
    levels = data.mean(axis=-1, keepdims=True)
    variance = data.var(axis=-1, keepdims=True) + 1e-12
    logs = xp.log1p((surrogates - levels) ** 2 / variance)
    return xp.exp(-xp.mean(xp.sum(weights * logs, axis=-1) / xp.sum(weights, axis=-1)) / 2)


@jax.jit
def descend(state: Any, batches: Batches, weights: Any, rate: float) -> tuple[Any, Layers]:
    """A step of Adam on each batch. Also the mean of the iterates, which is steadier than any."""

    def step(state: Any, batch: Any) -> tuple[Any, Layers]:
        (layers, moments), (data, surrogates, zeta) = state, batch

        def loss(layers: Layers) -> Any:
            on_data, on_surrogates = outputs(layers, Batches(data, surrogates, batches.stencil))
            return jnp.log(tightness(on_data, on_surrogates, zeta))

        score, slopes = jax.value_and_grad(loss)(layers)
        updates, moments = _ADAM.update(slopes, moments)
        decay = DECAY * jnp.exp(2 * score)
        layers = jax.tree.map(lambda old, new: old - rate * (new + decay * old), layers, updates)
        return (layers, moments), layers

    state, iterates = jax.lax.scan(step, state, (batches.data, batches.surrogates, weights))
    return state, jax.tree.map(lambda stack: stack.mean(axis=0), iterates)
