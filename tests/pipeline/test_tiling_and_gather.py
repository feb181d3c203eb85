import itertools

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from eigensweep import InputError
from eigensweep.pipeline import blocks, gather
from eigensweep.pipeline.chunks import save_chunk
from eigensweep.pipeline.tiling import MAX_CHUNKS, chunks, tile
from eigensweep.studies.base import Cost, Sweep

axis = st.lists(st.integers(0, 12), min_size=1, max_size=6, unique=True).map(tuple)


def sweep(cost=None, **axes):
    return Sweep(function="unused:unused", axes=axes, cost=cost or Cost())


def cells(parts):
    return sorted(cell for axes in parts for cell in itertools.product(*axes.values()))


@given(axis, axis, axis, st.floats(0.5, 100))
def test_chunks_cover_each_cell_once_and_fit_the_time(x, y, z, seconds):
    parts = list(chunks(tile(sweep(x=x, y=y, z=z), seconds, {})))
    assert cells(parts) == sorted(itertools.product(x, y, z))
    assert max(len(cells([part])) for part in parts) <= max(seconds * (1 + 1e-6), 1)


@given(axis, axis, axis, axis, st.floats(1, 20))
def test_extending_axes_adds_chunks_of_new_cells_only(x, y, more_x, more_y, seconds):
    before = tile(sweep(x=x, y=y), seconds, {})
    wider = sweep(x=tuple(sorted({*x, *more_x})), y=tuple(sorted({*y, *more_y})))
    new = [part for part in chunks(tile(wider, seconds, before)) if part not in chunks(before)]
    assert set(cells(new)) == set(cells([wider.axes])) - set(itertools.product(x, y))


def test_dear_values_get_chunks_of_their_own():
    uneven = sweep(Cost(weights={"length": (1, 1, 1, 50)}), length=(1, 2, 3, 4))
    assert tile(uneven, 10, {})["length"] == [(1, 2, 3), (4,)]


def test_cheap_cells_share_a_chunk_whatever_the_scale_of_their_weights():
    cheap = sweep(Cost(weights={"length": (0.01, 0.02)}), length=(1, 2), rate=tuple(range(100)))
    assert len(list(chunks(tile(cheap, 10, {})))) == 1


def test_the_number_of_jobs_is_bounded():
    values = tuple(range(1000))
    assert len(list(chunks(tile(sweep(x=values, y=values), 1, {})))) <= 2 * MAX_CHUNKS


def table(x, y):
    grid = xr.Dataset(coords={"x": list(x), "y": list(y), "inner": ["a", "bb"]}, attrs={"k": 2})
    return grid.assign(
        both=(grid.x + grid.y / 100).where(grid.x != 3).expand_dims(inner=2, axis=1),
        name=grid.y.astype(str).astype(object),
        even=grid.x % 2 == 0,
        constant=1.5,
    )


@settings(max_examples=12)
@given(axis, axis, st.integers(1, 5), st.randoms())
def test_gathered_file_is_the_same_for_any_cut(tmp_path_factory, x, y, seconds, random):
    def gathered(tiling):
        folder = tmp_path_factory.mktemp("gather")
        parts = {folder / f"{n}.nc": axes for n, axes in enumerate(chunks(tiling))}
        for path, axes in parts.items():
            save_chunk(table(**axes), path)
        gather.gather([gather.locate(whole.axes, parts)], {"seed": 1}, folder / "all.nc")
        return folder / "all.nc"

    whole = sweep(x=x, y=y)
    scattered = sweep(x=tuple(random.sample(x, len(x))), y=tuple(random.sample(y, len(y))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "COMPRESSED_BLOCK", 3)
        patch.setattr(blocks, "BLOCKS_PER_WRITE", 2)
        uncut, cut = gathered(tile(whole, np.inf, {})), gathered(tile(scattered, seconds, {}))
    xr.testing.assert_equal(xr.load_dataset(cut), table(x, y))
    assert uncut.read_bytes() == cut.read_bytes()


def gather_cells(folder, *sweeps):
    """Each sweep is a function of x, called on x = 0 and x = 1 apart."""
    pieces = []
    for at, function in enumerate(sweeps):
        parts = {folder / f"{at}-{x}.nc": {"x": (x,)} for x in (0, 1)}
        for x, path in enumerate(parts):
            save_chunk(function(x).assign_coords(x=[x]), path)
        pieces.append(gather.locate({"x": (0, 1)}, parts))
    gather.gather(pieces, {}, folder / "all.nc")
    return xr.load_dataset(folder / "all.nc", decode_timedelta=True)


@pytest.mark.parametrize(
    "values",
    [
        [0, 0.75],
        [0.75, 0],
        [True, 300],
        [0.5, False],
        [np.int8(1), np.int64(2**40)],
        [np.float32(0.1), 0.1],
        ["a", "a longer text"],
        [b"a", b"longer bytes"],
        [np.datetime64("2020-01-01T00:00", "s"), np.datetime64("2021-06-01T12:30", "s")],
        [np.timedelta64(86400, "s"), np.timedelta64(1, "s")],
    ],
    ids=str,
)
def test_chunks_of_different_types_gather_to_the_uncut_values(tmp_path, values):
    found = gather_cells(tmp_path, lambda x: xr.Dataset({"v": ("x", [values[x]])}))
    assert (found.v.values == np.array(values)).all()
    save_chunk(xr.Dataset({"v": ("x", values)}, {"x": [0, 1]}), tmp_path / "uncut.nc")
    whole = gather.locate({"x": (0, 1)}, {tmp_path / "uncut.nc": {"x": (0, 1)}})
    gather.gather([whole], {}, tmp_path / "one.nc")
    assert (tmp_path / "one.nc").read_bytes() == (tmp_path / "all.nc").read_bytes()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: xr.Dataset({"v": ("x", [[2**53 + 1, 0.5][x]])}), "whole numbers too large"),
        (lambda x: xr.Dataset({"v": ("x", [["a", 1][x]])}), "whether v is text"),
        (lambda x: xr.Dataset({"v": ("x", [1], {"units": "ms"[x]})}), "attribute units of v"),
        (lambda x: xr.Dataset(attrs={"largest": x}), "the attribute largest"),
        (lambda x: xr.Dataset({"total": x}), "the values of total"),
        (lambda x: xr.Dataset({f"v{x}": ("x", [1])}), "whether there is a variable v0"),
        (lambda x: xr.Dataset({"v": (("x", "k"), [[1] * (x + 1)])}), "the length of k"),
        (lambda x: xr.Dataset({"v": (("x", "k"), [[1]])}, {"k": [x]}), "the values of k"),
    ],
)
def test_chunks_that_cannot_be_reconciled_are_refused(tmp_path, function, message):
    with pytest.raises(InputError, match=message):
        gather_cells(tmp_path, function)


def test_sweeps_keep_each_others_attributes_and_may_not_hide_a_variable(tmp_path):
    def giving(value, note):
        return lambda x: xr.Dataset({"v": ("x", [value])}, attrs={"note": note})

    found = gather_cells(tmp_path, giving(1, "first"), giving(1, "second"))
    assert (found.note, found.note_2) == ("first", "second")
    with pytest.raises(InputError, match="different things the name v"):
        gather_cells(tmp_path, giving(1, ""), giving(1.5, ""))
