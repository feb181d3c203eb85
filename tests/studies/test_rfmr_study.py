import numpy as np
import pytest
import xarray as xr

from eigensweep.iras import Outcome
from eigensweep.studies.rfmr import Rfmr

SMALL_MAP = {"map_noise_variance": [1e-6, 1e-5], "map_surrogate_variance": [5e-6, 2e-5, 4e-5]}


@pytest.fixture(scope="module")
def result():
    return Rfmr(replicates=40, surrogates=20_000, iterations=20, **SMALL_MAP).run()


def test_exact_iterates_of_the_paper_example(result):
    expected = [[0.4209, 0.4418, 0.3993, 0.5272, 0.4362], [0.4413, 0.4535, 0.4712, 0.4019, 0.4648]]
    found = result.expected_theta.sel(step="paper", iteration=[1, 2])
    assert found.values == pytest.approx(np.array(expected), abs=5e-5)
    assert result.printed_theta.sel(iteration=1, site=4) == 0.47


def test_both_algorithms_end_near_the_conserved_sum(result):
    exact = np.degrees(result.exact_angle.sel(step="paper").median("replicate"))
    assert exact[[1, 2, -1]].values == pytest.approx([5.6, 3.2, 0.81], rel=0.25)
    assert (np.degrees(result.sampled_angle[..., -1].median("replicate")) < 1.2).all()


def test_map_follows_the_predicted_boundary(result):
    assert result.map_boundary.sel(map_noise_variance=1e-5) == pytest.approx(2.143e-5, rel=3e-4)
    inside = result.map_boundary > result.map_surrogate_variance
    assert ((result.map_outcome == Outcome.CONVERGED) == inside).all()


def test_a_replicate_depends_on_the_seed_and_its_number_alone(result):
    fewer = Rfmr(replicates=2, surrogates=20_000, iterations=20, **SMALL_MAP)
    xr.testing.assert_identical(fewer.run().sampled_theta, result.sampled_theta[:2])
    assert not fewer.run(seed=1).sampled_theta.equals(result.sampled_theta[:2])


def test_printed_iterates_belong_to_the_paper_parameters_only():
    other = Rfmr(rates=[1, 2, 3], start=[0.9, 0.1, 0.3], replicates=1, surrogates=1000, **SMALL_MAP)
    assert "printed_theta" not in other.run()
