"""The search for few terms that score well."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.library import Library
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.discovery.moments import FLOOR, Moments, blocks, form

BEAM = 24
MAX_GROWN = 8
MAX_NONLINEAR = 14
MIN_INDEPENDENCE = 1e-3
LEAST_GAIN = 0.04
"""The share by which a term must lower the score, however many rows there are."""
SYSTEMATIC_GAIN = 0.7
"""What it must gain besides when the residual is smooth, since any term then absorbs a part."""


@dataclass(frozen=True)
class Candidate:
    """Terms of the library with their coefficients. The cost weighs score against complexity."""

    subset: tuple[int, ...]
    coefficients: Floats
    score: float
    cost: float
    independence: float
    """The share of the squared gradient that lies across those of the known laws."""
    tier: str


def candidates(
    moments: Moments, library: Library, within: Integers | None = None
) -> list[Candidate]:
    """The best subset of each size in each tier, cheapest first. `within` limits the terms."""
    found: dict[tuple[int, ...], Candidate] = {}
    searched = set()
    for tier, whole in library.tiers.items():
        members = whole if within is None else np.intersect1d(whole, within)
        if not members.size or tuple(members) in searched:
            continue
        searched.add(tuple(members))
        largest = moments.freedom - SPARE_ROWS if tier == "linear" else MAX_NONLINEAR
        for subsets in _promising(moments, members, largest):
            best = _cheapest(moments, library, subsets, tier)
            if best is not None:
                found.setdefault(best.subset, best)
    return sorted(found.values(), key=lambda candidate: candidate.cost)


def _cheapest(moments: Moments, library: Library, subsets: Integers, tier: str) -> Candidate | None:
    score, theta = moments.solve(subsets)
    independence = form(moments.slope, subsets, theta) / form(moments.whole_slope, subsets, theta)
    rough = form(moments.steps, subsets, theta) / form(moments.scatter, subsets, theta)
    smooth = np.where(score > 100 * FLOOR, np.clip(1 - rough, 0, 1), 1)
    score = moments.unfolded(subsets, theta, score)
    by_chance = 2 * (1 + np.log(library.tiers[tier].size)) / moments.freedom
    price = LEAST_GAIN + by_chance + SYSTEMATIC_GAIN * smooth**2
    # Of equivalent laws, a total reads better than a difference.
    mixed_signs = np.ptp(np.sign(theta), axis=1) > 0
    cost = np.log(score) + price * (library.complexity[subsets].sum(axis=1) + 0.05 * mixed_signs)
    for at in np.argsort(cost):
        subset = subsets[at]
        variables = set().union(*(library.terms[term].free_symbols for term in subset))
        if len(variables) > 1 and independence[at] > MIN_INDEPENDENCE:
            coefficients = theta[at] / moments.scale[subset]
            return Candidate(
                tuple(subset.tolist()), coefficients, score[at], cost[at], independence[at], tier
            )
    return None


def _promising(moments: Moments, members: Integers, largest: int) -> Iterator[Integers]:
    """Good subsets of each size, as rows.

    Growing a beam misses laws whose parts score badly, and shrinking the whole tier misses laws
    that a power of themselves outscores. So each feeds the other.
    """
    shrunk = {len(subset): subset[None] for subset in _shrunk(moments, members)}
    beams = {1: members[:, None]}
    for size in range(2, min(largest, members.size) + 1):
        pool = [shrunk[size]]
        if size <= MAX_GROWN:
            pool.append(_grown(moments, beams[size - 1], members))
        beams[size] = _best(moments, np.concatenate(pool))
    for size in range(len(beams), 2, -1):
        if size <= MAX_NONLINEAR:
            dropped = [np.delete(beams[size][:2], at, axis=1) for at in range(size)]
            beams[size - 1] = _best(moments, np.concatenate([beams[size - 1], *dropped]))
    yield from beams.values()


def _best(moments: Moments, subsets: Integers) -> Integers:
    distinct = np.array(list(dict.fromkeys(map(tuple, np.sort(subsets, axis=1).tolist()))))
    score, theta = moments.solve(distinct)
    return distinct[np.argsort(moments.unfolded(distinct, theta, score), kind="stable")[:BEAM]]


def _grown(moments: Moments, beam: Integers, members: Integers) -> Integers:
    """The best subsets with one more term, judged in the plane of the old g and the new term."""
    score, theta = moments.solve(beam)
    scatter, slope = (m[beam[:, :, None], members] for m in (moments.scatter, moments.slope))
    # Only the part of a new term that the old ones cannot explain counts.
    explained = np.linalg.solve(blocks(moments.scatter, beam), scatter)
    pushed = blocks(moments.slope, beam) @ explained
    rest = np.maximum(
        np.diag(moments.scatter)[members] - np.sum(scatter * explained, axis=1), FLOOR
    )
    own = (
        np.diag(moments.slope)[members] + np.sum(explained * (pushed - 2 * slope), axis=1)
    ) / rest
    shared = np.sum(theta[:, :, None] * (slope - pushed), axis=1) / np.sqrt(rest)
    old = 1 / score[:, None]
    gain = (old + own) / 2 + np.hypot((old - own) / 2, shared)
    gain[(beam[:, :, None] == members).any(axis=1)] = -np.inf
    order = np.argsort(-gain, axis=None, kind="stable")[: 3 * BEAM]
    parent, added = np.unravel_index(order[np.isfinite(gain.flat[order])], gain.shape)
    return np.column_stack([beam[parent], members[added]])


def _shrunk(moments: Moments, members: Integers) -> Iterator[Integers]:
    """All the members, then one fewer at a time: the one whose loss costs least."""
    theta = moments.solve(members[None])[1][0]
    while members.size > 1:
        yield members
        inverse = np.linalg.inv(moments.scatter[np.ix_(members, members)])
        slope = moments.slope[np.ix_(members, members)]
        for _ in range(3):
            pull = slope @ theta
            pull /= np.linalg.norm(pull) or 1
            theta = inverse @ pull
        leeway = np.diag(inverse) - theta**2 / max(pull @ theta, 1e-300)
        weakest = np.argmin(theta**2 / np.maximum(leeway, 1e-9 * np.diag(inverse)))
        members, theta = np.delete(members, weakest), np.delete(theta, weakest)
