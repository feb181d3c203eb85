"""Path sums and their quasispecies, against a dense inverse with `eig`."""

import time

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import gmres

from benchmarks.harness import Comparison, best_time
from eigensweep.evolution import (
    Classification,
    MutationGraph,
    Operation,
    compare_learners,
    point_mutation,
)

ABOVE_CRITICAL = np.geomspace(0.02, 4, 6)
BETAS = np.geomspace(0.5, 20, 6)


def point_mutations():
    return MutationGraph.explore("A" * 6, [point_mutation("ACGT")])


def random_maps():
    """Three permutations with different weights, so that no two states are alike."""
    rng = np.random.default_rng(0)
    tables = [rng.permutation(4096).tolist() for _ in range(3)]
    return MutationGraph.explore(
        0, map(Operation, [t.__getitem__ for t in tables], [1, 1.3, 1.7], strict=True)
    )


def bit_flips():
    return MutationGraph.explore(0, [Operation((1 << bit).__xor__) for bit in range(20)])


def quasispecies_scan(build):
    graph = build()
    risk = np.random.default_rng(1).random(len(graph))
    scan = graph.scan(graph.critical_alpha() + ABOVE_CRITICAL, BETAS, risk)
    assert not scan.outcome.any()
    return graph, risk, scan


def against_dense(name, build):
    """The baseline needs an inverse for each α and an `eig` for each cell. One of each is timed."""
    seconds = best_time(lambda: quasispecies_scan(build), repeats=1)
    graph, risk, scan = quasispecies_scan(build)
    cell = scan.isel(alpha=3, beta=3)
    started = time.perf_counter()
    paths = np.linalg.inv(np.eye(len(graph)) - graph.step_matrix(cell.alpha.item()).toarray())
    inverted = time.perf_counter()
    np.fill_diagonal(paths, np.exp(-cell.beta.item() * risk))
    value = np.linalg.eig(paths).eigenvalues.real.max()
    solved = time.perf_counter()
    np.testing.assert_allclose(cell.eigenvalue, value, rtol=1e-9)
    dense = ABOVE_CRITICAL.size * (inverted - started + BETAS.size * (solved - inverted))
    job = f"6 × 6 scan over (α, β), 4,096 states, {name}, random risk"
    return Comparison(job, seconds, "dense inverse and `eig`, scaled from one cell", dense, 50)


def million_states():
    started = time.perf_counter()
    graph = bit_flips()
    explored = time.perf_counter()
    alphas = graph.critical_alpha() + np.geomspace(0.01, 4, 50)
    scan = graph.scan(alphas)
    scanned = time.perf_counter()
    ancestor = np.eye(1, len(graph))[0]
    for alpha, total in zip(alphas[5::10], scan.statistical_sum[5::10], strict=True):
        system = sparse.eye_array(len(graph)) - graph.step_matrix(alpha)
        np.testing.assert_allclose(gmres(system, ancestor, rtol=1e-13)[0].sum(), total, rtol=1e-7)
    baseline = 10 * (time.perf_counter() - scanned)
    job = "Z at 50 values of α, 2²⁰ states"
    yield Comparison(job, scanned - explored, "SciPy's `gmres`, scaled from 5 values", baseline)
    yield Comparison(f"{job}, with exploring", scanned - started, "the time allowed", 120, 1)


def wide_classification():
    """No two rows lie on the same sides of all splits, so none can be counted together."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100_000, 30))).add_prefix("x")
    table["y"] = table.x0 * table.x1 + rng.normal(size=len(table)) > 0
    train, test = table[:50_000], table[50_000:]
    problem = Classification(train, "y", splits=90)
    seconds = best_time(lambda: compare_learners(problem, test, [4, 6, 9], 10), repeats=1)
    some = problem.graph.states[-100:]
    one_pass = best_time(lambda: problem.loss(problem.predict(some, train, test), test), repeats=1)
    return Comparison(
        "`compare_learners`, 90 splits of 30 columns, 50,000 rows",
        seconds,
        "one `predict` and `loss` of every hypothesis, scaled from 100",
        one_pass * len(problem.graph) / len(some),
    )


def comparisons():
    yield against_dense("point mutations", point_mutations)
    yield against_dense("random maps", random_maps)
    yield from million_states()
    yield wide_classification()
