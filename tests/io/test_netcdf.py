import numpy as np
import pytest
import xarray as xr

from eigensweep import InputError, open_result, save_result

DATA = xr.Dataset({"value": ("x", [1.0, float("nan")], {"long_name": "a value"})}, {"x": [3, 4]})


def test_round_trip_is_compressed_and_versioned(tmp_path):
    save_result(DATA, tmp_path / "new" / "a.nc")
    with open_result(tmp_path / "new" / "a.nc") as stored:
        xr.testing.assert_identical(stored.drop_attrs(deep=False), DATA)
        assert stored.value.encoding["zlib"]
        assert stored.format_version == 2


def test_what_was_saved_comes_back(tmp_path):
    mixed = xr.Dataset(
        {"value": (("step", "entry", "none"), np.zeros((3, 2, 0))), "text": ("entry", ["μ", ""])},
        {"step": ["paper", "σ̄ > 1", ""]},
    )
    save_result(mixed, tmp_path / "a.nc")
    with open_result(tmp_path / "a.nc") as stored:
        xr.testing.assert_identical(stored.drop_attrs(deep=False), mixed)
        assert stored.step.dtype.kind == "U"
        save_result(stored, tmp_path / "b.nc")
    for name in ("a.nc", "b.nc"):
        plain = xr.load_dataset(tmp_path / name)
        assert set(plain.coords) == set(plain.dims) == {"step", "entry", "none"}
        assert plain.value.sel(step="σ̄ > 1").shape == (2, 0)


def test_a_failed_write_keeps_the_earlier_file_and_leaves_nothing(tmp_path):
    save_result(DATA, tmp_path / "a.nc")
    before = (tmp_path / "a.nc").read_bytes()
    with pytest.raises(TypeError):
        save_result(DATA.assign_attrs(unfit=None), tmp_path / "a.nc")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_foreign_files_are_named(tmp_path):
    DATA.to_netcdf(tmp_path / "plain.nc")
    DATA.assign_attrs(format_version=99).to_netcdf(tmp_path / "later.nc")
    for name, cause in (("plain", "no format version"), ("later", "upgrade"), ("gone", "No such")):
        with pytest.raises(InputError, match=f"{name}.nc: .*{cause}"):
            open_result(tmp_path / f"{name}.nc")
