"""The effects of single mutations that best add up to the log fitness of multiple mutants."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from eigensweep.arrays import Floats, Integers

DAMPINGS = (0.0, 0.3, 0.6, 1.0, 2.0)  # square roots of the ridge penalty
FOLDS = 5
ENOUGH_HELD_OUT = 4000


class AdditiveFit(NamedTuple):
    effects: Floats
    intercept: float
    multiple_mutants: int
    explained: float
    """R² among the multiple mutants."""
    explained_held_out: float
    """The same in cross-validation."""


def fit_additive(
    rows: Integers, columns: Integers, logs: Floats, *, is_anchored: bool
) -> AdditiveFit:
    """Least squares, where variant `rows[i]` has mutation `columns[i]`.

    If `is_anchored`, the wild type's log fitness is 0. Mutations that are seen rarely would take
    up the noise, so ridge regression draws the effects toward their mean, as far as that predicts
    held-out multiple mutants better.
    """
    design = sparse.csr_array((np.ones(rows.size), (rows, columns)), (logs.size, columns.max() + 1))
    (multiple,) = (design.sum(axis=1) > 1).nonzero()
    shuffled = np.random.default_rng(0).permutation(multiple)
    folds = np.array_split(shuffled, min(FOLDS, multiple.size))
    folds = folds[: math.ceil(ENOUGH_HELD_OUT / folds[0].size)]

    def held_out(damping: float) -> float:
        predicted = []
        for fold in folds:
            rest = np.delete(np.arange(logs.size), fold)
            effects, intercept = _ridge(design[rest], logs[rest], damping, is_anchored, 1e-6)
            predicted.append(design[fold] @ effects + intercept)
        return _explained(logs[np.concatenate(folds)], np.concatenate(predicted))

    scores = {damping: held_out(damping) for damping in DAMPINGS}
    best = max(scores, key=scores.__getitem__)
    effects, intercept = _ridge(design, logs, best, is_anchored, 1e-15)
    explained = _explained(logs[multiple], design[multiple] @ effects + intercept)
    return AdditiveFit(effects, intercept, multiple.size, explained, scores[best])


def _ridge(
    design: sparse.csr_array, logs: Floats, damping: float, is_anchored: bool, tolerance: float
) -> tuple[Floats, float]:
    # A column this large lets the intercept escape the penalty.
    constant = np.full((logs.size, 1), 0.0 if is_anchored else 10.0)
    trend = np.column_stack([design.sum(axis=1), constant])
    mean, offset = coefficients = np.linalg.lstsq(trend, logs)[0]
    whole = sparse.hstack([design, sparse.csr_array(constant)], format="csr")
    found = lsqr(
        whole, logs - trend @ coefficients, damping, tolerance, tolerance, conlim=0, iter_lim=5000
    )[0]
    return mean + found[:-1], float(constant[0, 0] * (offset + found[-1]))


def _explained(measured: Floats, predicted: Floats) -> float:
    variance = measured.var()
    return float(1 - np.mean((measured - predicted) ** 2) / variance) if variance else math.nan
