"""Equilibria where mutation is a small part of growth, as at the rates of bacteria.

Split A into its diagonal d and the rest, N. If several genotypes are nearly as fit as the best,
the top eigenvalues of A lie within the size of N of each other, and rounding d would hide them.
But λ is the one number above d at which K = (λ - d)^(-1/2) N (λ - d)^(-1/2) has the Perron value
1 (the Birman-Schwinger principle). K is as well conditioned at any rate, and has the form of A.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import brentq

from eigensweep.arrays import Floats
from eigensweep.quasispecies.sequences.model import Operator, SequenceModel

LEAST_EXCESS = 1e-280


class WeakMutation:
    """K as a function of the *excess*, by which λ exceeds the greatest entry of d."""

    def __init__(self, model: SequenceModel, rate: float) -> None:
        self.plain, self.changes = model.at(rate), model.changes(rate)
        # An entry of d is growth less a loss to mutation, and their differences are taken apart.
        growth, share = model.growth, np.broadcast_to(model.miscopied(rate), model.size)
        copies = np.ones(model.size) if model.convention == "crow-kimura" else model.fitness
        top = ((growth - growth.max()) - copies * share).argmax()
        loss = copies[top] * share[top]
        more_loss = (copies - copies[top]) * share + copies[top] * (share - share[top])
        deficit = (growth[top] - growth) + more_loss
        self.top = growth[top] - loss - deficit.min()
        self.deficit: Floats = (deficit - deficit.min()) / model.unit
        self.pressure = model.pressure(rate) / model.unit
        self.uneven_loss = 0.0 if model.is_even else loss / model.unit
        self.applies = bool(self.plain.root[self.deficit == 0].all())

    def at(self, excess: float) -> Operator:
        plain, scaling = self.plain, (excess + self.deficit) ** -0.5
        weights = scaling if plain.weights is None else scaling * plain.weights
        return replace(
            plain,
            mutate=self.changes,
            root=plain.root * scaling,
            diagonal=None,
            unit=0.0,
            offset=self.top + plain.unit * excess,
            exact_copy=lambda: 0.0,
            single_root=None,
            weights=weights,
            yields=weights * scaling,
        )

    def shifted(self) -> Operator:
        """A, less the greatest entry of d."""
        return replace(
            self.plain,
            mutate=self.changes,
            diagonal=-self.deficit,
            offset=self.top,
            single_root=None,
        )

    def excess(self, perron_value: Callable[[Operator], float]) -> float:
        """Where K has the Perron value 1, or NaN. That value falls as the excess rises."""

        @cache
        def misfit(log_excess: float) -> float:
            return math.log(max(perron_value(self.at(math.exp(log_excess))), 1e-300))

        low = high = math.log(self.pressure)
        while misfit(high) > 0:
            low, high = high, high + 1 + 2 * misfit(high)
        while misfit(low) < 0 and low > math.log(LEAST_EXCESS):
            step = max(1, -2.1 * misfit(low), 2 * (high - low))
            low, high = max(low - step, math.log(LEAST_EXCESS)), low
        try:
            return math.exp(brentq(misfit, low, high, xtol=1e-14))
        except ValueError:  # no bracket, or a solve that failed
            return math.nan

    def sensitivity(self, excess: float, vector: Floats) -> float:
        """By how much more than K's own rounding that of the excess and of d can move K."""
        slope = float(vector**2 @ (excess / (excess + self.deficit)))
        return (1 + self.uneven_loss / (excess + np.partition(self.deficit, 1)[1])) / slope
