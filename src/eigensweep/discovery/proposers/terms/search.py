"""The search for few terms that score well."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.known import MIN_INDEPENDENCE
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.discovery.proposers.terms.library import Library
from eigensweep.discovery.proposers.terms.moments import FLOOR, Moments, blocks, form

BEAM = 16
MAX_GROWN = 8
MAX_NONLINEAR = 14
RUNNERS_UP = 3
LEAST_GAIN = 0.04
"""The share by which a term must lower the score, however many rows there are."""
SYSTEMATIC_GAIN = 1.0
"""What it must gain besides when the residual is smooth, since any term then absorbs a part."""


@dataclass(frozen=True)
class Candidate:
    """Terms of the library with their coefficients. The cost weighs score against complexity."""

    subset: tuple[int, ...]
    coefficients: Floats
    score: float
    cost: float
    surcharge: float
    """What its terms cost beyond plain ones, in units of a halved score."""
    tier: str


def candidates(moments: Moments, library: Library, bar: float = np.inf) -> list[Candidate]:
    """The best few subsets of each size in each tier, cheapest first.

    A nonlinear tier is passed over if all its terms together do not score below the `bar`.
    """
    found: dict[tuple[int, ...], Candidate] = {}
    for tier, members in library.tiers.items():
        if tier != "linear" and moments.solve(members[None])[0][0] > bar:
            continue
        largest = moments.freedom - SPARE_ROWS if tier == "linear" else MAX_NONLINEAR
        least, idle = np.inf, 0
        for subsets in _promising(moments, members, largest):
            # After two sizes that gained nothing, only a gain is worth a closer look.
            if idle >= 2 and moments.solve(subsets[:1])[0][0] > (1 - LEAST_GAIN) * least:
                continue
            if cheapest := list(islice(_cheapest(moments, library, subsets, tier), RUNNERS_UP)):
                best = cheapest[0]
                found = {c.subset: c for c in cheapest if c.score < 2 * best.score} | found
                idle = idle + 1 if best.score > (1 - LEAST_GAIN) * least else 0
                least = min(least, best.score)
    return sorted(found.values(), key=lambda candidate: candidate.cost)


def _cheapest(
    moments: Moments, library: Library, subsets: Integers, tier: str
) -> Iterator[Candidate]:
    rough_score, theta = moments.solve(subsets)
    independence = form(moments.slope, subsets, theta) / form(moments.whole_slope, subsets, theta)
    rough = form(moments.steps, subsets, theta) / form(moments.scatter, subsets, theta)
    smooth = np.where(rough_score > 100 * FLOOR, np.clip(1 - rough, 0, 1), 1)
    score = moments.unfolded(subsets, theta, rough_score)
    by_chance = 2 * (1 + np.log(library.tiers[tier].size)) / moments.freedom
    price = LEAST_GAIN + by_chance + SYSTEMATIC_GAIN * smooth**2
    coefficients = theta / moments.scale[subsets]
    length = library.complexity(subsets) - _neatness(library, subsets, coefficients, independence)
    cost = np.log(score) + price * length
    # A g that is loose in what it adds, and adds little, only restates a known law.
    needed = np.clip(score / 2, MIN_INDEPENDENCE, 0.4)
    for at in np.argsort(cost):
        subset = subsets[at]
        if library.holds[subset].any(axis=0).sum() > 1 and independence[at] > needed[at]:
            correction = 1.0
            if rough_score[at] > 100 * FLOOR:
                correction = moments.row_by_row(subset, theta[at]) / rough_score[at] + FLOOR
            yield Candidate(
                tuple(subset.tolist()),
                coefficients[at],
                score[at] * correction,
                cost[at] + np.log(correction),
                max(price[at], 0.3) * (length[at] - subset.size) / np.log(2)
                + (library.holds[subset].sum() - subset.size) * 0.7,
                tier,
            )


def _neatness(
    library: Library, subsets: Integers, coefficients: Floats, independence: Floats
) -> Floats:
    """What settles a tie: totals before differences, pure laws before mixtures, and two
    logarithms that make one of a ratio or a product."""
    kinds = library.kinds[subsets]
    is_total = (kinds == "Symbol").all(axis=1) & (np.ptp(np.sign(coefficients), axis=1) == 0)
    holds = library.holds[subsets]
    alone = ~(holds & (holds.sum(axis=1, keepdims=True) > 1)).any(axis=2)
    exponents = np.sort(np.where((kinds == "log") & alone, np.abs(coefficients), np.nan), axis=1)
    joined = (np.diff(exponents, axis=1) < 0.03 * exponents[:, 1:]).any(axis=1)
    return 0.3 * is_total + 0.2 * independence + 1.2 * joined


def _promising(moments: Moments, members: Integers, largest: int) -> Iterator[Integers]:
    """Good subsets of each size, as rows.

    Growing a beam misses laws whose parts score badly, and shrinking the whole tier misses laws
    that a power of themselves outscores. So each feeds the other, and the best swap one term.
    """
    shrunk = {len(subset): subset[None] for subset in _shrunk(moments, members)}
    beams = {1: members[:, None]}
    for size in range(2, min(largest, members.size) + 1):
        pool = [shrunk[size]]
        if size <= MAX_GROWN:
            pool.append(_grown(moments, beams[size - 1], members))
        beams[size] = _best(moments, np.concatenate(pool))
    for size in range(min(len(beams), MAX_NONLINEAR), 2, -1):
        dropped = np.concatenate([np.delete(beams[size][:3], at, axis=1) for at in range(size)])
        beams[size - 1] = _best(moments, np.concatenate([beams[size - 1], dropped]))
        if size <= MAX_GROWN:
            swapped = _grown(moments, dropped, members)
            beams[size] = _best(moments, np.concatenate([beams[size], swapped]))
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
