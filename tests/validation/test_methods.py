import numpy as np
import pytest
import xarray as xr

from eigensweep.figures import methods_scores, methods_trivial
from eigensweep.studies.methods import Methods
from eigensweep.tables.methods import write
from eigensweep.validation.comparison.trivial import trivial_solution

SMALL = {"system": ["spring", "white_noise"], "noise": 0.01, "samples": 40, "replicates": 1}


@pytest.fixture(scope="module")
def result():
    return Methods(**SMALL).run()


def test_only_discover_tells_a_law_from_noise(result):
    chosen = result.sel(algorithm="discover").squeeze()
    assert chosen.correlation.sel(system="spring") > 0.999
    assert chosen.terms_recovered.sel(system="spring") == 1
    assert result.false_laws.sel(system="white_noise").squeeze().to_numpy().tolist() == [
        1,
        1,
        1,
        1,
        0,
    ]


def test_a_cell_does_not_depend_on_the_grid(result):
    alone = Methods(**SMALL | {"system": ["spring"], "method": ["power"]}).run()
    xr.testing.assert_identical(alone, result.sel(system=["spring"], algorithm=["power"]))


def test_times_are_stored_apart(result):
    timed = Methods(**SMALL | {"method": ["pca"], "timed": True}).run()
    assert list(timed) == ["cpu_seconds"]
    assert "cpu_seconds" not in result
    assert "CPU s, 40 samples" in write(timed)


def test_the_table_and_figures_hold_every_method(result):
    assert write(result).count("\n| ") == 2 + result.sizes["algorithm"]
    assert len(methods_scores.draw(result).axes[0].lines) == result.sizes["algorithm"]
    assert len(methods_trivial.draw(result).axes) == 4


@pytest.mark.parametrize("seed", range(4))
def test_the_adversary_removes_the_trivial_solution(seed):
    case = trivial_solution(seed)
    x, y = case.trivial_surrogates.to_numpy().T
    bump = np.exp(-((x - 0.7) ** 2 + (y - 0.7) ** 2) / 0.25)
    assert abs(np.corrcoef(case.trivial_g[0], bump)[0, 1]) > 0.999
    assert case.trivial_mass[0] == 0
    assert case.trivial_correlation[-1] > 0.99
