"""The files in format_1 were written by eigensweep 0.1.0. Never write them again."""

from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

from eigensweep import Discovery, open_result

FOLDER = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("name", ["stability", "quasispecies", "terms", "drift", "network"])
def test_a_result_opens_whole(name):
    with open_result(FOLDER / f"{name}.nc") as result:
        stored = xr.load_dataset(FOLDER / f"{name}.nc")
        added = result.data_vars.keys() - stored.data_vars.keys()
        xr.testing.assert_identical(result.drop_vars(added), stored)


def test_the_laws_of_a_spring_still_compute():
    points = pd.DataFrame({"x": [1, 0, 0.3], "v": [0, 0.5, 0.4]})
    terms, drift, network = (
        Discovery.load(FOLDER / f"{name}.nc") for name in ("terms", "drift", "network")
    )
    assert list(terms.laws[0](points)) == pytest.approx(list(points.eval("x**2 + v**2 / 4")), 0.01)
    # The amplitude decayed at the rate 0.03.
    assert drift.laws[0].drift.rate == pytest.approx(0.06, 0.01)
    as_written = [-0.93032217, -1.82823143, -1.75779637]
    assert network.laws[0].network(points) == pytest.approx(as_written)
    assert all(str(found.laws[0]) in str(found) for found in (terms, drift, network))
