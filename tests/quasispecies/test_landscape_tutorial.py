import json
import re

import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from eigensweep.bundle import ROOT
from eigensweep.cli import app
from eigensweep.studies import study_class


@pytest.mark.parametrize("name", ["tutorial-landscape.md", "tutorial-mutagenesis.md"])
def test_the_tutorial_runs_and_its_three_routes_agree(tmp_path, monkeypatch, name):
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")

    def code(language):
        return "".join(re.findall(f"```{language}\n(.*?)```", page, re.DOTALL))

    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code("python"), names)
    printed = CliRunner().invoke(app, [*code("console").split()[1:], "--json"]).stdout
    keys = YAML(typ="safe").load(code("yaml"))["studies"]["mine"]
    stored = study_class(keys.pop("kind"))(**keys).run()
    expected = names["result"].most_frequent.values.tolist()
    assert json.loads(printed)["most_frequent"] == stored.most_frequent.values.tolist() == expected
    for found in (json.loads(printed)["mean_fitness"], stored.mean_fitness):
        assert list(found) == pytest.approx(names["result"].mean_fitness.values)


def test_the_example_of_long_sequences_holds():
    page = (ROOT / "docs" / "long-sequences.md").read_text(encoding="utf-8")
    (code,) = re.findall("```python\n(.*?)```", page, re.DOTALL)
    assert "assert" in code
    exec(code, {})
