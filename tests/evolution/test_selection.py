import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from eigensweep.errors import InputError
from eigensweep.evolution import (
    MutationGraph,
    Operation,
    PathOutcome,
    deletion,
    duplication,
    insertion,
    point_mutation,
)
from eigensweep.evolution.sums import returns

explore = MutationGraph.explore
JUMPS = np.random.default_rng(0).integers(0, 700, (4, 700)).tolist()
GRAPHS = {
    "cube": lambda: explore("0" * 8, [point_mutation("01")]),
    "ball": lambda: explore("AAAAA", [point_mutation("ACGT")], cut_off=2),
    "indel": lambda: explore("01", [insertion("01", 1.3), deletion()], cut_off=7, size=len),
    "layers": lambda: explore("01", [duplication(), point_mutation("01", 2)], cut_off=6, size=len),
    "tree": lambda: explore("a", [insertion("ab")], cut_off=5),
    "chain": lambda: explore(
        0, [Operation(lambda n: n + 2), Operation(lambda n: n - 1 if n else None)], cut_off=60
    ),
    "random": lambda: explore(0, [Operation(row.__getitem__, 1 + row[0] / 700) for row in JUMPS]),
    # Every state has the same degree, yet only some lie on triangles.
    "regular": lambda: explore(
        0, [Operation(lambda n: (n + 1) % 7), Operation([5, 3, 4, 6, 1, 2, 0].__getitem__)]
    ),
}


def dense(graph, alpha, beta, risk, keep_returns=False):
    """Q by doubling the length of the paths. Unlike an inverse, that keeps small entries right."""
    paths = power = graph.step_matrix(alpha).toarray()
    while power.max() > 1e-60:
        paths, power = paths + power @ paths, power @ power
    np.fill_diagonal(paths, np.exp(-beta * risk) + keep_returns * paths.diagonal())
    return paths


@pytest.mark.parametrize("name", GRAPHS)
def test_the_perron_pair_solves_the_dense_matrix(name):
    graph = GRAPHS[name]()
    rugged = np.random.default_rng(1).random(len(graph))
    smooth = graph.sizes + 3 * (np.arange(len(graph)) > 0)
    for above, risk, keep in [(0.01, rugged, 0), (1, smooth, 0), (5, rugged, 0), (1, rugged, 1)]:
        alpha = max(0, graph.critical_alpha()) + above
        matrix = dense(graph, alpha, 3, risk, keep)
        found = graph.quasispecies(alpha, 3, risk, keep_returns=keep)
        assert found.outcome == PathOutcome.CONVERGED
        assert found.frequency.min() >= 0
        assert found.frequency.sum() == pytest.approx(1)
        image = matrix @ found.frequency
        np.testing.assert_allclose(image, found.eigenvalue * found.frequency, rtol=1e-9)
        assert found.eigenvalue >= matrix.diagonal().max()
        operator = graph.matrix(alpha, 3, risk, keep_returns=keep)
        np.testing.assert_allclose(operator @ (rugged - 0.5), matrix @ (rugged - 0.5), 1e-9, 1e-11)


@given(st.lists(st.dictionaries(*[st.integers(0, 6)] * 2), min_size=1, max_size=3), st.randoms())
def test_any_small_graph_has_the_dense_eigenvalue(tables, random):
    graph = explore(0, [Operation(table.get, random.uniform(0.5, 2)) for table in tables])
    risk = np.array(random.sample(range(100), len(graph))) / 100
    alpha = max(0, graph.critical_alpha()) + random.uniform(0.05, 3)
    matrix, found = dense(graph, alpha, 2, risk), graph.quasispecies(alpha, 2, risk)
    assert found.eigenvalue == pytest.approx(np.linalg.eigvals(matrix).real.max(), rel=1e-9)
    np.testing.assert_allclose(
        matrix @ found.frequency, found.eigenvalue * found.frequency, 0, 1e-9
    )


