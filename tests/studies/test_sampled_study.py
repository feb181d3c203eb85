import pytest
from rendering import rendered

from eigensweep import figures, iras
from eigensweep.studies.iras_sampled import IrasSampled

TINY = {"samples": 50, "surrogates": 100, "replicates": 2, "max_iterations": 5}
SPECS = {
    "one cell": {"sigma_bar": 0.5},
    "names alone": {"sigma_bar": 0.5, "step": ["power", "paper"], "noise": ["student", "uniform"]},
    "unsorted plane": {"sigma": [0.9, 0.1], "sigma_bar": [2, 1e-9], "dimension": [40, 2]},
    "own spectrum": {"sigma": [1.2, 0.5], "sigma_bar": 1, "spectrum": [2, 5], "noise": "laplace"},
}


@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
def test_figures_render_for_awkward_specs(spec):
    assert "converged_share" in rendered(IrasSampled(**TINY | spec))


def test_a_map_with_scalar_arguments_has_a_figure():
    grid = iras.sampled_map(0.3, 0.5, 1, **TINY | {"samples": [50, 5000]})
    assert figures.draw(grid).axes[1].get_xlabel() == "samples $N$"
