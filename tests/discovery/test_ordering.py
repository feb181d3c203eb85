"""Tables as loggers and people lay them out give the runs and the order that were meant."""

import numpy as np
import pandas as pd
import pytest

from eigensweep import InputError, discover
from eigensweep.discovery.request import Request
from eigensweep.io.tables import read_table

RUN, STEP = np.divmod(np.arange(48), 12)
VALUES = pd.DataFrame(np.random.default_rng(0).random((48, 2)).round(4), columns=["x", "y"])
HOURS = pd.Series(pd.date_range("2024-03-14 09:00", periods=48, freq="h"))
MINUTES = pd.Series(pd.date_range("2024-03-14 23:30", periods=48, freq="min"))


def selected(tmp_path, columns, rows=slice(None), time=None, named=None):
    pd.DataFrame(columns).join(VALUES).iloc[rows].to_csv(tmp_path / "lab.csv", index=False)
    return Request(tmp_path / "lab.csv", time).select(None, named, ())


@pytest.mark.parametrize(
    "columns",
    [
        *({"Run #": RUN, name: STEP / 2} for name in ("Time [s]", "time_ms", "t/h", "Zeit (s)")),
        {"Versuch": RUN, "t": STEP},
        {"Date": np.datetime64("2024-03-14") + RUN, "t": STEP},
        {"run": np.array(["1", "2", "2b", "3"])[RUN], "t": STEP},
        {"run": np.where(STEP == 0, RUN, np.nan), "t": STEP},
        {"strain": np.where(RUN < 2, "a", "b"), "replicate": RUN % 2, "t": STEP},
        {"run": RUN, "sample": STEP + 1, "t": STEP / 2, "Elapsed (ms)": STEP * 500},
        {"run": RUN, "t": STEP, "remarks": ["bumped", "3", "12", *[""] * 45]},
    ],
)
def test_runs_and_times_are_recognised(tmp_path, columns):
    selection = selected(tmp_path, columns)
    assert sorted(selection.series.names) == ["x", "y"]
    assert selection.series.trajectory.tolist() == RUN.tolist()
    assert selection.series.row.tolist() == list(range(48))
    assert selection.time


def test_runs_may_be_interleaved(tmp_path):
    wells = {"well": np.array(list("ABCD"))[RUN], "t": STEP}
    assert selected(tmp_path, wells, np.argsort(STEP)).series.lengths.tolist() == [12] * 4


@pytest.mark.parametrize(
    ("columns", "per_day"),
    [
        ({"Date": HOURS.dt.date, "Time": HOURS.dt.time}, 24),
        ({"Date": HOURS.dt.strftime("%m/%d/%y"), "Time": HOURS.dt.strftime("%I:%M %p")}, 24),
        ({"Time": MINUTES.dt.time}, 1440),
    ],
)
@pytest.mark.parametrize("time", [None, "Time"])
def test_a_loggers_clock_runs_through_midnight(tmp_path, columns, per_day, time):
    series = selected(tmp_path, columns, time=time).series
    assert series.row.tolist() == list(range(48))
    assert np.diff(series.time) == pytest.approx(1 / per_day)


def test_the_parts_of_a_date_are_no_variables_and_do_not_restart(tmp_path):
    days = pd.Series(pd.date_range("2024-11-01", periods=48, freq="3D")).dt
    series = selected(tmp_path, {"Year": days.year, "Month": days.month, "Day": days.day}).series
    assert (sorted(series.names), series.row.tolist()) == (["x", "y"], list(range(48)))


def test_a_measured_duration_is_no_clock(tmp_path):
    assert selected(tmp_path, {"hours": VALUES.x + VALUES.y}).time is None
    assert "t (°C)" in selected(tmp_path, {"Time": HOURS, "t (°C)": VALUES.x**2}).series.names


def test_a_faulty_cell_is_named_unless_its_column_is_left_out(tmp_path):
    columns = {"z": [*VALUES.x[:-1], "OVER"]}
    with pytest.raises(InputError, match=r"lab\.csv: line 49, column z: 'OVER'"):
        selected(tmp_path, columns)
    assert len(selected(tmp_path, columns, named="x,y").series) == 48


def test_dates_that_cannot_be_read_are_not_passed_over(tmp_path):
    with pytest.raises(InputError, match="may have day or month first"):
        selected(tmp_path, {"Sampled on": [f"0{run + 1}/05/2024" for run in RUN]})


def test_repeated_times_are_pointed_out():
    assert "36 rows repeat a time" in repr(discover(VALUES.assign(t=np.sort(STEP))))


@pytest.mark.parametrize("trajectory", [None, "run"])
def test_run_1_10_is_not_run_1_1(tmp_path, trajectory):
    labels = tuple(f"1.{number}" for number in range(1, 12))
    rng = np.random.default_rng(0)
    rows = [f"{label},{t},{rng.random()},{rng.random()}\n" for label in labels for t in range(9)]
    (tmp_path / "runs.csv").write_text("".join(["run,t,x,y\n", *rows]))
    selection = Request(tmp_path / "runs.csv", None).select(trajectory, None, [])
    assert selection.trajectory_labels == labels


def test_a_frame_needs_its_file_no_more(tmp_path):
    path, labels = tmp_path / "runs.csv", ("1.1", "1.2", "1.10", "1.11")
    VALUES.assign(run=np.array(labels)[RUN], t=STEP).to_csv(path, index=False)
    frame = read_table(path)
    path.unlink()
    frame.attrs.clear()
    assert Request(frame).select(None, None, []).trajectory_labels == labels
