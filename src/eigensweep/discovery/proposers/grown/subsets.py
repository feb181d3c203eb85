"""A floating beam search for the subsets of a pool of terms with the greatest n′C⁻¹n."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.proposers.grown.trials import RIDGE, whitener_of

Subset = tuple[int, ...]
BEAM = 16
WIDE_UP_TO = 8
"""Beyond this size, the beam is a quarter as wide."""


class Beams:
    """The best subsets of each size. A subset costs its terms' `prices`, less log n′C⁻¹n.

    Terms with the same entry in `forms` differ only in their constants.
    """

    def __init__(
        self, departures: Floats, pulls: Floats, prices: Floats, forms: Integers, floor: float
    ) -> None:
        self._floor = floor
        self._departures, self._pulls, self._prices, self._forms = departures, pulls, prices, forms
        self._squares = np.einsum("tr,tr->t", departures, departures) + RIDGE
        self._gram_rows: dict[int, Floats] = {}
        self._kept: dict[int, dict[Subset, tuple[float, Subset]]] = defaultdict(dict)
        self._grown: set[Subset] = set()
        self._shrunk: set[Subset] = set()
        self._keep(np.arange(pulls.size)[:, None], prices + self._misfit(pulls**2))

    def seed(self, subset: Subset) -> None:
        gain = np.sum(self._whitened(np.array([subset]))[1] ** 2, axis=1)
        self._keep(
            np.array([subset]), self._prices[list(subset)].sum(keepdims=True) + self._misfit(gain)
        )

    def complete(self, stems: Iterable[Subset]) -> None:
        """Adds a term to each, however poor it is. Terms that nearly cancel are found only so."""
        by_size = defaultdict(list)
        for stem in filter(None, stems):
            by_size[len(stem)].append(stem)
        for beam in by_size.values():
            self._grow(np.array(beam))

    def search(self, largest: int) -> list[tuple[float, Subset]]:
        """Every subset that was kept, with its cost, cheapest first."""
        for _ in range(2):
            for size in range(max(self._kept), 1, -1):
                self._shrink(self._fresh(size, self._shrunk, BEAM if size <= largest else 1))
            for size in range(1, largest):
                cheapest = min(min(kept.values()) for kept in self._kept.values() if kept)[1]
                if size <= max(len(cheapest), 3):
                    self._grow(self._fresh(size, self._grown, BEAM))
        return sorted(entry for kept in self._kept.values() for entry in kept.values())

    def best(self, size: int) -> list[tuple[float, Subset]]:
        return sorted(self._kept[size].values())

    def _misfit(self, gains: Floats) -> Floats:
        return np.log(1 / (gains + 1e-300) + self._floor)

    def _fresh(self, size: int, done: set[Subset], most: int) -> Integers:
        most = most if size <= WIDE_UP_TO else max(most // 4, 1)
        fresh = [s for _, s in self.best(size)[:most] if s not in done]
        done.update(fresh)
        return np.array(fresh, dtype=int).reshape(-1, size)

    def _gram(self, beam: Integers) -> Floats:
        """C as (subset, member, term of the pool). Only the rows that are needed are computed."""
        members = beam.ravel().tolist()
        if new := list(set(members) - self._gram_rows.keys()):
            rows = self._departures[new] @ self._departures.T
            self._gram_rows.update(zip(new, rows, strict=True))
        return np.array([self._gram_rows[at] for at in members]).reshape(*beam.shape, -1)

    def _whitened(self, beam: Integers) -> tuple[Floats, Floats]:
        white = whitener_of(self._departures[beam])
        return white, (white @ self._pulls[beam][..., None])[..., 0]

    def _grow(self, beam: Integers) -> None:
        if not beam.size:
            return
        white, reached = self._whitened(beam)
        overlaps = white @ self._gram(beam)
        rest = np.maximum(self._squares - np.einsum("bsp,bsp->bp", overlaps, overlaps), RIDGE)
        excess = self._pulls - (reached[:, None] @ overlaps)[:, 0]
        gains = np.sum(reached**2, axis=1, keepdims=True) + excess**2 / rest
        costs = self._prices[beam].sum(axis=1, keepdims=True) + self._prices + self._misfit(gains)
        np.put_along_axis(costs, beam, np.inf, axis=1)
        most = min(max(BEAM, 6 * BEAM // len(beam)), self._pulls.size - 1)
        added = np.argpartition(costs, most, axis=1)[:, :most]
        subsets = np.column_stack([np.repeat(beam, most, axis=0), added.ravel()])
        self._keep(subsets, np.take_along_axis(costs, added, axis=1).ravel())

    def _shrink(self, beam: Integers) -> None:
        if not beam.size:
            return
        size, (white, reached) = beam.shape[1], self._whitened(beam)
        theta, whole = (reached[:, None] @ white)[:, 0], np.sum(reached**2, axis=1, keepdims=True)
        gains = np.maximum(whole - theta**2 / np.sum(white**2, axis=1), 1e-12 * whole + 1e-300)
        costs = (
            self._prices[beam].sum(axis=1, keepdims=True) - self._prices[beam] + self._misfit(gains)
        )
        others = np.nonzero(~np.eye(size, dtype=bool))[1].reshape(size, -1)
        self._keep(beam[:, others].reshape(-1, size - 1), costs.ravel())

    def _keep(self, subsets: Integers, costs: Floats) -> None:
        """Of the subsets that differ only in their constants, the best."""
        best, kept = np.argsort(costs)[: 6 * BEAM], self._kept[subsets.shape[1]]
        best = best[np.isfinite(costs[best])]
        forms = map(tuple, np.sort(self._forms[subsets[best]], axis=1).tolist())
        spelt = map(tuple, np.sort(subsets[best], axis=1).tolist())
        for form, cost, subset in zip(forms, costs[best].tolist(), spelt, strict=True):
            if form not in kept or cost < kept[form][0]:
                kept[form] = cost, subset
