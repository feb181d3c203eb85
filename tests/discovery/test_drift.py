import json

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.signal import lfilter

from eigensweep import discover
from eigensweep.discovery import Discovery
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.proposers.drift.course import describe
from eigensweep.discovery.proposers.drift.predictor import Predictor
from eigensweep.systems import sample_system
from eigensweep.systems.drifting import FRICTION


def as_series(values, time):
    runs = np.repeat(np.arange(len(values)), time.size)
    return Series(("x",), values.reshape(1, -1), runs, np.tile(time, len(values)), runs * 0)


def course_of(values, time):
    series = as_series(values, time)
    return describe(sympy.Symbol("x"), series, series.values[0], 1, 0.9)


@pytest.fixture(scope="module")
def leaking():
    return discover(sample_system("damped_pendulum", trajectories=6), drift=True)


def test_errors_of_prediction_match_a_plain_loop():
    values = np.random.default_rng(0).normal(size=(2, 30))
    series = as_series(values, np.arange(30.0))
    expected = np.array(
        [
            [
                g[t] - 0.7 * g[t - 5 : t - 2].mean() + 0.2 * g[t - 8 : t - 5].mean()
                for t in range(8, 30)
            ]
            for g in values
        ]
    )
    errors = Predictor(3, (0.7, -0.2)).errors(series, series.values[0])
    assert errors == pytest.approx((expected - expected.mean(axis=1, keepdims=True)).ravel())


def test_each_form_of_drift_gets_its_own_parameters():
    time, sizes = np.linspace(0, 10, 500), np.array([[1.0], [2.0], [-0.5]])
    decay = course_of(5 + sizes * np.exp(-0.3 * time), time)
    assert (decay.form, decay.rate, decay.rest) == ("decay", pytest.approx(0.3), pytest.approx(5))
    growth = course_of(sizes * np.exp(0.2 * time), time)
    assert (growth.form, growth.rate) == ("growth", pytest.approx(0.2))
    trend = course_of(sizes + 0.4 * time, time)
    assert (trend.form, trend.rate) == ("trend", pytest.approx(0.4))
    cycle = course_of(np.sin(2 * np.pi * time / 1.7 + sizes), time)
    assert (cycle.form, cycle.period) == ("cycle", pytest.approx(1.7, rel=0.01))
    shocks = np.random.default_rng(0).normal(size=(100, 500))
    wander = course_of(lfilter([1], [1, -0.8], shocks), np.arange(500.0))
    assert (wander.form, wander.rate) == ("wander", pytest.approx(-np.log(0.8), rel=0.15))


def test_a_damped_pendulum_gives_its_energy_and_decay_rate(leaking):
    (law,) = leaking.laws
    assert law.kind == "drifting"
    assert law.coefficients.keys() == {"omega**2", "cos(theta)"}
    ratio = law.coefficients["cos(theta)"] / law.coefficients["omega**2"]
    assert ratio == pytest.approx(-2 * 9.81, rel=0.01)
    assert (law.drift.form, law.drift.rate) == ("decay", pytest.approx(FRICTION, rel=0.05))


def test_a_drift_is_printed_exported_and_stored(leaking, tmp_path):
    assert "it decays towards" in repr(leaking)
    assert json.loads(leaking.to_json())["laws"][0]["drift"]["rate"] == leaking.laws[0].drift.rate
    leaking.save(tmp_path / "found.nc")
    assert Discovery.load(tmp_path / "found.nc").to_json() == leaking.to_json()


def test_one_trajectory_in_other_units_gives_the_rate_in_those_units():
    data = sample_system("damped_spring", trajectories=1, samples=600).isel(trajectory=0)
    frame = pd.DataFrame({"t": 1e3 * data.time, "x": 1e-6 * data.x, "v": 40 * data.v})
    (law,) = discover(frame, drift=True).laws
    assert law.coefficients.keys() == {"x**2", "v**2"}
    assert law.drift.rate == pytest.approx(0.4e-3, rel=0.05)


def test_the_sum_of_the_proteins_follows_the_moving_set_point():
    (law,) = discover(sample_system("moving_protein", trajectories=15), drift=True).laws
    assert law.coefficients == pytest.approx({"P": 1, "S": 1}, rel=0.1)
    assert law.drift.period == pytest.approx(0.2, rel=0.02)


def test_the_sizer_gives_the_size_at_division():
    data = sample_system("sizer", trajectories=24)
    (law,) = discover(data, drift=True).laws
    size = data.birth * np.exp(data.growth * data.cycle)
    assert abs(np.corrcoef(law(data), size.to_numpy().ravel())[0, 1]) > 0.99


def test_a_constant_is_not_called_drifting():
    assert [law.kind for law in discover(sample_system("spring"), drift=True).laws] == ["conserved"]


def test_the_default_says_when_a_quantity_drifts():
    found = discover(sample_system("damped_spring"))
    assert not found.laws
    assert "--drift" in found.hints[0]
    assert "drifts" in repr(found)


def test_the_shadow_of_a_moving_set_point_is_no_law():
    found = discover(sample_system("moving_protein", trajectories=20))
    assert not found.laws
    assert "cycles with a period of 0.2" in found.hints[0]


@pytest.mark.parametrize("control", ["white_noise", "autoregressive", "random_walks"])
def test_unrelated_series_do_not_drift_together(control):
    assert not discover(sample_system(control), drift=True).laws
