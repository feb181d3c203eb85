import json
import re

import pytest
from typer.testing import CliRunner

from eigensweep import InputError
from eigensweep.cli import app
from eigensweep.config import load_config


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_init_writes_a_config_whose_commented_keys_are_the_defaults(tmp_path):
    path = tmp_path / "config.yaml"
    invoke("init", path)
    commented = load_config([path]).studies
    path.write_text(re.sub(r"(?m)^    # (?=\w+: )", "    ", path.read_text()))
    assert load_config([path]).studies == commented
    assert len(commented) == 3


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        invoke("init", tmp_path / "config.yaml")
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_estimate_grows_with_the_grid_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grid = "{{kind: iras_stability, epsilon: {{start: 1, stop: 2, num: {}}}}}"
    (tmp_path / "c.yaml").write_text(
        f"studies: {{a: {grid.format(1000)}, b: {grid.format(10000)}}}"
    )
    small, large = json.loads(invoke("estimate", "c.yaml", "--json"))["studies"].values()
    assert large["disk_gb"] == pytest.approx(10 * small["disk_gb"], rel=0.05)
    assert large["jobs"] > 5 * small["jobs"]
    assert "all studies" in invoke("estimate", "c.yaml")
    assert [path.name for path in tmp_path.iterdir()] == ["c.yaml"]
