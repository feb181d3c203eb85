import dense_iras as dense
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigensweep import InputError, iras
from eigensweep.iras import Outcome

seeds = st.integers(0, 10**6)
sigmas = st.floats(0.05, 0.95)
V1, V2, V3 = np.eye(3)


def model(sigma, sigma_bar):
    return iras.model_covariance(sigma, V1), sigma_bar**2 * np.eye(3)


@given(seeds, st.integers(2, 7))
def test_step_matches_the_dense_one_for_general_matrices(seed, size):
    rng = np.random.default_rng(seed)
    data, surrogate = dense.random_covariance(size, rng), dense.random_covariance(size, rng)
    theta = rng.standard_normal(size)
    expected = dense.reweighted(data, surrogate, theta)
    assert iras.reweighted_covariance(data, surrogate, theta) == pytest.approx(expected)
    after = iras.gaussian_step(data, surrogate, theta)
    assert dense.angle(after, dense.step(data, surrogate, theta)) < 1e-9
    pushed = np.linalg.solve(data, expected @ theta)
    assert (
        iras.angle_between(iras.gaussian_step(data, surrogate, theta, step="power"), pushed) < 1e-9
    )


def test_samples_follow_the_model():
    rows = iras.sample_model(0.3, [3, 4, 0], 100_000, rng=np.random.default_rng(0))
    assert (rows @ [[0.6, -0.8], [0.8, 0.6], [0, 0]]).std(axis=0) == pytest.approx(
        [0.3, 1], rel=0.01
    )


@given(seeds, st.floats(0.1, 3))
def test_lemma_2(seed, variance):
    rng = np.random.default_rng(seed)
    data = dense.random_covariance(4, rng)
    theta, across = dense.random_basis(4, rng)[:2]
    matrix = np.linalg.solve(data, dense.reweighted(data, variance * np.eye(4), theta))
    images = iras.lemma2_images(data, theta, across, surrogate_variance=variance)
    assert np.array(images) == pytest.approx(np.array([matrix @ theta, matrix @ across]))


@given(sigmas, st.floats(0.05, 0.99) | st.floats(1.01, 3))
def test_theorem_3_and_proposition_4(sigma, sigma_bar):
    stays = dense.angle(dense.step(*model(sigma, sigma_bar), V1), V1) < 1e-9
    assert stays == iras.is_steady_state([sigma**2, 1], surrogate_variance=sigma_bar**2)
    if iras.converges_in_one_step(sigma * 1.01, sigma_bar):
        assert dense.angle(dense.step(*model(sigma, sigma_bar), 0.6 * V2 + 0.8 * V3), V1) < 1e-9


def test_proposition_5_is_sufficient_and_not_necessary():
    assert iras.meets_proposition5(0.5, [0.4, 0.6, 0.8]).tolist() == [False, True, False]
    variances = np.square([0.4, 0.6, 0.8])
    assert iras.attracts([0.25, 1], surrogate_variance=variances).tolist() == [True, True, False]


@given(st.floats(0.01, 0.95))
def test_multipliers_are_the_derivatives_of_the_dense_step(variance):
    spectrum = np.array([0.2, 1.0, 2.5])
    after = dense.step(np.diag(spectrum), variance * np.eye(3), np.array([1, 1e-6, 1e-6]))
    predicted = iras.local_multipliers(spectrum, surrogate_variance=variance)
    assert after[1:] / after[0] / 1e-6 == pytest.approx(predicted, rel=1e-6, abs=1e-8)


@given(sigmas, st.floats(0.1, 2), st.floats(-5, 5))
def test_equation_25(sigma, sigma_bar, epsilon):
    data, surrogate = np.diag([sigma**2, 1]), sigma_bar**2 * np.eye(2)
    matrix = np.linalg.solve(data, dense.reweighted(data, surrogate, np.array([1, epsilon])))
    expected = sorted(np.linalg.eigvals(matrix).real, reverse=True)
    assert iras.plane_eigenvalues(sigma, sigma_bar, epsilon) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("variance", "angle"), [(0.6, 0), (0.7, 0.136410559), (1.2, 0.307364474)])
def test_cycle_angle(variance, angle):
    assert iras.cycle_angle(0.5, variance**0.5) == pytest.approx(angle, abs=1e-9)
    path = iras.gaussian_iterates(*model(0.5, variance**0.5), [1, 0.3, 0.2], iterations=600)
    assert iras.angle_between(path[-2:], V1) == pytest.approx(angle, abs=1e-9)


def test_outcomes_for_a_general_spectrum():
    data = np.diag([0.2, 1.0, 2.5])
    surrogates = np.multiply.outer([0.1, 0.55, 0.5999, 0.65], np.eye(3))
    outcome, _, _ = iras.gaussian_outcomes(data, surrogates, [1, 0.2, 0.1])
    assert outcome.tolist() == [0, 0, 0, Outcome.TWO_CYCLE]
    assert iras.gaussian_outcomes(data, surrogates[0], V2)[0] == Outcome.OTHER_FIXED_POINT
    assert not iras.gaussian_outcomes(data, surrogates, [1, 0.2, 0.1], step="power")[0].any()


@pytest.mark.parametrize("seed", range(12))
def test_analysis_after_one_step_foretells_the_end_of_a_long_dense_iteration(seed):
    rng = np.random.default_rng(seed)
    basis = dense.random_basis(4, rng)
    data = basis * [0.2, 1, 2, 5] @ basis.T
    surrogate = rng.uniform(0.1, 1.3) * np.eye(4) + seed % 2 * dense.random_covariance(4, rng) / 20
    path = [rng.standard_normal(4)]
    outcome, _, angle = iras.gaussian_outcomes(data, surrogate, path[0], max_iterations=1)
    for _ in range(1500):
        path.append(dense.step(data, surrogate, path[-1]))
    assert (outcome == Outcome.TWO_CYCLE) == (dense.angle(*path[-2:]) > 1e-3)
    assert angle == pytest.approx(max(dense.angle(t, basis[:, 0]) for t in path[-2:]), abs=1e-6)


@pytest.mark.parametrize(
    ("data", "start", "cause"),
    [
        (np.diag([1.0, -1]), [1, 0], "covariance: is not positive definite"),
        ([[1, 0.5], [0, 1]], [1, 0], "covariance: is not symmetric"),
        (np.eye(3), [1, 0, 0], "surrogate: has shape"),
        (np.eye(2), [0, 0], "start: is no direction"),
    ],
)
def test_bad_input_is_named(data, start, cause):
    with pytest.raises(InputError, match=cause):
        iras.gaussian_step(data, np.eye(2), start)
