import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.integrate import solve_ivp
from scipy.sparse.linalg import aslinearoperator

from eigensweep.errors import InputError
from eigensweep.quasispecies import eigen_dynamics, perron_pair

MATRIX = np.random.default_rng(0).random((6, 6))
START = np.eye(6)[2]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_continuous_time_solves_equation_3(form):
    matrix, times = MATRIX - np.diag(np.arange(6.0)), [0, 0.1, 1, 5]
    reference = solve_ivp(
        lambda _, x: matrix @ x - (matrix @ x).sum() * x,
        (0, 5),
        START,
        t_eval=times,
        rtol=1e-11,
        atol=1e-13,
    ).y
    found = eigen_dynamics(form(matrix), START, times)
    assert_allclose(found.frequency, reference.T, atol=1e-9)
    assert_allclose(found.mean_fitness, (matrix @ reference).sum(axis=0), atol=1e-8)


def test_discrete_time_is_the_normalised_power():
    found = eigen_dynamics(aslinearoperator(MATRIX), START, [0, 3], discrete=True)
    expected = np.linalg.matrix_power(MATRIX, 3) @ START
    assert_allclose(found.frequency, [START, expected / expected.sum()])


@pytest.mark.parametrize("discrete", [False, True])
def test_the_distant_future_is_the_perron_vector(discrete):
    found = eigen_dynamics(MATRIX, START, 1e12, discrete=discrete)
    assert_allclose(found.frequency[0], perron_pair(MATRIX).vector, rtol=1e-10)


def test_a_very_rare_type_takes_over_on_time():
    found = eigen_dynamics(np.diag([1.0, 2.0]), [1, 1e-200], 200 * np.log(10))
    assert_allclose(found.frequency[0], [0.5, 0.5], rtol=1e-9)


@pytest.mark.parametrize(
    ("matrix", "start", "time", "cause"),
    [
        (MATRIX, START, [2, 1], "does not rise"),
        (MATRIX, START, 0.5, "whole numbers"),
        (MATRIX, [1, 0], 1, "6 frequencies"),
        (-np.eye(2), [1, 0], 1, "continuous time"),
        (np.diag([0, 1]), [1, 0], 1, "no offspring"),
    ],
)
def test_bad_input_is_refused(matrix, start, time, cause):
    with pytest.raises(InputError, match=cause):
        eigen_dynamics(matrix, start, time, discrete=True)
