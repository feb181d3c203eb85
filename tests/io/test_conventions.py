"""A file claims the CF conventions exactly when an independent checker finds that it meets them."""

import numpy as np
import pytest
import xarray as xr
from compliance_checker.runner import CheckSuite

from eigensweep import open_result, save_result
from eigensweep.io.netcdf import write_plainly
from eigensweep.pipeline.gather import gather
from eigensweep.pipeline.headers import Piece

NAMED = {"long_name": "something"}


def result(dimension="x", values=(1.0, 2.0, 5.0), name="value", attributes=NAMED):
    coordinates = {} if values is None else {dimension: (dimension, list(values), NAMED)}
    return xr.Dataset({name: (dimension, [0.5, np.nan, 1], attributes)}, coordinates)


def gathered(dataset, path):
    write_plainly(dataset, path.with_name("chunk.nc"))
    gather([[Piece(path.with_name("chunk.nc"), {})]], {"format_version": 2}, path)


@pytest.fixture(scope="module")
def faults():
    suite = CheckSuite()
    suite.load_all_available_checkers()

    def found(path):
        with suite.load_dataset(str(path)) as file:
            groups, crashes = suite.run_all(file, ["cf:1.11"], skip_checks=[])["cf:1.11"]
        return [*crashes, *(m for g in groups for m in g.msgs if "Conventions" not in m)]

    return found


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("write", [save_result, gathered])
@pytest.mark.parametrize(
    ("dataset", "complies"),
    [
        (result(), True),
        (result(values=[3, 2, -1]), True),
        (result(values=["power", "paper", "σ̄"]), True),
        (result(values=None), True),
        (result(attributes=NAMED | {"units": "rad"}), True),
        (result(values=[1, 3, 2]), False),
        (result(values=[1, 2, np.nan]), False),
        (result(dimension="time"), False),
        (result(dimension="depth", values=None), False),
        (result(name="mean σ"), False),
        (result(attributes={}), False),
        (result(attributes=NAMED | {"units": "ribosomes"}), False),
    ],
)
def test_the_claim_is_true(tmp_path, faults, write, dataset, complies):
    write(dataset, tmp_path / "a.nc")
    assert (not faults(tmp_path / "a.nc")) == complies, faults(tmp_path / "a.nc")
    with open_result(tmp_path / "a.nc") as stored:
        assert (stored.attrs.get("Conventions") == "CF-1.11") == complies
        xr.testing.assert_identical(stored.drop_attrs(deep=False), dataset)
