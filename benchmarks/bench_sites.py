"""Scans of independent sites, on generated landscapes of a coronavirus's and a protein's size."""

import numpy as np

from benchmarks.harness import Comparison, best_time
from eigensweep.quasispecies import IndependentSites, scan


def comparisons():
    rng = np.random.default_rng(0)
    genome = IndependentSites(np.exp(rng.normal(-1.5, 2, (29_295, 4))))
    protein = IndependentSites(np.exp(-rng.exponential(size=(500, 20))), codons=True)
    yield _compare("29,295 nucleotides", genome, np.geomspace(1e-6, 1e-3, 100), 10)
    yield _compare("500 codons", protein, np.geomspace(1e-5, 1e-2, 100), None)


def _compare(name, landscape, rates, goal):
    some = rates[12::25]

    def eigenvalues():
        matrices = (
            landscape.mutation.copying(rate) * landscape.weights.T[:, None] for rate in some
        )
        return [np.log(np.linalg.eigvals(each).real.max(axis=1)).sum() for each in matrices]

    np.testing.assert_allclose(scan(landscape, some).log_relative_fitness, eigenvalues(), atol=1e-9)
    return Comparison(
        f"{name}, {rates.size} rates",
        best_time(lambda: scan(landscape, rates)),
        "batched `eigvals`, for mean fitness alone",
        best_time(eigenvalues, 2, warm_up=False) * rates.size / some.size,
        goal,
    )
