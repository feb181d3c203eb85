"""Four first tasks of a paper's author, each as one short config."""

import re

import numpy as np
import pytest
from project import Project

from eigensweep import discover, open_result, pick_variant
from eigensweep.bundle import ROOT
from eigensweep.config import parse_config
from eigensweep.discovery.results.storage import from_dataset
from eigensweep.systems import sample_system


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def write_oscillator(project, number, stiffness):
    time = np.linspace(0, 20, 60)
    noise = 0.01 * np.random.default_rng(number).standard_normal((2, time.size))
    phase = np.sqrt(stiffness) * time
    x, v = np.cos(phase) + noise[0], -np.sqrt(stiffness) * np.sin(phase) + noise[1]
    rows = "".join(f"{t},{a},{b}\n" for t, a, b in zip(time, x, v, strict=True))
    project.write({f"runs/run{number}.csv": "time,x,v\n" + rows})


def test_the_rfmr_figure_as_an_svg_of_one_column(project):
    config = """
    figures: {formats: svg, width: 7}
    studies:
      ring: {kind: rfmr, replicates: 2, surrogates: 2000, figures: {width: 3.4},
             map_noise_variance: 1e-5, map_surrogate_variance: 2e-5}
    """
    project.write({"config.yaml": config})
    project.run("results/figures/ring_iterates.svg")
    figure = (project.results / "figures" / "ring_iterates.svg").read_text(encoding="utf-8")
    assert float(re.search(r'<svg[^>]* width="([\d.]+)pt"', figure)[1]) == pytest.approx(3.4 * 72)
    assert not list(project.results.glob("figures/*.p??"))
    project.edit("config.yaml", "width: 3.4", "font: serif, formats: [png, eps]")
    assert {job.split()[0] for job in project.pending()} == {"render_figure"}


def test_discovery_over_noise_and_seed(project):
    config = """
    studies:
      noise: {kind: discovery, system: spring, trajectories: 3, samples: 60,
              vary: {noise: [0.01, 0.05], seed: [0, 1]}}
    """
    project.write({"config.yaml": config})
    project.run()
    with open_result(project.results / "noise.nc") as result:
        assert result.summary_laws.sizes == {"noise": 2, "seed": 2}
        found = from_dataset(pick_variant(result, noise=0.05, seed=1))
    alone = discover(
        sample_system("spring", trajectories=3, samples=60, noise=0.05, seed=1), seed=1
    )
    assert found.laws
    assert [law.coefficients for law in found.laws] == [law.coefficients for law in alone.laws]
    assert (project.results / "figures" / "noise_overview.png").exists()


def test_fifty_files_with_one_table(project):
    for number in range(50):
        write_oscillator(project, number, stiffness=1 + number / 25)
    config = "studies: {lab: {kind: discovery, vary: {file: runs/*.csv}}}"
    project.write({"config.yaml": config, "runs/notes.docx": ""})
    project.run("results/lab.md")
    rows = (project.results / "lab.md").read_text().splitlines()[2:]
    assert [row.split()[1] for row in rows] == [f"run{number}.csv" for number in range(50)]
    with open_result(project.results / "lab.nc") as result:
        for number in (0, 25, 49):
            (law,) = from_dataset(pick_variant(result, file=f"run{number}.csv")).laws
            ratio = law.coefficients["x**2"] / law.coefficients["v**2"]
            assert ratio == pytest.approx(1 + number / 25, rel=0.03)

    def chunks():
        return {path: path.stat().st_ino for path in project.results.glob(".work/chunks/lab/*")}

    before = chunks()
    write_oscillator(project, 7, stiffness=5)
    assert project.survey() == {"lab": "stale file run7.csv changed"}
    project.run("results/lab.nc")
    assert len(chunks().items() - before.items()) == 1


def test_a_study_of_ones_own_beside_the_config(project):
    page = (ROOT / "docs" / "own-studies.md").read_text(encoding="utf-8")
    module, config = re.findall(r"```(?:python|yaml)\n(.*?)```", page, re.S)
    project.write({"paper/decay.py": module, "paper/my.yaml": config + "    vary: {time: [1, 2]}"})
    project.run("results/mine.nc", command=("eigensweep", "run", "paper/my.yaml"))
    with open_result(project.results / "mine.nc") as result:
        np.testing.assert_allclose(result.share, np.exp(-np.outer([1, 2], [0, 1, 2])))


def test_a_folder_is_one_search_with_a_run_for_each_file(project):
    for number in (1, 2, 10):
        write_oscillator(project, number, stiffness=2)
    keys = {"kind": "discovery", "file": str(project.folder / "runs")}
    (law,) = from_dataset(parse_config({"studies": {"a": keys}}).studies[0].spec.run()).laws
    assert list(law.levels) == ["run1", "run2", "run10"]
