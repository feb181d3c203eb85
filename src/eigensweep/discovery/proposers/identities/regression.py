"""Regression that looks for an exact fit on most rows, in few terms."""

from collections.abc import Iterator

import numpy as np

from eigensweep.arrays import Floats, Integers

RIDGE = 1e-13
RESOLVED = 1e-6
"""The share of a term's spread that normal equations with that ridge resolve."""
SOUND = 0.3
"""The share of the rows that a fit closes in on. Those with a gap in its terms count as broken."""
MAX_STEPS = 30


class ExactRegression:
    """Terms (term, row) with NaN for gaps, and the most that rounding moves each value."""

    def __init__(self, terms: Floats, rounding: Floats) -> None:
        self.gaps = np.isnan(terms)
        filled = np.ma.array(terms, mask=self.gaps)
        centred = (filled - np.ma.median(filled, axis=1)[:, None]).filled(0)
        self.scale = np.sqrt(np.mean(centred**2, axis=1))
        scale = np.where(self.scale > 0, self.scale, 1)[:, None]
        self._terms, self._rounding = centred / scale, rounding / scale + RESOLVED

    def explanations(self, target: int, others: list[int]) -> Iterator[tuple[Integers, Floats]]:
        """The target and a few others, with coefficients that make them constant, if any do."""
        rows = np.flatnonzero(~self.gaps[target])
        if not self.scale[target] or rows.size < 4:
            return
        used = np.array([target, *others])
        terms, rounding = (part[used][:, rows] for part in (self._terms, self._rounding))
        doubt = self.gaps[used][:, rows] * 1.0
        theta, weights = closest_fit(terms, rounding, np.eye(used.size)[0], doubt)
        for kept, theta in _fewest_terms(terms, weights) if weights.any() else ():
            yield used[kept], theta / self.scale[used[kept]]


@np.errstate(over="ignore", invalid="ignore")  # such a fit just fails
def closest_fit(
    terms: Floats, rounding: Floats, theta: Floats, gaps: Floats | None = None
) -> tuple[Floats, Floats]:
    """θ with θ[0] fixed, by iteratively reweighted least squares, and the weights of exact rows.

    The scale of the Cauchy weights follows the residual down to the rounding. If it stalls
    above that, no row has a weight.
    """
    # A term at rest on most rows would otherwise be explained by no other.
    _, value, repeats = np.unique(terms[0], return_inverse=True, return_counts=True)
    prior = np.minimum(1, max(terms.shape[1] / 20, 2) / repeats[value])
    share = SOUND + (1 - SOUND) * min(len(terms) / prior.sum(), 0.9)
    weights, misses_so_far, variances = prior, [np.inf, np.inf], rounding**2
    if theta[1:].any():
        departures = np.abs(theta @ terms - np.median(theta @ terms))
        weights = prior / (departures**2 + np.median(departures + np.abs(theta) @ rounding) ** 2)
    for _ in range(MAX_STEPS):
        centred = terms - (terms @ weights / weights.sum())[:, None]
        rooted = centred * np.sqrt(weights / weights.max())
        theta = theta - np.append(
            0, np.linalg.solve(_gram(rooted[1:]), rooted[1:] @ (theta @ rooted))
        )
        variance = theta**2 @ variances + 1e-290
        misses = np.abs(theta @ centred) / np.sqrt(variance)
        order = np.argsort(misses)
        miss = misses[order[np.searchsorted(np.cumsum(prior[order]), share * prior.sum())]]
        doubt = 0 if gaps is None else theta**2 @ gaps / variance
        if max(miss, 1e-3) > 0.85 * misses_so_far[-2]:
            break
        weights = prior / variance / (misses**2 + doubt + max(miss / 3, 3) ** 2)
        misses_so_far.append(max(miss, 1e-3))
    return theta, (miss < 1.2) * (misses < 2.5) * (doubt < 4) / variance


def _gram(terms: Floats) -> Floats:
    gram = terms @ terms.T
    return gram + np.diag(RIDGE * gram.diagonal() + 1e-200)


def _fewest_terms(terms: Floats, weights: Floats) -> Iterator[tuple[list[int], Floats]]:
    """The terms that lower the residual significantly, then those without which it is far larger.

    The first may hold copies of a column, which only average out its rounding. The second may
    lack a part that is hardly larger than the rounding.
    """
    rooted = (terms - (terms @ weights / weights.sum())[:, None]) * np.sqrt(weights)
    gram, rows = _gram(rooted), np.count_nonzero(weights)
    least = 1 / np.linalg.inv(gram)[0, 0] * rows / max(rows - len(terms), 1)
    floor = max(least * (1 + 20 / rows), 100 * RIDGE * gram[0, 0])
    yield (significant := _stepwise(gram, floor))
    if (essential := _stepwise(gram, max(min(5 * least, rows / 2), floor)))[0] != significant[0]:
        yield essential


def _stepwise(gram: Floats, limit: float) -> tuple[list[int], Floats]:
    """Forward selection until the first term's residual is within the limit, then elimination."""
    kept, rest = [0], gram.copy()
    while len(kept) < len(gram) and (rest[0, 0] > limit or len(kept) == 1):
        gains = rest[0] ** 2 / np.maximum(rest.diagonal(), RIDGE * gram.diagonal())
        gains[kept] = -1
        kept.append(best := int(gains.argmax()))
        rest -= np.outer(rest[best], rest[best] / rest[best, best])
    while True:
        part = gram[np.ix_(kept, kept)]
        inverse = np.linalg.inv(part[1:, 1:])
        theta = np.append(1, -np.linalg.solve(part[1:, 1:], part[1:, 0]))
        losses = theta[1:] ** 2 / inverse.diagonal()
        if len(kept) == 2 or theta @ part @ theta + losses.min() > limit:
            return kept, theta
        del kept[1 + losses.argmin()]
