"""Tables as labs have them give the series that was meant."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from eigensweep import Discovery, InputError, discover
from eigensweep.cli import app
from eigensweep.discovery.data.gaps import views
from eigensweep.discovery.request import Request
from eigensweep.io.missing import evident_codes

RUN, STEP = np.divmod(np.arange(60), 20)
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)).round(3), columns=["x", "v"])
TABLE = TABLE.assign(run=RUN, t=STEP / 2)


def measured(data, time=None, trajectory=None, **reading):
    return Request(data, time, wide=False, **reading).select(trajectory, None, ())


def assert_is_the_table(series):
    assert series.lengths.tolist() == [20] * 3
    assert dict(zip(series.names, series.values.tolist(), strict=True)) == {
        name: TABLE[name].tolist() for name in "xv"
    }


def test_each_file_is_a_run_and_names_its_lines(tmp_path):
    for run, rows in TABLE.groupby("run"):
        rows = rows.assign(run=1).rename(columns={"x": "X"} if run else {})
        rows.to_csv(tmp_path / f"day{run}.csv", index=False, sep=",;\t"[run])
    for data in (sorted(tmp_path.iterdir()), tmp_path / "day*.csv"):
        found = measured(data)
        assert_is_the_table(found.series)
        assert (found.trajectory_labels[2], found.row_labels[20]) == ("day2, 1", "day1:2")
    (tmp_path / "day3.csv").write_text("t,x,v\n0,1,2\n1,2,oops\n2,3,4\n")
    with pytest.raises(InputError, match=r"day3\.csv: line 3, column v: 'oops'"):
        measured(tmp_path / "day*.csv")


def test_long_format_is_named_and_then_widened():
    rows = TABLE.melt(["run", "t"]).sample(frac=1, random_state=0)
    rows = rows.assign(unit=rows.variable.map({"x": "m", "v": "m/s"}), sd=rows.value.abs())
    rows = rows.sort_values("run", kind="stable").assign(number=range(120))
    with pytest.raises(InputError, match="long='variable,value'"):
        measured(TABLE.melt(["run", "t"]))
    assert_is_the_table(measured(rows, long="variable,value").series)
    with pytest.raises(InputError, match="row 120: is a second value of x"):
        measured(
            pd.concat([TABLE.melt(["run", "t"])] * 2, ignore_index=True), long="variable,value"
        )


def test_without_time_a_sorted_table_is_no_smooth_curve():
    series = measured(TABLE[["x", "v"]].sort_values("x"), time=False).series
    x = series.values[series.names.index("x")]
    assert abs(np.corrcoef(x[1:], x[:-1])[0, 1]) < 0.3
    assert sorted(x) == sorted(TABLE.x)


def test_subjects_are_told_apart_though_their_times_differ():
    rows = TABLE.assign(t=TABLE.t + RUN / 10, dose=RUN % 2 + 0.5).rename(columns={"run": "who"})
    found = measured(rows)
    assert_is_the_table(found.series)
    assert found.trajectory == ("who",)


def test_bursts_are_trajectories_but_an_outage_is_not():
    rows = TABLE[["x", "v"]]
    assert_is_the_table(measured(rows.assign(t=STEP + 500 * RUN)).series)
    outage = rows.assign(t=np.arange(60) + 25 * RUN)
    assert measured(outage).series.starts.size == 1
    assert_is_the_table(measured(outage, max_gap=10).series)
    replicates = (rows + 10 * RUN[:, None]).assign(t=STEP + 500 * RUN)
    assert measured(replicates).series.starts.size == 1


@pytest.mark.parametrize("errors", [None, "x=x_err", {"X": "x_err"}])
def test_errors_weigh_the_rows_and_are_no_variables(errors):
    series = measured(TABLE.assign(x_err=1 + STEP % 2), errors=errors).series
    assert_is_the_table(series)
    assert series.weights[:2] == pytest.approx([1.6, 0.4])


@pytest.mark.parametrize("errors", ["x", "x=v", "x=-1", "x=0", "z=1", 3])
def test_faulty_errors_are_refused(errors):
    with pytest.raises(InputError, match="errors: "):
        measured(TABLE, errors=errors)


@given(
    st.sampled_from([-9999, -999, -999.9, -99, 9999, 999.9, -6999, -32768, 1e20]),
    st.integers(2, 150),
    st.integers(0, 99),
)
def test_codes_are_evident_and_measurements_are_not(code, count, seed):
    rng = np.random.default_rng(seed)
    values = rng.uniform(0, 40, 200).round(1)
    counts, shares = rng.integers(0, 100, 200) * 1.0, np.minimum(rng.uniform(50, 120, 200), 99.9)
    for sound in (values, counts, shares, values > 20, (values + 900) * (values > 9)):
        assert evident_codes(sound * 1.0) == []
    values[:count] = code
    assert evident_codes(values) == [code]


def test_far_too_many_columns_are_refused_unparsed(tmp_path, monkeypatch):
    np.savetxt(tmp_path / "wide.csv", np.ones((3, 5000)), delimiter=",", fmt="%g")
    monkeypatch.delattr("eigensweep.io.tables.find_layout")
    with pytest.raises(InputError, match=r"wide\.csv: 5,000 columns hold numbers"):
        measured(tmp_path / "wide.csv")


def test_the_command_takes_files_with_their_options(tmp_path, spring):
    for run, rows in spring.groupby("trajectory"):
        rows = rows[["x", "v"]].assign(é=0.01)
        rows.iloc[3, 0] = -5
        rows.to_csv(tmp_path / f"{run}.txt", index=False, encoding="latin-1")
    flags = [
        "--no-time",
        "--errors",
        "x=é",
        "--missing-value",
        "-5",
        "--encoding",
        "latin-1",
        "--json",
    ]
    result = CliRunner().invoke(app, ["discover", *map(str, tmp_path.iterdir()), *flags])
    (law,) = json.loads(result.stdout)["laws"]
    assert (law["rows_used"], sorted(law["levels"])) == (396, list("0123"))


def test_a_law_is_seen_though_no_row_is_complete():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(600, 5)), columns=list("abcuw"))
    rows = rows.mask(rng.choice(5, 600, p=[0.25, 0.25, 0.25, 0.15, 0.1])[:, None] == range(5))
    assert any(set("abc") <= set(view.names) for view in views(measured(rows).series))


@pytest.mark.parametrize("label", ["run", None])
def test_a_parameter_of_the_runs_enters_the_law(label, tmp_path):
    rng, (run, step) = np.random.default_rng(0), np.divmod(np.arange(360), 60)
    k, t = 1.5 + 1.2 * run, step / 7
    size, phase = rng.uniform(1, 2, 6)[run], np.sqrt(k) * t + run
    states = np.array([np.cos(phase), -np.sqrt(k) * np.sin(phase)]) * size
    x, v = states + rng.normal(0, 0.01, states.shape)
    found = discover(
        pd.DataFrame({"t": t, "k": k, "x": x, "v": v} | ({label: run} if label else {}))
    )
    found.save(tmp_path / "laws.nc")
    (law,) = Discovery.load(tmp_path / "laws.nc").laws
    assert law.coefficients == pytest.approx({"k*x**2": 1, "v**2": 1}, rel=0.01)
