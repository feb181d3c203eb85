import dense_iras as dense
import numpy as np
import pytest
from scipy import stats

from eigensweep import InputError, iras


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_weights_are_the_ratio_of_the_densities(rng):
    data, surrogates = 0.6 * rng.standard_normal(200_000), rng.standard_normal(400_000)
    weights = iras.density_ratio(data, surrogates)
    bulk = np.abs(surrogates) < 1
    expected = stats.norm.pdf(surrogates, scale=0.6) / stats.norm.pdf(surrogates)
    assert weights[bulk] == pytest.approx(expected[bulk], rel=0.04)
    assert weights.mean() == pytest.approx(1)


@pytest.mark.parametrize("shape", ["skewed", "two modes", "outlier"])
def test_reweighted_projection_matches_the_data(rng, shape):
    data = {
        "skewed": rng.gamma(2, 0.5, 50_000),
        "two modes": rng.choice([-2, 2], 50_000) + 0.4 * rng.standard_normal(50_000),
        "outlier": np.append(0.5 * rng.standard_normal(50_000), 1e9),
    }[shape]
    surrogates = 3 * rng.standard_normal(200_000)
    weights = iras.density_ratio(data, surrogates)
    for level in (0.1, 0.3, 0.7, 0.9):
        share = weights[surrogates < np.quantile(data, level)].sum() / weights.sum()
        assert share == pytest.approx(level, abs=0.02)


def test_proposition_1_a_trivial_g_loses_the_surrogates_that_made_it_look_good():
    weights = iras.density_ratio(np.zeros(50), [0, 0, 0.3, 0, 2])
    assert weights == pytest.approx([5 / 3, 5 / 3, 0, 5 / 3, 0])


@pytest.mark.parametrize("step", ["paper", "power"])
def test_a_step_on_many_samples_is_the_gaussian_step(rng, step):
    covariance, surrogate = dense.random_covariance(4, rng) / 3, dense.random_covariance(4, rng)
    data = rng.multivariate_normal([5, -3, 0, 1], covariance, 200_000)
    cloud = iras.gaussian_surrogates(data, 400_000, covariance=surrogate, rng=rng)
    theta = np.array([0.5, -0.5, 0.5, 0.5])
    expected = iras.gaussian_step(covariance, surrogate, theta, step=step)
    assert iras.angle_between(expected, theta) > 0.2
    assert iras.angle_between(iras.SampledIras(data, cloud).advance(theta, step), expected) < 0.02


@pytest.mark.parametrize(("sigma_bar", "status"), [(0.6, "converged"), (0.92, "max_iterations")])
def test_samples_obey_the_boundary(rng, sigma_bar, status):
    data = iras.sample_model(0.5, [1, 0, 0], 50_000, rng=rng)
    cloud = iras.gaussian_surrogates(data, 100_000, covariance=sigma_bar**2, rng=rng)
    fit = iras.SampledIras(data, cloud).fit([1, 0.5, 0], max_iterations=60)
    assert fit.status == status
    expected = iras.cycle_angle(0.5, sigma_bar)
    assert iras.angle_between(fit.theta, [1, 0, 0]) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("step", ["paper", "power"])
def test_features_and_shuffles_find_an_ellipse(rng, step):
    phase = rng.uniform(0, 2 * np.pi, 3000)
    points = np.c_[np.cos(phase), np.sin(phase) / 2] + 0.003 * rng.standard_normal((3000, 2))

    def features(z):
        return np.c_[z, z**2]

    shuffled = iras.shuffled_surrogates(points, copies=10, rng=rng)
    fit = iras.SampledIras(features(points), features(shuffled)).fit([0, 0, 1, 1], step=step)
    assert min(iras.angle_between(fit.iterates, [0, 0, 1, 4])) < 0.005


def test_a_law_without_noise_is_found_exactly(rng):
    free = rng.standard_normal((500, 2))
    data = np.c_[free, 1 - free @ [2, 3]]
    fit = iras.SampledIras(data, iras.shuffled_surrogates(data, rng=rng)).fit([1, 0, 0])
    assert fit.status == "converged"
    assert iras.angle_between(fit.theta, [2, 3, 1]) < 1e-9


def test_surrogates_that_miss_the_data_are_reported(rng):
    data = rng.standard_normal((100, 2))
    assert iras.SampledIras(data, data + 100).fit([1, 1]).status == "no_overlap"


@pytest.mark.parametrize("last", [2, -1])
def test_shuffles_keep_trajectories_and_groups(rng, last):
    labels = np.tile(["a", "b"], 50)
    data = np.arange(100.0)[:, None] * np.ones(3)
    shuffled = iras.shuffled_surrogates(data, trajectory=labels, groups=[[0, last]], rng=rng)
    assert (shuffled % 2 == data % 2).all()
    assert (np.sort(shuffled, axis=0) == data).all()
    assert (shuffled[:, 0] == shuffled[:, 2]).all()
    assert (shuffled[:, 0] != shuffled[:, 1]).mean() > 0.8


def test_a_constant_column_is_named(rng):
    data = np.c_[rng.standard_normal(10), np.full(10, 0.1)]
    with pytest.raises(InputError, match="column 1 is constant"):
        iras.SampledIras(data, data)


@pytest.mark.parametrize(("noise", "unit"), [(0.3, 1), (1e-9, 1), (0.3, 1e-44), (0.3, 1e44)])
def test_many_surrogates_give_the_step_of_double_precision(noise, unit):
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(5, 5)))[0]
    data, cloud = (
        unit * rng.normal(0, [spread, 1, 1, 1, 1], (rows, 5)) @ turn
        for spread, rows in ((noise, 2000), (2 * noise, 450_000))
    )
    theta = turn[0] + 0.1 * noise * turn[1]
    sampled, weights = (
        iras.SampledIras(data, cloud),
        iras.density_ratio(data @ theta, cloud @ theta),
    )
    np.testing.assert_allclose(sampled.weights(theta), weights, atol=1e-3)
    if noise > 1e-3:
        matrix = np.linalg.solve(np.cov(data.T), np.cov(cloud.T, aweights=weights))
        assert iras.angle_between(sampled.advance(theta, "power"), matrix @ theta) < 1e-6
