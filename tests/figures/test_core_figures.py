from importlib import import_module

import pytest
from rendering import rendered

from eigensweep.figures.style import house_style, save_figure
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


@pytest.mark.parametrize("suffix", [".pdf", ".png"])
def test_equal_figures_are_equal_files(suffix, tmp_path, monkeypatch):
    study = AWKWARD["unsorted"]
    for name, epoch in (("first", "0"), ("second", "1000000")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        with house_style():
            figure = import_module(study.figures()["regions"]).draw(study.run())
            save_figure(figure, tmp_path / name, suffix)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
