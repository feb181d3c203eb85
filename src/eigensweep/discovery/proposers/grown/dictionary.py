"""Every term that can be grown, an atom times a multiplier, screened without being formed."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.proposers.grown.atoms import (
    Atom,
    Inner,
    Leg,
    Term,
    length_of,
    monomials,
    product_of,
    variable,
)
from eigensweep.discovery.proposers.grown.shapes import COS, LOG, POWERS, SIN, Range, Shape
from eigensweep.discovery.proposers.grown.stencil import STEP, Stencil
from eigensweep.discovery.proposers.grown.trials import RIDGE, Guide, Trial, whitener_of

MAX_ATOMS = 4000
SPIKY = 0.015
"""The least share of the rows, in effect, on which an atom has its slope."""
MAX_PRODUCTS = 20_000
ALIKE = 12
"""The ratio of spreads up to which two variables may share a unit, and so be added."""
OF_DISTANCES = (LOG, POWERS[-1], POWERS[1], POWERS[2], POWERS[-2])


class Block(NamedTuple):
    """The first atoms times some multipliers: their jets, and `lengths` (multiplier, atom)."""

    jets: Floats
    lengths: Floats

    @property
    def atoms(self) -> int:
        return self.lengths.shape[1]

    def sums(self, atoms: Floats, factors: Floats, rows: slice = slice(None)) -> Floats:
        """(factor, term): the sum over rows of each term times each factor."""
        weighted = (factors[:, None] * self.jets[:, 0, rows]).reshape(-1, factors.shape[1])
        return (weighted @ atoms[: self.atoms, rows].T).reshape(len(factors), -1)


class Dictionary:
    """The shortest atoms, and the shortest of those times each multiplier.

    With `only` some shapes that hold no constant, it is quick to make.
    """

    def __init__(self, stencil: Stencil, places: Sequence[int], only: Sequence[Shape] = ()) -> None:
        self._stencil, count = stencil, len(stencil.points)
        lengths = {atom: length_of((atom,), count) for atom in _atoms(stencil, places, only)}
        atoms = sorted(lengths, key=lengths.__getitem__)[:MAX_ATOMS]
        values, slopes = np.empty((2, len(atoms), len(stencil.series)))
        inners = {inner: at for at, inner in enumerate({atom.inner: 0 for atom in atoms})}
        self._inner_slopes = (
            np.array([stencil.inner(inner)[2:-1] - stencil.inner(inner)[0] for inner in inners])
            / STEP
        )
        steps = {inner: 1e-6 * stencil.inner(inner)[0].std() for inner in inners}
        pairs = {inner: stencil.inner(inner)[0] + [[0], [step]] for inner, step in steps.items()}
        for at, (shape, inner, constants) in enumerate(atoms):
            values[at], moved = shape.f(np, pairs[inner], *constants)
            slopes[at] = (moved - values[at]) / steps[inner]
        sizes = np.abs(values).max(axis=1) + np.abs(slopes).max(axis=1)
        usable = (sizes > 1e-50) & (sizes < 1e50)
        squares = slopes**2
        is_even = (
            squares.mean(axis=1) ** 2
            > SPIKY * np.einsum("ar,ar->a", squares, squares) / squares.shape[1]
        )
        usable &= is_even | [atom.shape is LOG and len(atom.variables) == 1 for atom in atoms]
        self.atoms = [atom for atom, is_usable in zip(atoms, usable, strict=True) if is_usable]
        self._values, self._slopes = values[usable], slopes[usable]
        self._inners = np.array([inners[atom.inner] for atom in self.atoms])
        self._squares = self._values**2
        self.lengths = np.array([lengths[atom] for atom in self.atoms])
        multipliers = _multipliers(self.atoms, places)
        added = np.array([sum(atom.length(count) for atom in term) for term in multipliers])
        one = np.zeros_like(stencil.jets(multipliers[:1]))
        one[:, 0] = 1
        shortest = self.lengths[: MAX_PRODUCTS // len(multipliers)]
        self._multipliers = multipliers
        self._blocks = [
            Block(one, self.lengths[None]),
            Block(stencil.jets(multipliers), shortest + added[:, None]),
        ]

    def screen(self, trial: Trial, price: float, most: int, *, swaps: bool) -> list[list[Term]]:
        """The terms that are best added to the trial, and then best put in place of each of its."""
        guide = trial.guide
        departures, pulls, _ = guide.system(trial.linearised)
        inverse = whitener_of(departures)
        basis, reached = inverse @ departures * np.sqrt(guide.weights), inverse @ pulls
        # What each term of the trial alone contributes to the basis.
        own = inverse.T[: len(trial.terms) * swaps]
        own = np.vstack([0 * reached, own / np.linalg.norm(own, axis=1, keepdims=True)])
        lost, along, parts = (own @ reached)[:, None], self._along(guide.pull), []
        for block in self._blocks:
            overlaps = block.sums(self._values, basis)
            rest = self._unexplained(block, guide.weights, overlaps)
            # Each term's n, by the chain and product rules.
            moved = np.einsum("mdr,dr->mr", block.jets[:, 2:], guide.pull)
            excess = block.sums(along, np.ones_like(moved[:1]))[0] - reached @ overlaps
            excess += (moved @ self._values[: block.atoms].T).ravel()
            freed = own @ overlaps
            gains = reached @ reached - lost**2 + (excess + lost * freed) ** 2 / (rest + freed**2)
            parts.append(price * block.lengths.ravel() - np.log(gains))
        costs = np.hstack(parts)
        best = np.argpartition(costs, min(most, costs.shape[1] - 1), axis=1)[:, :most]
        return [
            list(filter(None, map(self._term, chosen[np.argsort(cost[chosen])].tolist())))
            for chosen, cost in zip(best, costs, strict=True)
        ]

    def _unexplained(self, block: Block, weights: Floats, overlaps: Floats) -> Floats:
        """Each term's sum of squares, less its parts in the basis and in each run's mean."""
        series = self._stencil.series
        squares = (block.jets[:, 0] ** 2 * weights @ self._squares[: block.atoms].T).ravel()
        rest = squares - np.einsum("st,st->t", overlaps, overlaps)
        for rows in map(slice, series.starts, series.starts + series.lengths, strict=True):
            means = weights[None, rows] / np.sqrt(weights[rows].sum())
            rest -= block.sums(self._values, means, rows)[0] ** 2
        return np.maximum(rest, 0) + 100 * RIDGE * squares

    def system(self, guide: Guide, chosen: Integers) -> tuple[Floats, Floats, Floats]:
        """The guide's system for the atoms alone."""
        return guide.standardised(self._values[chosen], self._along(guide.pull, chosen).sum(axis=1))

    def _along(self, pull: Floats, chosen: Integers | slice = slice(None)) -> Floats:
        along = np.einsum("idr,dr->ir", self._inner_slopes, pull)[self._inners[chosen]]
        along *= self._slopes[chosen]
        return along

    def _term(self, at: int) -> Term | None:
        if at < len(self.atoms):
            return (self.atoms[at],)
        multiplier, atom = divmod(at - len(self.atoms), self._blocks[1].atoms)
        return product_of(self.atoms[atom], *self._multipliers[multiplier])


