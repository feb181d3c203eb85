import numpy as np
import pandas as pd
import pytest
import xarray as xr

from eigensweep import InputError
from eigensweep.discovery.request import Request

STATES = np.random.default_rng(0).random((3, 8, 2))
TIMES = np.arange(8) / 2
NAMED = {"x1": STATES[..., 0], "x2": STATES[..., 1]}
DATASET = xr.Dataset({name: (("cell", "t"), v) for name, v in NAMED.items()}, {"t": TIMES})


def assert_holds_the_states(data):
    series = Request(data, None).select(None, None, ()).series
    assert sorted(series.names) == ["x1", "x2"]
    assert series.lengths.tolist() == [8, 8, 8]
    assert (STATES.reshape(-1, 2) == series.values[np.argsort(series.names)].T).all()


@pytest.mark.parametrize(
    "data",
    [
        STATES,
        list(STATES),
        STATES.tolist(),
        NAMED,
        [pd.DataFrame(part) for part in STATES],
        {name: pd.DataFrame(part) for name, part in zip("abc", STATES, strict=True)},
        DATASET,
        DATASET.transpose(),
        DATASET.to_dataframe(),
        DATASET.to_dataarray(),
        xr.DataArray(STATES),
    ],
)
def test_every_container_gives_the_same_series(data):
    assert_holds_the_states(data)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", lambda path: np.save(path, STATES)),
        ("a.npz", lambda path: np.savez(path, *STATES)),
        ("a.npz", lambda path: np.savez(path, t=TIMES, **NAMED)),
        ("a.npz", lambda path: np.savez(path, z=STATES, t=TIMES, names=["x1", "x2"])),
        ("a.nc", DATASET.to_netcdf),
    ],
)
def test_every_file_gives_the_same_series(tmp_path, name, save):
    save(tmp_path / name)
    assert_holds_the_states(tmp_path / name)


def test_trajectories_may_differ_in_length():
    series = Request([STATES[0], STATES[1, :5]], None).select(None, None, ()).series
    assert series.lengths.tolist() == [8, 5]


def test_dates_count_in_days():
    frame = pd.DataFrame(STATES[0], index=pd.date_range("2024-02-27", periods=8, freq="12h"))
    assert (Request(frame, None).select(None, None, ()).series.time == TIMES).all()


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.nc"])
def test_a_damaged_or_missing_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: there is no such file"):
        Request(tmp_path / name, None)
    (tmp_path / name).write_text("x,y")
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        Request(tmp_path / name, None)
