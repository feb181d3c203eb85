"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from project import Project

from eigensweep.bundle import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/iras.md",
        "docs/iras-samples.md",
        "docs/hamming-classes.md",
        "docs/finite-populations.md",
    ],
)
def test_examples_run_and_their_assertions_hold(page):
    code = "\n".join(examples(page))
    assert "assert" in code
    exec(code, {})


def test_a_package_offers_the_example_of_a_study_under_a_short_name(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "code" / "my_lab").mkdir()
    module = examples("docs/own-studies.md")[0].replace('"decay:', '"my_lab.decay:')
    (tmp_path / "code" / "my_lab" / "decay.py").write_text(module)
    entry_points = tmp_path / "code" / "toy-1.dist-info" / "entry_points.txt"
    entry_points.write_text("[eigensweep.studies]\ndecay = my_lab.decay:Decay\n")
    project.configure(a={"kind": "decay", "rate": [0, 1]})
    project.run()
    assert set(project.outputs()) == {"a.nc"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
