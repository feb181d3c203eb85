"""`discover`, evidence included, against what its parts cost when they are written plainly."""

import numpy as np
from scipy.linalg import eigh

from benchmarks.harness import Comparison, best_time
from benchmarks.validate_discovery import oscillators
from eigensweep import discover

DRAWS = 199


def quadratic_terms(rows):
    first, second = np.triu_indices(rows.shape[-1])
    terms = np.concatenate([rows, rows[..., first] * rows[..., second]], axis=-1)
    return (terms - terms.mean(axis=1, keepdims=True)).reshape(-1, terms.shape[-1])


def plain_ratio(states, rng):
    """The least variance ratio of all quadratic terms: no selection and no adversary."""
    data, shuffled = quadratic_terms(states), quadratic_terms(rng.permuted(states, axis=1))
    return eigh(data.T @ data, shuffled.T @ shuffled, eigvals_only=True)[0]


def plain_test(states):
    """That ratio on the data, and again on each draw of a null that rotates the variables."""
    rng = np.random.default_rng(0)
    ratios = [plain_ratio(states, rng)]
    for _ in range(DRAWS):
        shifts = rng.integers(states.shape[1], size=states.shape[2])
        columns = [np.roll(states[..., at], shift, axis=1) for at, shift in enumerate(shifts)]
        ratios.append(plain_ratio(np.stack(columns, axis=-1), rng))
    return ratios


def comparisons():
    states = oscillators(100_000)
    yield Comparison(
        "discover, 100,000 rows of 10 variables",
        best_time(lambda: discover(states), repeats=1),
        "NumPy: one quadratic fit, repeated on 199 null draws",
        best_time(lambda: plain_test(states), repeats=1, warm_up=False),
    )
    states = oscillators(1_000_000)
    yield Comparison(
        "discover, a million rows of 10 variables",
        best_time(lambda: discover(states), repeats=1, warm_up=False),
        "NumPy: one quadratic fit, without selection or evidence",
        best_time(lambda: plain_ratio(states, np.random.default_rng(0)), repeats=1, warm_up=False),
    )
