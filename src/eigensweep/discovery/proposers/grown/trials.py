"""A sum of terms, fitted by its Sampson distance and judged by its description length.

A nearby g, the *guide*, makes the fit linear. With rows weighted by 1/|∇guide|², let C be the
covariance of the terms within trajectories, and n the mean product of their gradients with the
guide's. Then θ = C⁻¹n, and 1/n′θ is the squared distance. Repeating this is inverse iteration.
A spike or a rapid wave gains nothing, as its gradient does not follow the guide's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.proposers.grown.atoms import Term, constants_of, length_of
from eigensweep.discovery.proposers.grown.stencil import Stencil

RIDGE = 1e-13
FLAT = 0.02
"""The share of the median squared gradient below which a row's distance cannot be told."""
TAILS = 6
"""The degrees of freedom of the Student's t that distances are taken to follow."""
LEAST_PRICE, MOST_PRICE = 0.002, 0.05
"""Of a nat, in the logarithm of the squared distance."""


class Guide:
    """A function, given as its jet: the distances to its level sets, and the rows' weights."""

    def __init__(self, stencil: Stencil, jet: Floats, rounding: float = 0.0) -> None:
        self.stencil, series = stencil, stencil.series
        steepness = np.einsum("dr,dr->r", jet[2:], jet[2:])
        usual = np.partition(steepness, len(series) // 2)[len(series) // 2]
        gentle = 1 / (steepness + FLAT * usual + 1e-300)
        trust, variance = np.ones(len(series)), 0.0
        for _ in range(2):
            self._distances = series.centred(jet[0], gentle * trust) * np.sqrt(gentle)
            squares = self._distances**2 + rounding**2 * gentle + 1e-14
            variance = variance or float(squares.mean())
            for _ in range(3):
                trust = (TAILS + 1) / (TAILS + squares / variance)
                variance = float(trust @ squares / trust.sum())
        self._trust, self.weights = trust, gentle * trust / trust.sum()
        share = self.weights @ steepness + 1e-300
        self.pull = jet[2:] * self.weights / share
        self.weights /= share
        tails = (TAILS + 1) * np.log1p(squares / (TAILS * variance)).mean()
        fold = float(np.mean(np.minimum(trust * squares * jet[1] ** 2 * gentle, 4)))
        # (g − c)² and exp(9g) have nearer level sets than g by first derivatives alone.
        self.score = variance * np.exp(tails - 1) / share * (1 + 4 * fold) + min(fold, 1) ** 4
        # A g that dies away holds trivially where it has.
        self.score += np.mean(steepness < FLAT / 10 * usual) ** 3

    @cached_property
    def smooth(self) -> float:
        """The correlation of the distances from one row to the next."""
        distances = self._distances * np.sqrt(self._trust)
        return float(
            np.clip(distances[1:] @ distances[:-1] / (distances @ distances + 1e-300), 0, 1)
        )

    @property
    def price(self) -> float:
        """What a nat must gain: 2 over the effective number of rows."""
        if self.score < 4 * self.stencil.floor:
            return MOST_PRICE / 2
        rows = self.stencil.series.freedom
        price = 2 / rows * (1 + self.smooth) / (1.001 - self.smooth)
        return float(np.clip(price, LEAST_PRICE, max(MOST_PRICE, 2 / rows)))

    def cost(self, length: float, price: float | None = None) -> float:
        """The description length of a formula and the rows, in the logarithm of the score."""
        cost = np.log(self.score + self.stencil.floor) + (price or self.price) * length
        return float(cost) if np.isfinite(cost) else np.inf

    def alignment(self, other: Guide) -> float:
        """The mean squared cosine between the two gradients: 1 for functions of each other."""
        own, theirs = (pull / np.linalg.norm(pull, axis=0) for pull in (self.pull, other.pull))
        return float(np.nanmean(np.sum(own * theirs, axis=0) ** 2))

    def standardised(self, values: Floats, pulls: Floats) -> tuple[Floats, Floats, Floats]:
        """Weighted departures (term, row) and n, both divided by the terms' sizes, and those."""
        series = self.stencil.series
        means = series.means(values, self.weights)
        departures = values - series.per_row(means)
        departures *= np.sqrt(self.weights)
        size = np.sqrt(np.einsum("tr,tr->t", departures, departures))
        size += 0.1 * np.abs(means).max(axis=1) * np.sqrt(self.weights.sum()) + 1e-300
        departures /= size[:, None]
        return departures, pulls / size, size

    def system(self, jets: Floats) -> tuple[Floats, Floats, Floats]:
        return self.standardised(jets[:, 0], jets[:, 2:].reshape(len(jets), -1) @ self.pull.ravel())

    def solve(self, jets: Floats) -> Floats:
        departures, pulls, size = self.system(jets)
        theta = np.linalg.solve(departures @ departures.T + RIDGE * np.eye(len(jets)), pulls)
        return theta / size / (theta @ pulls + 1e-300)


@dataclass(frozen=True)
class Trial:
    terms: tuple[Term, ...]
    coefficients: Floats
    guide: Guide
    """The fitted g itself."""

    @cached_property
    def length(self) -> float:
        return sum(length_of(term, len(self.guide.stencil.points)) for term in self.terms)

    @cached_property
    def cost(self) -> float:
        return self.guide.cost(self.length)

    @property
    def is_separable(self) -> bool:
        return all(len({at for atom in term for at in atom.variables}) == 1 for term in self.terms)

    def cost_at(self, price: float) -> float:
        return self.guide.cost(self.length, price)

    @property
    def linearised(self) -> Floats:
        """The jets of the terms, then of their derivatives by the logarithm of each constant."""
        jet = self.guide.stencil.jet
        tangents = [
            (jet(_scaled([term], 1 + 1e-4 * nudge)[0]) - jet(term)) * 1e4
            for term in self.terms
            for nudge in np.eye(len(constants_of([term])))
        ]
        return np.array([*map(jet, self.terms), *np.nan_to_num(tangents)])

    def on(self, stencil: Stencil) -> Trial:
        """Fitted again, on other rows."""
        guide = Guide(stencil, np.tensordot(self.coefficients, stencil.jets(self.terms), 1))
        return refined(fitted(self.terms, guide))


def whitener_of(departures: Floats, ridge: float = RIDGE) -> Floats:
    """The inverse of C's Cholesky factor, for one set of terms or for several."""
    gram = departures @ departures.mT + ridge * np.eye(departures.shape[-2])
    return np.linalg.inv(np.linalg.cholesky(gram))


def fitted(terms: Sequence[Term], guide: Guide, rounds: int = 1) -> Trial:
    """The coefficients alone."""
    jets = guide.stencil.jets(terms)
    sizes = np.abs(jets[:, 0]).mean(axis=1)
    for _ in range(rounds):
        theta = guide.solve(jets)
        jet = (theta @ jets.reshape(len(jets), -1)).reshape(jets.shape[1:])
        guide = Guide(guide.stencil, jet, np.sqrt(RIDGE) * np.abs(theta) @ sizes)
    return Trial(tuple(terms), theta, guide)


def refined(trial: Trial, steps: int = 6) -> Trial:
    """With the constants inside its atoms fitted too, by damped Gauss–Newton steps."""
    reach = 0.7
    owners = _owners(trial.terms)
    for _ in range(steps if owners else 0):
        jets = trial.linearised
        theta = trial.guide.solve(jets)
        change = theta[len(trial.terms) :] / theta[owners]
        if not 1e-5 < (largest := np.abs(change).max()) < np.inf:
            break
        moved = fitted(_scaled(trial.terms, np.exp(change * min(1, reach / largest))), trial.guide)
        gain = np.log(trial.guide.score / moved.guide.score)
        trial, reach = (moved, reach) if gain > 0 else (trial, min(reach, largest) / 3)
        if abs(gain) < 1e-3:
            break
    return trial


def shortened(trial: Trial) -> Trial:
    """Without the term that is missed least once the others' constants have adapted."""
    count = len(trial.terms)
    jets = trial.linearised
    departures, pulls, _ = trial.guide.system(jets)
    gram = departures @ departures.T + RIDGE * np.eye(len(jets))
    owners = np.array([*range(count), *_owners(trial.terms)])
    rests = [owners != at for at in range(count)]
    gains = [pulls[rest] @ np.linalg.solve(gram[np.ix_(rest, rest)], pulls[rest]) for rest in rests]
    at = int(np.argmax(gains))
    return refined(fitted(trial.terms[:at] + trial.terms[at + 1 :], trial.guide))


def _owners(terms: Sequence[Term]) -> list[int]:
    return [at for at, term in enumerate(terms) for _ in constants_of([term])]


def _scaled(terms: Sequence[Term], factors: Floats) -> list[Term]:
    each = iter(factors.tolist())
    return [
        tuple(
            atom._replace(constants=tuple(a * next(each) for a in atom.constants)) for atom in term
        )
        for term in terms
    ]
