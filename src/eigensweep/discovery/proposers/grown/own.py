"""The user's terms as atoms. Their free constants start from a grid."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    free_in,
    symbol,
    variables_of,
)
from eigensweep.discovery.proposers.grown.atoms import Atom, Term
from eigensweep.discovery.proposers.grown.shapes import Shape

MOST_STARTS = 400
LENGTH = -2.0
"""The user's choice of a term is worth more than the name of one variable costs."""


def shape_of(template: Formula, names: Sequence[str]) -> Shape:
    free = free_in(template)
    stand_ins = {constant: symbol(f"`{constant.name}`") for constant in free}
    features = Features([template.xreplace(stand_ins)], [*names, *map(str, stand_ins.values())])

    def f(m: Any, variables: Any, *constants: Any) -> Any:
        if m is sympy:
            return template.xreplace(dict(zip(free, constants, strict=True)))
        rows = variables.reshape(len(names), -1)
        filled = np.vstack([rows, *(np.full(rows.shape[1], value) for value in constants)])
        return features(filled)[0].reshape(variables.shape[1:])

    return Shape(f, LENGTH, names=tuple(constant.name for constant in free))


def own_terms(template: Formula, series: Series, rng: np.random.Generator) -> list[Term]:
    """The template at values of its constants for which it is defined, and no spike."""
    shape = shape_of(template, series.names)
    grid = _grid(series.complete(variables_of([template])), len(shape.names))
    tried = rng.choice(grid, (10 * MOST_STARTS, len(shape.names))).tolist()
    starts = (
        tried if len(shape.names) > 2 else list(product(grid.tolist(), repeat=len(shape.names)))
    )
    probe = series.values[:, :: len(series) // 100 + 1]
    usable = [tuple(start) for start in starts if _is_usable(shape.f(np, probe, *start))]
    return [(Atom(shape, (), usable[at]),) for at in rng.permutation(len(usable))[:MOST_STARTS]]


def _grid(series: Series, constants: int) -> Floats:
    """Either sign of the scales that a shift, a rate, an exponent or their squares would have."""
    scales = np.concatenate([series.values.std(axis=1), np.abs(series.values).mean(axis=1)])
    centres = np.log(np.concatenate([scales, 1 / scales, scales**2, scales**-2, [1]]))
    spacing = 0.2 * max(constants, 1)
    steps = np.round(centres / spacing)[:, None] + np.arange(-(2.4 // spacing), 2.4 / spacing)
    sizes = np.exp(spacing * np.unique(steps))
    return np.concatenate([sizes, -sizes])


def _is_usable(values: Floats) -> bool:
    low, lower, upper, high = np.quantile(values, [0, 0.1, 0.9, 1])
    return bool(1e-3 * abs(upper) < upper - lower < 1e50 and high - low < 30 * (upper - lower))
