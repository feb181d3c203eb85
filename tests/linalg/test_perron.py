import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from eigensweep.errors import InputError
from eigensweep.quasispecies import Status, limit_projection, perron_pair, row_sum_bounds

FORMS = [np.asarray, sparse.csr_array, aslinearoperator]


@given(st.integers(1, 12), st.floats(0.1, 1), st.integers(0, 10**6))
def test_any_pattern_of_zeros_matches_a_dense_solver(size, density, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((size, size)) * (rng.random((size, size)) < density)
    matrix += np.diag(rng.normal(size=size))
    found = perron_pair(matrix)
    assert found.status == Status.CONVERGED
    assert found.value == pytest.approx(np.linalg.eigvals(matrix).real.max(), abs=1e-9)
    assert found.vector.min() >= 0
    assert_allclose(matrix @ found.vector, found.value * found.vector, atol=1e-10)
    low, high = row_sum_bounds(matrix)
    assert low - 1e-12 <= found.lower <= found.value <= found.upper <= high + 1e-9


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sites", [4, 9])
def test_rare_components_are_right(form, sites):
    site = np.array([[1, 0.5e-6], [1e-6, 0.5]])
    values, vectors = np.linalg.eig(site)
    matrix, expected = np.ones((1, 1)), np.ones(1)
    for _ in range(sites):
        matrix, expected = np.kron(matrix, site), np.kron(expected, np.abs(vectors[:, 0]))
    found = perron_pair(form(matrix))
    assert found.value == pytest.approx(values[0] ** sites, rel=1e-12)
    assert_allclose(found.vector, expected / expected.sum(), rtol=1e-8)


@pytest.mark.parametrize("size", [2, 7, 600])
def test_a_cycle_is_named_periodic(size):
    weights = np.random.default_rng(0).uniform(0.5, 2, size)
    cycle = sparse.csr_array((weights, (np.roll(np.arange(size), -1), np.arange(size))))
    found = perron_pair(cycle)
    assert (found.structure, found.period) == ("periodic", size)
    assert found.value == pytest.approx(np.exp(np.log(weights).mean()), rel=1e-11)


def test_a_long_drifting_chain_matches_its_closed_form():
    size = 400
    chain = sparse.diags_array([np.full(size - 1, 1.0), np.full(size - 1, 0.25)], offsets=[1, -1])
    index = np.arange(1, size + 1)
    expected = 0.5**index * np.sin(np.pi * index / (size + 1))
    found = perron_pair(chain)
    assert found.value == pytest.approx(np.cos(np.pi / (size + 1)), rel=1e-11)
    assert_allclose(found.vector, expected / expected.sum(), rtol=1e-6)


def test_reducible_cases_are_named():
    tie = perron_pair(np.diag([2.0, 2.0, 1.0]))
    assert (tie.value, tie.status, tie.structure) == (2, Status.NOT_UNIQUE, "reducible")
    assert np.isnan(tie.vector).all()
    assert_allclose(perron_pair([[2, 0], [1, 2]]).vector, [0, 1])
    assert_allclose(perron_pair([[2, 0], [1, 1]]).vector, [0.5, 0.5])
    assert_allclose(perron_pair([[0, 0], [1, 0]]).vector, [0, 1])


def test_a_start_on_another_eigenvector_does_not_mislead():
    assert perron_pair([[1, 1e-30], [1e-30, 2]], start=[1, 0]).value == pytest.approx(2)


def test_powers_tend_to_the_projection():
    matrix = np.random.default_rng(1).random((5, 5))
    limit = np.linalg.matrix_power(matrix / perron_pair(matrix).value, 80)
    assert_allclose(np.outer(*limit_projection(matrix)), limit, rtol=1e-9)
    with pytest.raises(InputError, match="not simple"):
        limit_projection([[1, 0], [1, 1]])


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [([[1, -1], [1, 1]], r"entry \(0, 1\)"), ([[1, 2, 3]], "square"), ([[np.nan]], "finite")],
)
def test_bad_matrices_are_refused(matrix, cause):
    with pytest.raises(InputError, match=cause):
        perron_pair(matrix)
