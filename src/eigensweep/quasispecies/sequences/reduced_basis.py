"""Dense scans: most rates are solved in the span of a few solved ones, by Rayleigh-Ritz.

Mutation is diagonal in a basis of modes that does not depend on the rate, so the matrix projected
on that span is known exactly at every rate. Each answer is checked by one true product.

A residual cannot show that a branch is the top one. Convexity does: y·A(μ)y is convex in μ for
any fixed y, so between two rates solved from scratch, the anchors, every rival stays under a
chord that their second eigenvalues give. A rate where that does not suffice becomes an anchor.
"""

import bisect
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from typing import Any

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.linalg.status import Status
from eigensweep.progress import shown_by
from eigensweep.quasispecies.sequences.butterflies import combine
from eigensweep.quasispecies.sequences.krylov import Ritz
from eigensweep.quasispecies.sequences.model import Operator, SequenceModel, aligned
from eigensweep.quasispecies.sequences.operator import kronecker_product
from eigensweep.quasispecies.sequences.solver import TOLERANCE, Equilibrium, SequenceSolver
from eigensweep.quasispecies.sequences.space import SPARE_BYTES

MAX_VECTORS = 100
MAX_GROUPS = 500
BATCH = 16
# Members of the basis are solved more tightly, so that their combinations meet the tolerance.
MEMBER_TOLERANCE = TOLERANCE / 30
SAFE_GAP = 1e-4


class Modes:
    """The eigenvectors of mutation, sorted into groups that share an eigenvalue at every rate."""

    @staticmethod
    def exist(model: SequenceModel) -> bool:
        """Whether the model's matrix is symmetric, and a site's part is linear in the rate."""
        uneven = model.convention == "kozyrev" and not model.is_even
        return model.symmetric and not (model.landscape.codons or uneven)

    def __init__(self, model: SequenceModel) -> None:
        pairs = [np.linalg.eigh(-site.generator(balanced=True)) for site in model.sites]
        self.transform = kronecker_product([vectors.T for _, vectors in pairs])
        # A site's modes decay at a few speeds. A group is a count of sites at each speed.
        self._speeds = [values * (values > 1e-14 * values[-1]) for values, _ in pairs]
        self.fastest = max(speeds[-1] for speeds in self._speeds)
        groups: dict[tuple[str, ...], int] = {(): 0}
        self._next_group = []
        for speeds in reversed(self._speeds):
            before, groups = groups, {}
            keys = [[tuple(sorted([*key, f"{s:.13g}"])) for key in before] for s in speeds]
            self._next_group.append(
                [[groups.setdefault(k, len(groups)) for k in row] for row in keys]
            )
            if len(groups) > MAX_GROUPS:
                break
        self.count = len(groups)

    def sorted(self) -> tuple[np.ndarray, list[slice], Floats]:
        """Each mode's place once they are sorted, each group's, and its speed at every site."""
        group = np.zeros(1, np.int16)
        for table in self._next_group:
            group = np.array(table, np.int16)[:, group].ravel()
        order = np.argsort(group, kind="stable")
        edges = np.unique(np.cumsum([0, *np.bincount(group)]))
        letters = np.unravel_index(order[edges[:-1]], [len(site) for site in self._speeds])
        speeds = np.array([site[at] for site, at in zip(self._speeds, letters, strict=True)])
        places = np.empty_like(order)
        places[order] = np.arange(order.size)
        return places, [slice(*pair) for pair in pairwise(edges)], speeds


