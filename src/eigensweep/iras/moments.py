"""Weighted moments of the surrogates, each in one pass over memory. Features are rows.

The kernels use loops, as arithmetic on arrays takes seconds to compile.
"""

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.jit import kernel

BLOCK = 512  # samples that stay in the cache while each feature visits them
IN_ANY_ORDER = {"reassoc", "contract"}


@kernel(fastmath={"contract"})
def projected(features: Floats, theta: Floats) -> Floats:
    """θ′φ in double precision, whichever the features have."""
    g = np.empty(features.shape[1])
    for low in range(0, g.size, BLOCK):
        block = g[low : low + BLOCK]
        block[:] = 0.0
        for i in range(theta.size):
            row, factor = features[i, low : low + BLOCK], theta[i]
            for index in range(block.size):
                block[index] += factor * row[index]
    return g


@kernel(fastmath=IN_ANY_ORDER)
def effective_size(weights: Floats) -> float:
    """Kish's (Σw)²/Σw², or 0 if there is no weight."""
    total = squares = 0.0
    for index in range(weights.size):
        total += weights[index]
        squares += weights[index] ** 2
    return total**2 / squares if squares else 0.0


@kernel(fastmath=IN_ANY_ORDER)
def weighted_scatter(features: Floats, weights: Floats) -> Floats:
    """Σw(φ - m)(φ - m)′ about the weighted mean m, in tiles of 3 × 3 that stay in registers."""
    width, count = features.shape
    total, sums, products = 0.0, np.zeros(width + 2), np.zeros((width + 2, width + 2))
    for low in range(0, count, BLOCK):
        w = weights[low : low + BLOCK]
        total += _sum(w)
        for i in range(0, width, 3):
            x0, x1, x2 = _three_rows(features, i, low)
            for j in range(0, i + 1, 3):
                y0, y1, y2 = _three_rows(features, j, low)
                s0 = s1 = s2 = p0 = p1 = p2 = q0 = q1 = q2 = r0 = r1 = r2 = 0.0
                for k in range(w.size):
                    p, q, r = w[k] * x0[k], w[k] * x1[k], w[k] * x2[k]
                    s0, s1, s2 = s0 + p, s1 + q, s2 + r
                    p0, p1, p2 = p0 + p * y0[k], p1 + p * y1[k], p2 + p * y2[k]
                    q0, q1, q2 = q0 + q * y0[k], q1 + q * y1[k], q2 + q * y2[k]
                    r0, r1, r2 = r0 + r * y0[k], r1 + r * y1[k], r2 + r * y2[k]
                for k, product in enumerate((p0, p1, p2, q0, q1, q2, r0, r1, r2)):
                    products[i + k // 3, j + k % 3] += product
            for k, part in enumerate((s0, s1, s2)):
                sums[i + k] += part
    scatter = np.empty((width, width))
    for i in range(width):
        for j in range(i + 1):
            scatter[i, j] = scatter[j, i] = products[i, j] - sums[i] * sums[j] / total
    return scatter


@kernel(fastmath=IN_ANY_ORDER)
def weighted_image(features: Floats, weights: Floats, theta: Floats) -> Floats:
    """That matrix times θ, without forming it."""
    width, count = features.shape
    sums, image = np.zeros(width), np.zeros(width)
    weighted = np.empty(BLOCK)
    for low in range(0, count, BLOCK):
        block = weights[low : low + BLOCK]
        weighted[:] = 0.0
        for i in range(width):
            row = features[i, low : low + BLOCK]
            for index in range(row.size):
                weighted[index] += theta[i] * row[index] * block[index]
        for i in range(width):
            row = features[i, low : low + BLOCK]
            sums[i] += _dot(row, block)
            image[i] += _dot(row, weighted)
    mean = _dot(sums, theta) / _sum(weights)
    for i in range(width):
        image[i] -= sums[i] * mean
    return image


@kernel(inline="always")
def _three_rows(features: Floats, i: int, low: int) -> tuple[Floats, Floats, Floats]:
    """A block of rows i to i + 2. Past the last row, that one stands in."""
    last, block = len(features) - 1, slice(low, low + BLOCK)
    return features[i, block], features[min(i + 1, last), block], features[min(i + 2, last), block]


@kernel(fastmath=IN_ANY_ORDER, inline="always")
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(first.size):
        total += first[index] * second[index]
    return total


@kernel(fastmath=IN_ANY_ORDER, inline="always")
def _sum(values: Floats) -> float:
    total = 0.0
    for index in range(values.size):
        total += values[index]
    return total
