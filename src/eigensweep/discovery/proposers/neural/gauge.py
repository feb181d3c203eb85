"""Of all the rising functions of a law, which are laws too, the one that people would name."""

from dataclasses import replace

import numpy as np
from scipy.linalg import orth
from scipy.optimize import isotonic_regression

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.network import Network

KNOTS = 24
CLOSE = 0.995
FAR = 1e6


def gauged(network: Network, values: Floats) -> Network:
    """The network, bent to be as near as it can to a polynomial of low degree on these values.

    That makes it a total or an energy, and not their logarithm. It gets a spread of 1, and rises
    away from the middle of the data.
    """
    values = values[:, :: max(values.shape[1] // 5000, 1)]
    inputs = (values.T - network.centre) / network.scale
    radii = np.sum(inputs**2, axis=1)
    if (radii - radii.mean()) @ np.argsort(np.argsort(network.evaluate(values))) < 0:
        network = replace(network, layers=[*network.layers[:-1], -network.layers[-1]])
    raw = network.evaluate(values)
    count = int(np.clip(raw.size // 50, 2, KNOTS))
    knots = np.unique(np.quantile(raw, np.linspace(0, 1, count)))
    if knots.size < 2:
        return network
    hats = np.column_stack([np.interp(raw, knots, unit) for unit in np.eye(knots.size)])
    fits = [_nearest(hats, terms) for terms in _polynomials(inputs)]
    # A higher degree must earn its place: it also fits the square of a simpler law.
    heights, _ = next((fit for fit in fits if fit[1] > CLOSE), max(fits, key=lambda fit: fit[1]))
    slope = np.polyfit(knots, heights, 1)[0]
    heights = heights + 1e-3 * slope * (knots - knots[0])
    reach = FAR * np.ptp(knots)
    ends = max(knots.size // 6, 1)
    below = (heights[ends] - heights[0]) / (knots[ends] - knots[0])
    above = (heights[-1] - heights[-1 - ends]) / (knots[-1] - knots[-1 - ends])
    inner = np.array([knots, heights])
    first, last = inner[:, 0] - [reach, reach * below], inner[:, -1] + [reach, reach * above]
    return replace(network, gauge=np.column_stack([first, inner, last]))


def _polynomials(inputs: Floats) -> list[Floats]:
    """Linear terms, then squares and a few variables' products, then higher powers."""
    first, second = np.triu_indices(inputs.shape[1])
    products = inputs[:, first] * inputs[:, second] if inputs.shape[1] <= 12 else inputs**2
    quadratic = np.hstack([inputs, products])
    return [inputs, quadratic, np.hstack([quadratic, inputs**3, inputs**4])]


def _nearest(hats: Floats, terms: Floats) -> tuple[Floats, float]:
    """The rising heights whose broken line is nearest to the terms' span, and its correlation."""
    basis, inverse = orth(terms - terms.mean(axis=0)), np.linalg.pinv(hats)
    heights = np.arange(hats.shape[1], dtype=float)
    for _ in range(30):
        nearest = basis @ (basis.T @ (hats @ heights))
        rising = isotonic_regression(inverse @ nearest, weights=hats.sum(axis=0)).x
        heights = rising if np.ptp(rising) > 0 else heights
        heights = (heights - np.mean(hats @ heights)) / np.std(hats @ heights)
    return heights, float(np.linalg.norm(basis.T @ (hats @ heights)) / np.sqrt(len(hats)))