class Basis:
    """Orthonormal vectors, and the model's matrix projected on them."""

    def __init__(self, model: SequenceModel, modes: Modes) -> None:
        self.model, self.transform, self.size = model, modes.transform, 0
        self.places, self.groups, self.speeds = modes.sorted()
        room = int(min(MAX_VECTORS, SPARE_BYTES / (16 * model.size)))
        self.vectors, self.spectra = aligned(room, model.size), aligned(room, model.size)
        self.unsorted = np.empty(model.size)
        self.sums: list[float] = []
        # The diagonal is the first of these, plus the second times the chance of an exact copy.
        fixed = model.growth if model.convention == "crow-kimura" else -model.mortality
        self.diagonals = fixed, model.fitness - 1 if model.convention == "kozyrev" else np.zeros(1)
        self.grams = np.zeros((len(self.groups) + 2, room, room))

    def add(self, y: Floats) -> Floats:
        """Take in a vector, if it is new and there is room, and return its coordinates."""
        known = self.vectors[: self.size]
        coordinates = known @ y
        if self.size == len(self.vectors):
            return coordinates
        new = self.vectors[self.size]
        np.subtract(y, np.matmul(coordinates, known, out=new), out=new)
        if new @ new < (y @ y) / 4:
            new -= (known @ new) @ known  # what cancellation left behind
        norm = math.sqrt(new @ new)
        if norm < 1e-13:
            return coordinates
        new /= norm
        self.sums.append(new.sum())
        self.size += 1
        self._project(new)
        return np.append(coordinates, norm)

    def _project(self, new: Floats) -> None:
        last, spectra = self.size - 1, self.spectra[: self.size]
        self.transform(self.unsorted, self.model.root, new)
        spectra[last][self.places] = self.unsorted  # a gather would take a pass for each group
        rows = [spectra[:, group] @ spectra[last, group] for group in self.groups]
        for part in self.diagonals:
            constant = part.min() == part.max()
            same = part[0] * np.eye(self.size)[last]
            rows.append(same if constant else self.vectors[: self.size] @ (part * new))
        self.grams[:, last, : self.size] = rows

    def expand(self, coordinates: list[Floats], out: Floats) -> None:
        """Write the vectors with these coordinates to the first rows of `out`."""
        if len(coordinates) == 1:
            np.matmul(coordinates[0], self.vectors[: self.size], out=out[0])
            return
        weights = np.zeros((self.size, 4 * math.ceil(len(coordinates) / 4)))
        weights.T[: len(coordinates)] = coordinates
        combine(out, weights, self.vectors[: self.size])

    def top(self, rate: float) -> tuple[float, Floats]:
        """The greatest eigenvalue of the projected W, and its coordinates."""
        if self.model.convention == "crow-kimura":
            mutation = -rate * self.speeds.sum(axis=0)
        else:
            mutation = self.model.unit * np.prod(1 - rate * self.speeds, axis=0)
        weights = np.append(mutation, [1, _convexity_shift(self.model, rate)])
        projected = np.tensordot(weights, self.grams[:, : self.size, : self.size], 1)
        values, vectors = np.linalg.eigh(projected, "L")
        return values[-1], vectors[:, -1] * math.copysign(1, vectors[:, -1] @ self.sums)


@dataclass(frozen=True)
class Anchor:
    rate: float
    value: float
    second: float
    scale: float
    coordinates: Floats

    def rival(self, coordinates: Floats) -> float:
        """The most that y·Wy can be here, for a unit y orthogonal to the given vector."""
        overlap = float(self.coordinates @ coordinates[: self.coordinates.size])
        return self.value - (self.value - self.second) * overlap**2


@dataclass(frozen=True)
class Guess:
    rate: float
    value: float
    coordinates: Floats
    gap: float
    """A bound from below, in the unit of W."""
    scale: float


