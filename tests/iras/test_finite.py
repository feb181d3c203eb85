import dense_iras as dense
import numpy as np
import pytest
import xarray as xr
from scipy import stats

from eigensweep import InputError, iras


def test_the_map_is_a_loop_over_the_sampled_algorithm():
    shared = {"samples": 300, "surrogates": 500, "spectrum": [1, 2], "noise": "laplace", "seed": 3}
    grid = iras.sampled_map(
        0.4, [0.1, 0.5, 0.9], 2, dimension=[3, 6], step=["paper", "power"], replicates=5, **shared
    )
    assert grid.converged_share.dims == ("sigma_bar", "dimension", "step")
    assert 0 < grid.converged_share.mean() < 1
    for index in np.ndindex(grid.converged_share.shape):
        cell = grid.isel(dict(zip(grid.converged_share.dims, index, strict=True)))
        size, fits = cell.dimension.item(), []
        for draw in range(5):
            *rows, start = iras.sampled_draw(
                0.4, cell.sigma_bar.item(), 2, dimension=size, replicate=draw, **shared
            )
            fits.append(iras.SampledIras(*rows).fit(start, step=cell.step.item()))
        test = stats.binomtest(sum(fit.status == "converged" for fit in fits), 5)
        assert cell.converged_share == test.statistic
        assert (cell.converged_low, cell.converged_high) == pytest.approx(test.proportion_ci())
        angles = [dense.angle(fit.theta, np.eye(size)[0]) for fit in fits]
        assert cell.median_angle == pytest.approx(np.median(angles))
        assert cell.mean_iterations == np.mean([len(fit.iterates) - 1 for fit in fits])


@pytest.mark.parametrize("size", [2, 3, 7, 11])
def test_a_step_is_the_dense_one_with_the_same_weights(size):
    data, surrogates, theta = iras.sampled_draw(0.3, 0.7, 0.5, 400, size, 1300)
    weights = iras.density_ratio(data @ theta, surrogates @ theta)
    matrix = np.linalg.solve(np.cov(data.T), np.cov(surrogates.T, aweights=weights))
    values, vectors = np.linalg.eig(matrix)
    sampled = iras.SampledIras(data, surrogates)
    assert iras.angle_between(sampled.advance(theta), vectors[:, values.argmax()].real) < 1e-10
    assert iras.angle_between(sampled.advance(theta, "power"), matrix @ theta) < 1e-10


def test_a_cell_does_not_depend_on_the_grid_around_it():
    options = {"samples": 100, "replicates": 9, "max_iterations": 5}
    grid = iras.sampled_map([0.2, 0.5], [0.4, 0.6], 1, surrogates=[50, 90], **options)
    cell = iras.sampled_map(0.5, 0.6, 1, surrogates=90, **options)
    xr.testing.assert_identical(cell, grid.isel(sigma=1, sigma_bar=1, surrogates=1))


@pytest.mark.parametrize(("sigma", "c"), [(0.6, 0.04), (0.5, 0.1), (0.1, 0.9), (0.3, 0)])
def test_limits_are_the_closed_forms_of_the_paper_model(sigma, c):
    gap = 1 - sigma**2
    expected = sigma**2 * (1 - c / gap), (1 - c**0.5) ** 2, (1 - c / gap**2) / (1 - c / gap)
    assert iras.sample_limits(sigma, c) == pytest.approx(expected)
    assert iras.critical_sigma(c) ** 2 == pytest.approx(1 - c**0.5)
    assert iras.surrogate_range(sigma, 2 / max(c, 1e-15), 2)[1] ** 2 == pytest.approx(
        (expected[0] + expected[1]) / 2
    )


@pytest.mark.parametrize(("spectrum", "noise"), [(1, "gaussian"), ([1, 4], "uniform")])
def test_samples_approach_the_limits_as_both_sizes_grow(spectrum, noise):
    small, large = (
        iras.sampled_map(
            0.5, 1, 1, 10 * n, n, 5000, 10, "power", 20, spectrum=spectrum, noise=noise
        )
        for n in (10, 160)
    )
    for name in ("s1", "s2", "overlap"):
        assert large[name] == pytest.approx(large[f"predicted_{name}"].item(), rel=0.03)
    assert abs(large.s2 - large.predicted_s2) < abs(small.s2 - small.predicted_s2) / 3
    assert np.cos(large.median_angle) ** 2 == pytest.approx(large.overlap.item(), abs=0.03)


def test_past_the_transition_the_invariant_is_lost():
    grid = iras.sampled_map([0.3, 0.95], 1, 1, 200, 100, replicates=5, step="power")
    assert grid.predicted_overlap[1] == 0
    assert grid.overlap[0] > 0.8
    assert grid.overlap[1] < 0.05


def test_the_paper_step_converges_in_the_predicted_range_and_not_far_outside():
    narrowest, widest = iras.surrogate_range(0.3, 500, 20, 1000)
    spreads = [narrowest / 6, (narrowest + widest) / 2, 1.2 * widest]
    shares = iras.sampled_map(0.3, spreads, 1, 500, 20, 1000, tolerance=1e-4).converged_share
    assert shares[1] > 0.7
    assert shares[[0, 2]].max() < 0.3
    assert 1.2 * widest < ((1 + 0.3**2) / 2) ** 0.5


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        ("gaussian", stats.norm()),
        ("uniform", stats.uniform(-1, 2)),
        ("laplace", stats.laplace()),
        ("student", stats.t(5)),
    ],
)
def test_noise_has_its_distribution_and_the_spread_sigma(noise, law):
    data, _, _ = iras.sampled_draw(0.3, 1, 1, 100_000, 5, spectrum=[4, 1], noise=noise)
    assert data.std(axis=0) == pytest.approx([0.3, 1, 1, 2, 2], rel=0.03)
    assert stats.kstest(data[:, 0] / 0.3 * law.std(), law.cdf).statistic < 0.01
    reach = iras.surrogate_range(0.3, 1e4, 2, 1e4, noise=noise)[0] * stats.norm.isf(5e-5)
    assert reach == pytest.approx(0.3 * law.isf(5e-5) / law.std(), rel=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sigma": 1}, "sigma: 1 is not below the weakest signal"),
        ({"samples": 5}, "samples: 5 cannot span 5 dimensions"),
        ({"samples": 20.5}, "samples: is 20.5"),
        ({"surrogates": 10**8, "dimension": 50}, "surrogates: .* held in memory"),
        ({"noise": "gauss"}, "did you mean gaussian"),
        ({"step": []}, "step: '' is not known"),
        ({"spectrum": [1, 0]}, "spectrum: 0.0 is outside"),
        ({"epsilon": np.arange(10**4), "replicates": 10**5}, "in chunks"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        iras.sampled_map(**{"sigma": 0.3, "sigma_bar": 0.5, "epsilon": 1} | arguments)
