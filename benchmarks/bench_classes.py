"""One equilibrium on Hamming classes."""

from functools import partial

import numpy as np
from scipy.stats import binom

from benchmarks.harness import Comparison, best_time
from eigensweep.quasispecies import ClassLandscape, scan


def dense_matrix(landscape, rate):
    length, back = landscape.length, rate / (landscape.alphabet_size - 1)
    columns = [
        np.convolve(
            binom.pmf(np.arange(length - parent + 1), length - parent, rate),
            binom.pmf(np.arange(parent + 1), parent, 1 - back),
        )
        for parent in range(length + 1)
    ]
    return np.transpose(columns) * landscape.fitness


def comparisons():
    cases = {
        "peak, ordered": (lambda length: ClassLandscape.single_peak(length, alphabet_size=4), 1),
        "peak, melted": (lambda length: ClassLandscape.single_peak(length, alphabet_size=4), 3),
        "multiplicative": (lambda length: ClassLandscape(0.99 ** np.arange(length + 1), 4), 1),
    }
    for name, (landscape, mutations) in cases.items():
        yield _compare(name, landscape, mutations)
    for name, peak in {"ordered": 10, "melted": 2}.items():
        million = ClassLandscape.single_peak(10**6, peak, alphabet_size=4)
        seconds = best_time(partial(scan, million, 1e-6), 1, warm_up=False)
        yield Comparison(f"Class solve, ν = 10⁶, peak, {name}", seconds, "the time allowed", 10, 1)


def _compare(name, landscape, mutations):
    matrix = dense_matrix(landscape(1000), mutations / 1000)
    return Comparison(
        f"Class solve, ν = 10⁴, {name}",
        best_time(lambda: scan(landscape(10_000), mutations / 10_000)),
        "dense `eig` at ν = 1000",
        best_time(lambda: np.linalg.eig(matrix), 2, warm_up=False),
        1,
    )
