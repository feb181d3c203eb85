import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from eigensweep import Discovery, InputError
from eigensweep.cli import app
from eigensweep.systems import sample_system

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial-discovery.md"


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text(), re.DOTALL):
        if language == "python":
            exec(block, names)
            printed = capsys.readouterr().out
        elif language == "sh":
            printed = run(*shlex.split(block.replace("\\\n", ""))[1:])
        else:
            assert re.sub(r"[\d.]+| ", "", block).strip() in re.sub(r"[\d.]+| ", "", printed)
    (law,) = Discovery.load("pendulum.nc").laws
    ratio = law.coefficients["cos(angle)"] / law.coefficients["speed**2"]
    assert ratio == pytest.approx(-2 * 9.81, rel=0.01)
    assert Path("pendulum.png").stat().st_size > 0


def test_a_table_as_people_save_it_gives_the_clean_files_laws(tmp_path):
    frame = sample_system("spring", trajectories=3, samples=50).to_dataframe().round(4)
    frame.to_csv(tmp_path / "clean.csv")
    lines = frame.to_csv(sep=";", decimal=",").splitlines()
    untidy = ["Spring, second try", "", *lines[:40], ";;;", "", *lines[40:]]
    (tmp_path / "untidy.csv").write_text("\r".join(untidy), newline="")
    clean, other = (
        json.loads(run("discover", tmp_path / f"{name}.csv", "--json"))
        for name in ("clean", "untidy")
    )
    assert len(clean["laws"]) == 1
    assert other["laws"] == clean["laws"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "data.nc"], "is the file of measurements"),
        (["--figure", "a.bmp"], "no known format"),
        (["--json", "--latex"], "choose one"),
        (["--score", "x", "--out", "a.nc"], "only ranks formulas"),
    ],
)
def test_options_that_clash_are_refused_before_any_work(flags, message):
    with pytest.raises(InputError, match=message):
        run("discover", "data.nc", *flags)


def test_a_score_is_measured_against_the_surrogates_that_are_given(tmp_path):
    rng = np.random.default_rng(0)
    x, gap = rng.normal(size=(2, 2000))
    pd.DataFrame({"x": x, "y": x + 0.1 * gap}).to_csv(data := tmp_path / "data.csv", index=False)
    pd.DataFrame({"x": x, "y": x + 0.4 * gap}).to_csv(rows := tmp_path / "rows.csv", index=False)
    printed = run("discover", data, "--score", "x - y", "--surrogates", rows, "--json")
    assert json.loads(printed)["formulas"][0]["tightness"] == pytest.approx(0.25, rel=0.1)
