"""Rows that are moved onto the known laws, and any function's value and slopes there."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, reduce

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula
from eigensweep.discovery.proposers.grown.atoms import Atom, Inner, Term, inner_of

STEP, WIDE_STEP = 1e-7, 1e-3
"""For first and second differences, in units of distance."""
NEWTON_STEPS = 5
ONE_ORBIT, BESIDE_KNOWN = 1e-3, 4e-3
"""Enough terms come as near as they like to one trajectory, so a distance below these earns
nothing. Known laws magnify it, as on one orbit their gradients are often nearly the new one's."""


class Stencil:
    """A function's *jet* is an array (2 + directions, row): its value, its second derivative in
    one random direction, and its slope in each direction that leaves the known laws unchanged.

    So any function of the known laws is constant here, and has no slope.
    """

    def __init__(
        self, series: Series, units: Floats, known: Sequence[Formula], rng: np.random.Generator
    ) -> None:
        laws = Features(known, series.names)
        levels = np.array([series.per_row(series.medians(law)) for law in laws(series.values)])
        before = moved = series.values
        for _ in range(NEWTON_STEPS if known else 0):
            before, moved = moved, _nearer(moved, levels, laws, units)
        arrived = np.max(np.abs(moved - before) / units[:, None], axis=0) < 1e-7
        self.series = replace(series, values=moved).take(arrived)
        centre, normals = self.series.values, _normals(self.series.values, laws, units)
        tangents = np.linalg.qr(normals, mode="complete")[0][..., len(known) :].transpose(1, 2, 0)
        directions = tangents * units[:, None, None] / np.sqrt(series.weights[arrived])
        wide = WIDE_STEP * np.sum(
            directions * rng.choice([-1.0, 1.0], directions.shape[1:]), axis=1
        )
        ahead, behind = (
            _nearer(centre + step, laws(centre), laws, units) for step in (wide, -wide)
        )
        near = (centre[:, None] + STEP * directions).swapaxes(0, 1)
        self.points = np.stack([centre, ahead, *near, behind], axis=1)
        self.floor = (BESIDE_KNOWN if known else ONE_ORBIT) ** 2 * (series.starts.size == 1)
        self.inner, self._atom = cache(self._inner), lru_cache(500)(self._atom_at_points)
        self.jet = lru_cache(1000)(self._jet)

    def jets(self, terms: Iterable[Term]) -> Floats:
        return np.array([self.jet(term) for term in terms])

    def jet_of(self, g: Formula) -> Floats:
        values = Features([g], self.series.names)(self.points.reshape(len(self.points), -1))
        jet = differenced(values.reshape(self.points.shape[1:]))
        return np.where(np.isnan(jet).any(axis=0), np.nanmedian(jet, axis=1, keepdims=True), jet)

    def _inner(self, inner: Inner) -> Floats:
        return inner_of(np, inner, self.points)

    def _atom_at_points(self, atom: Atom) -> Floats:
        return atom.shape.f(np, self.inner(atom.inner), *atom.constants)

    def _jet(self, term: Term) -> Floats:
        """Zero, and so of no use, for a term that is undefined or enormous on some row."""
        jet = differenced(reduce(np.multiply, map(self._atom, term)))
        return jet if np.abs(jet).max() < 1e100 else np.zeros_like(jet)


def differenced(values: Floats) -> Floats:
    """The jet, from values at the stencil's points."""
    jet = values[:-1] - values[0]
    jet[2:] /= STEP
    jet[1] = (jet[1] + values[-1] - values[0]) / WIDE_STEP**2
    jet[0] = values[0]
    return jet


def _normals(values: Floats, laws: Features, units: Floats) -> Floats:
    """The laws' gradients, as (row, variable, law)."""
    normals = np.zeros((*values.T.shape, len(laws.formulas)))
    for at, (holders, slopes) in enumerate(laws.slopes(values, units)):
        normals[:, at, holders] = np.nan_to_num(slopes.T)
    return normals


def _nearer(values: Floats, levels: Floats, laws: Features, units: Floats) -> Floats:
    """The rows after a step of Newton's method towards the laws' levels."""
    normals = _normals(values, laws, units)
    size = np.linalg.norm(normals, axis=1) + 1e-300
    normals, misses = normals / size[:, None], (laws(values) - levels).T / size
    overlap = normals.mT @ normals + 1e-12 * np.eye(len(levels))
    step = (normals @ np.linalg.solve(overlap, misses[..., None]))[..., 0].T
    return values - units[:, None] * np.clip(step, -1, 1)
