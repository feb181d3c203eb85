import pytest
import xarray as xr
from rendering import rendered

from eigensweep.studies.finite_population import FinitePopulation
from eigensweep.studies.perturbation import Perturbation
from eigensweep.studies.quasispecies import QuasispeciesStudy
from eigensweep.studies.relaxation import Relaxation

AWKWARD = {
    "one cell": QuasispeciesStudy(mutation_rate=0, length=1),
    "no threshold": QuasispeciesStudy(
        landscape="multiplicative", length=[4, 2], mutation_rate=[0.2, 0]
    ),
    "fewer than listed": QuasispeciesStudy(length=[1, 3], mutation_rate=0.1, full_space=True),
    "rugged": QuasispeciesStudy(
        landscape="nk", length=4, ruggedness=[3, 0], replicates=2, mutation_rate=0.1
    ),
    "biased": Relaxation(
        landscape="mesa", length=2, alphabet_size=4, transition_bias=3, discrete=True, time=[0, 3]
    ),
    "one rate": Perturbation(landscape="rough_mount_fuji", length=1, selection=1, mutation_rate=0),
}


@pytest.mark.parametrize("study", AWKWARD.values(), ids=AWKWARD)
def test_figures_render_for_awkward_specs(study):
    rendered(study)


def test_a_measured_landscape(tmp_path):
    (tmp_path / "table.csv").write_text("seq,fitness\nA,1\nB,0\n")
    study = QuasispeciesStudy(file=tmp_path / "table.csv", log_fitness=2, mutation_rate=[0, 0.5])
    result = rendered(study)
    assert result.mean_fitness.values == pytest.approx([2, 1.5])


def test_a_cell_does_not_depend_on_the_grid():
    keys = {"landscape": "house_of_cards", "mutation_rate": [0.01, 0.1], "transitions": False}
    alone = QuasispeciesStudy(length=5, **keys).run(3)
    among = QuasispeciesStudy(length=[3, 5], selection=[2, 1], replicates=2, **keys).run(3)
    xr.testing.assert_identical(among.sel(length=[5], selection=[1], replicate=[0]), alone)


def test_a_space_for_a_large_node_is_split_by_rate():
    scanning, _ = QuasispeciesStudy(landscape="nk", length=28, replicates=1000).sweeps(0)
    assert "mutation_rate" in scanning.axes
    assert scanning.cost.working_bytes > 8 * 8 * 2**28


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"landscape": "nk", "ruggedness": 12}, "below length"),
        ({"landscape": "nk", "length": 20, "alphabet_size": 4}, "memory limit"),
        ({"replicates": 5}, "no meaning for single_peak"),
        ({"mutation_rate": 1}, "miscopied"),
    ],
)
def test_bad_specs_are_refused(keys, cause):
    with pytest.raises(ValueError, match=cause):
        QuasispeciesStudy(**keys)


@pytest.mark.parametrize("full_space", [False, True])
def test_a_study_stores_every_threshold(full_space):
    keys = {"landscape": "two_peaks", "length": 12, "plateau": 0.9, "full_space": full_space}
    result = QuasispeciesStudy(selection=[16], mutation_rate=[0, 0.1, 0.4], **keys).run().squeeze()
    assert result.transitions == 3
    assert sorted(result.transition_kind.values[:3]) == ["takeover", "threshold", "threshold"]
    assert result.transition_rate[3:].isnull().all()


@pytest.mark.parametrize(("onward", "back"), [(3, 1), (1, 3)])
def test_the_analytic_threshold_takes_the_rate_of_the_masters_letter(onward, back):
    keys = {"length": 8, "selection": 3, "mutation_rate": 0.01}
    result = QuasispeciesStudy(substitution=[[0, back], [onward, 0]], **keys).run()
    miscopied = result.analytic_threshold.item() * onward / 2  # the mean rate is 2
    assert 4 * (1 - miscopied) ** 8 == pytest.approx(1)


def test_the_diffusion_threshold_takes_the_rate_of_the_masters_letter():
    keys = {"length": 6, "population_size": 50, "generations": 20, "replicates": 2}
    even, skewed = (
        FinitePopulation(mutation_rate=0.01, substitution=spectrum, **keys).run()
        for spectrum in (None, [[0, 1], [3, 0]])
    )
    assert skewed.diffusion_threshold.item() == pytest.approx(even.diffusion_threshold.item() / 1.5)
