"""Rates from positions, against closed forms."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from eigensweep import discover
from eigensweep.bundle import ROOT
from eigensweep.cli import app
from eigensweep.discovery import Discovery, score_formulas
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.rates.columns import with_rates
from eigensweep.errors import InputError
from eigensweep.systems import sample_system

RNG = np.random.default_rng


def rate_of(time, values):
    rows = np.arange(time.size)
    return with_rates(Series(("x",), values[None], 0 * rows, time, rows)).values[1]


def wave(time, noise=0.005):
    return np.sin(2 * time) + RNG(0).normal(0, noise, time.size)


@pytest.fixture(scope="module")
def spring():
    time = np.linspace(0, 20, 400)
    return pd.DataFrame({"t": time, "x": wave(time)})


@pytest.mark.parametrize(
    "time",
    [
        np.linspace(0, 20, 400),
        np.sort(RNG(1).uniform(0, 20, 600)),
        np.append(np.linspace(0, 8, 200), np.linspace(13, 20, 150)),
        np.linspace(0, 20, 50_000),
    ],
    ids=["even", "uneven", "gap", "oversampled"],
)
def test_rates_are_accurate_at_any_times(time):
    errors = rate_of(time, wave(time)) - 2 * np.cos(2 * time)
    assert np.isfinite(errors).mean() > 0.85
    assert np.nanstd(errors) < 0.03


@pytest.mark.parametrize("turn", [2 * np.pi, 360])
def test_a_wrapped_angle_has_the_rate_of_the_unwrapped_one(turn):
    time = np.linspace(0, 20, 400)
    rates = rate_of(time, (0.4 * time + 0.1 * wave(time)) * turn % turn)
    assert np.nanmax(np.abs(rates / turn - 0.4 - 0.2 * np.cos(2 * time))) < 0.01


def test_a_faulty_reading_and_a_missing_one_do_not_spread():
    time = np.linspace(0, 20, 400)
    values = wave(time)
    values[[100, 200]] = 99, np.nan
    assert np.nanmax(np.abs(rate_of(time, values) - 2 * np.cos(2 * time))) < 0.15


def test_a_single_column_gives_its_energy(spring, tmp_path):
    discover(spring).save(tmp_path / "spring.nc")
    (law,) = Discovery.load(tmp_path / "spring.nc").laws
    assert law.coefficients["x**2"] / law.coefficients["dx_dt**2"] == pytest.approx(4, rel=0.01)
    derived, given = law(spring[::-1])[::-1], law(spring.assign(dx_dt=2 * np.cos(2 * spring.t)))
    assert np.nanmedian(np.abs(derived / given - 1)) < 0.02


def test_a_formula_may_name_a_rate(spring):
    scores = score_formulas(spring, ["dx_dt**2 + 4*x**2", "dx_dt**2 + x**2"])
    assert scores.distance.iloc[0] < 0.02 < 0.2 < scores.distance.iloc[1]


def test_noise_has_no_rate():
    with pytest.raises(InputError, match="smoothly enough"):
        discover(pd.DataFrame({"x": RNG(0).normal(size=300)}))


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_band_of_noise_conserves_nothing(seed):
    rng, time = RNG(seed), np.linspace(0, 60, 600)
    frequencies, phases = rng.normal(2, 0.15, (30, 1)), rng.uniform(0, 7, (30, 1))
    assert not discover(pd.DataFrame({"x": np.sin(frequencies * time + phases).sum(axis=0)})).laws


def test_equations_of_motion_are_no_laws():
    assert not discover(sample_system("damped_spring", trajectories=4, samples=150)).laws


def test_the_tutorial_gives_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/tutorial-pendulum.md").read_text(encoding="utf-8")
    printed = ""
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if kind == "python":
            exec(block, {})
            printed = capsys.readouterr().out
        elif kind == "sh":
            printed = CliRunner().invoke(app, shlex.split(block)[1:]).output
        else:
            assert [line for line in block.splitlines() if line not in printed] == []