def test_a_long_chain_with_frequencies_beyond_the_range_of_doubles():
    steps = [Operation(lambda n: n + 1), Operation(lambda n: n - 1 if n else None)]
    graph = explore(0, steps, cut_off=3000)
    found = graph.quasispecies(2, 5, lambda n: n / 100)
    values, vectors = np.linalg.eigh(dense(graph.within(150), 2, 5, np.arange(151) / 100))
    assert found.eigenvalue == pytest.approx(values[-1], rel=1e-12)
    np.testing.assert_allclose(
        found.frequency[:151], vectors[:, -1] / vectors[:, -1].sum(), 0, 1e-12
    )
    far_peaks = graph.quasispecies(2, 5, lambda n: n not in (1000, 2000))
    assert far_peaks.outcome == PathOutcome.NOT_UNIQUE


def test_a_neutral_space_is_filled_evenly():
    graph = explore("0" * 10, [point_mutation("01")])
    scan = graph.scan([2.5, 20], [0, 4], 0.5)
    np.testing.assert_allclose(scan.effective_states, 1024, rtol=1e-12)
    np.testing.assert_allclose(scan.mean_risk, 0.5, rtol=1e-12)


def test_equal_dead_ends_have_no_single_equilibrium():
    graph = explore("", [insertion("ab")], cut_off=1)
    assert graph.quasispecies(1, 1, {"": 1, "a": 0, "b": 0}).outcome == PathOutcome.NOT_UNIQUE
    found = graph.scan(1, 1, {"": np.inf, "a": 0, "b": 1}).squeeze()
    assert (found.eigenvalue, found.mean_risk, found.frequency_at_cut_off) == (1, 0, 1)


@pytest.mark.parametrize("name", ["ball", "layers"])
def test_dynamics_follow_the_dense_matrix(name):
    graph = GRAPHS[name]()
    alpha, risk = graph.critical_alpha() + 1, np.random.default_rng(2).random(len(graph))
    matrix = dense(graph, alpha, 2, risk)
    for discrete, flow in [(True, np.linalg.matrix_power(matrix, 7)), (False, expm(7 * matrix))]:
        found = graph.evolve(alpha, 2, risk, [0, 7], discrete=discrete).frequency
        assert found[0, 0] == 1
        np.testing.assert_allclose(found[1], flow[:, 0] / flow[:, 0].sum(), rtol=1e-9)
    start = {graph.states[3]: 1, graph.states[5]: 3}
    assert graph.evolve(alpha, 2, risk, 0, start=start).frequency[0, 5] == 0.75


def test_returning_paths_that_would_take_too_long_are_refused(monkeypatch):
    monkeypatch.setattr(returns, "MAX_SECONDS", 0)
    graph = GRAPHS["random"]()
    with pytest.raises(InputError, match="keep_returns=True"):
        graph.quasispecies(3, 1, 0)
    assert graph.quasispecies(3, 1, 0, keep_returns=True).outcome == PathOutcome.CONVERGED


@pytest.mark.parametrize(("states", "alpha"), [(3, 250), (60, 20), (210, 20)])
def test_a_cycle_whose_way_back_underflows(states, alpha):
    graph = explore(0, Operation(lambda n: (n + 1) % states))
    risk = np.minimum(np.arange(states), 1.0)
    found = graph.quasispecies(alpha, 0.1, risk)
    image = dense_chain(states, np.exp(-alpha), np.exp(-0.1 * risk)) @ found.frequency
    np.testing.assert_allclose(image, found.frequency, rtol=1e-9, atol=1e-270)


def dense_chain(states, rate, fitness):
    steps = np.subtract.outer(np.arange(states), np.arange(states)) % states
    return np.where(steps > 0, rate**steps, fitness)


def test_rates_near_the_range_of_doubles_raise_no_warning():
    graph = explore(0, [Operation((1 << bit).__xor__, 1 + bit % 2) for bit in range(8)])
    risk = np.random.default_rng(0).random(len(graph))
    assert graph.quasispecies(200, 0.1, risk).frequency[risk.argmin()] == pytest.approx(1)