def _multipliers(atoms: Sequence[Atom], places: Sequence[int]) -> list[Term]:
    shapes = (POWERS[3], POWERS[-1], COS, SIN)
    others = [(atom,) for atom in atoms if atom.shape in shapes and len(atom.variables) == 1]
    return [*monomials(places, 1), *monomials(places, 2), *others]


def _atoms(stencil: Stencil, places: Sequence[int], only: Sequence[Shape]) -> Iterator[Atom]:
    fineness = max(12 // len(places), 1)
    for inner in _inners(stencil.series.values, places):
        span = Range(stencil.inner(inner)[0], fineness if len(inner) == len(inner[0]) == 1 else 1)
        if not span.spread > 1e-6 * span.size:
            continue
        is_distance = len(inner) > 1 and len(inner[0]) > 1
        is_total = sum(sign for _, sign in inner[0]) > 1
        plain = ((shape, ()) for shape in span.plain_shapes() if not only or shape in only)
        for shape, constants in plain if only or is_distance else span.shapes():
            if shape in OF_DISTANCES if is_distance else not (is_total and shape is POWERS[1]):
                yield Atom(shape, inner, constants)


def _inners(values: Floats, places: Sequence[int]) -> Iterator[Inner]:
    """Variables, their sums and differences, lengths of vectors, and distances between points."""
    spreads, means = values.std(axis=1), values.mean(axis=1)

    def are_alike(*some: int) -> bool:
        return bool(spreads[list(some)].max() < ALIKE * spreads[list(some)].min())

    pairs = [pair for pair in combinations(places, 2) if are_alike(*pair)]
    differences: list[Leg] = [
        ((a, 1), (b, -1)) if means[a] > means[b] else ((a, -1), (b, 1)) for a, b in pairs
    ]
    yield from map(variable, places)
    yield from ((leg,) for leg in differences)
    yield from ((((a, 1), (b, 1)),) for a, b in pairs)
    for size in (2, 3):
        for vector in combinations(places, size):
            if are_alike(*vector):
                yield tuple(((at, 1),) for at in vector)
        for legs in combinations(differences, size) if size == 2 or len(places) <= 7 else ():
            ends = [at for leg in legs for at, _ in leg]
            if len(set(ends)) == len(ends) and are_alike(*ends):
                yield legs