class DenseScan:
    """Solves rates at which no mode of mutation is negative, so that convexity holds."""

    def __init__(self, solver: SequenceSolver, modes: Modes) -> None:
        self.solver, self.model = solver, solver.model
        self.basis = Basis(self.model, modes)
        self.anchors: list[Anchor] = []
        # The solver's rows are idle while guesses are checked, but for its start.
        self.expanded = solver.krylov.rows[1 : BATCH + 1]

    def solve(self, rates: list[float]) -> Iterator[tuple[float, Equilibrium]]:
        """The rising rates in an order of its own, coarse to fine."""
        pending = deque(rates[index] for index in _coarse_to_fine(len(rates)))
        size = 1
        while pending:
            guesses: list[Any] = list(takewhile(bool, map(self._guess, islice(pending, size))))
            if not guesses:
                rate = pending.popleft()
                yield rate, self._anchor(rate)
                continue
            failed = {}
            for row, (found, excess) in enumerate(self._check(guesses)):
                rate = pending.popleft()
                if excess <= 1:
                    yield rate, found
                else:
                    failed[row] = excess
            size = 1 if failed else min(4 * size, BATCH)
            if failed:
                # The worst may well teach the basis what the others lack.
                *others, worst = sorted(failed, key=failed.__getitem__)
                yield guesses[worst].rate, self._improve(guesses[worst], self.expanded[worst])
                pending.extendleft(guesses[row].rate for row in others)

    def _guess(self, rate: float) -> Guess | None:
        """The answer within the basis, if the anchors on both sides rule out a rival."""
        place = bisect.bisect(self.anchors, rate, key=lambda anchor: anchor.rate)
        if not 0 < place < len(self.anchors):
            return None
        left, right = self.anchors[place - 1 : place + 1]
        value, coordinates = self.basis.top(rate)
        low, here, high = (_convexity_shift(self.model, at) for at in (left.rate, rate, right.rate))
        ends = left.rival(coordinates) + low, right.rival(coordinates) + high
        gap = value + here - float(np.interp(rate, [left.rate, right.rate], ends))
        scale = min(left.scale, right.scale)
        # A chord that takes most of the gap would make the tolerance needlessly tight.
        room = min(left.value - left.second, right.value - right.second) / 8
        enough = gap > max(SAFE_GAP * scale, room)
        return Guess(rate, value, coordinates, gap, scale) if enough else None

    def _check(self, guesses: list[Guess]) -> list[tuple[Equilibrium, float]]:
        """Expand the guesses into the rows of `expanded`, and measure them."""
        self.basis.expand([guess.coordinates for guess in guesses], self.expanded)

        def measure(row: int) -> tuple[Equilibrium, float]:
            operator = self.model.at(guesses[row].rate)
            ritz = _as_ritz(guesses[row], self.expanded[row], operator)
            return self.solver.measure(operator, ritz)

        with shown_by(None):
            return self.solver.map(measure, range(len(guesses)))

    def _improve(self, guess: Guess, vector: Floats) -> Equilibrium:
        operator, krylov = self.model.at(guess.rate), self.solver.krylov
        np.copyto(krylov.start, vector)
        ritz = krylov.solve(operator, MEMBER_TOLERANCE, gap=guess.gap / operator.unit)
        self.basis.add(np.subtract(ritz.vector, krylov.start, out=krylov.start))
        return self.solver.finish(operator, ritz, alone=True)

    def _anchor(self, rate: float) -> Equilibrium:
        operator = self.model.at(rate)
        ritz = self.solver.from_scratch(operator, MEMBER_TOLERANCE)
        coordinates = self.basis.add(ritz.vector) if ritz.converged else None
        found = self.solver.finish(operator, ritz)
        if coordinates is not None:
            second = np.fmax(operator.value(ritz.second), found.value - found.gap)
            if found.status != Status.CONVERGED or not math.isclose(
                found.value, operator.value(ritz.value)
            ):
                second = found.value  # after a tie, or a win for the sterile, nothing is ruled out
            anchor = Anchor(rate, found.value, second, operator.unit * ritz.scale, coordinates)
            bisect.insort(self.anchors, anchor, key=lambda each: each.rate)
        return found


def _convexity_shift(model: SequenceModel, rate: float) -> float:
    """What makes the matrix convex in the rate: Kozyrev's has a term -Q on its diagonal."""
    return model.exact_copy(rate).item() if model.convention == "kozyrev" else 0.0


def _as_ritz(guess: Guess, vector: Floats, operator: Operator) -> Ritz:
    value, gap = (guess.value - operator.offset) / operator.unit, guess.gap / operator.unit
    scale = max(abs(value), guess.scale / operator.unit)
    return Ritz(value, vector, value - gap, gap, scale, converged=True)


def _coarse_to_fine(count: int) -> Iterator[int]:
    """Both ends, then midpoints, level by level."""
    yield from (0, count - 1)
    spans = deque([(0, count - 1)])
    while spans:
        low, high = spans.popleft()
        if high - low > 1:
            middle = (low + high) // 2
            yield middle
            spans += [(low, middle), (middle, high)]
