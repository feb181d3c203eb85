import pytest
from rendering import rendered

from eigensweep import figures
from eigensweep.studies.error_threshold import ErrorThreshold
from eigensweep.studies.rfmr import Rfmr
from eigensweep.studies.stability import IrasStability

TINY_RFMR = {"replicates": 1, "surrogates": 100, "map_noise_variance": 1e-5}
AWKWARD = {
    "one cell, never converged": IrasStability(sigma=0.5, sigma_bar=2, epsilon=0),
    "unsorted": IrasStability(sigma=[0.9, 0.1], sigma_bar=[0.9, 1e-14, 0.7], epsilon=[1, -1, 0.01]),
    "large ring": Rfmr(rates=[1] * 8, start=[0.9] + [0.1] * 7, iterations=1, **TINY_RFMR),
    "no overlap": Rfmr(
        theta0=[1e-300] * 5, surrogate_variance=1e-14, map_surrogate_variance=1e-5, **TINY_RFMR
    ),
    "one rate": ErrorThreshold(length=1, mutation_rate=0, lengths=5, relative_rate=1),
    "long": ErrorThreshold(length=300, convention="crow-kimura", mutation_rate=[1, 0], lengths=5),
}


@pytest.mark.parametrize("study", AWKWARD.values(), ids=AWKWARD)
def test_figures_render_with_labels_for_awkward_specs(study):
    rendered(study)


def test_an_rfmr_study_says_on_which_side_of_its_boundary_it_is():
    small = {"replicates": 3, "surrogates": 5000, "map_noise_variance": 1e-5}
    small["map_surrogate_variance"] = 1e-5
    past = Rfmr(rates=[1, 3, 2, 4, 1], **small).run()
    assert "past the stability boundary" in figures.caption(past)
    assert "With the paper's step, 0 of 3 sampled runs converge" in figures.caption(past)
    assert "past" in figures.draw(past).axes[0].get_title()
    inside = figures.caption(Rfmr(**small).run())
    assert "inside the stability boundary of the paper's step, 2.14e-05" in inside
