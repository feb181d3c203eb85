import json

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from eigensweep import InputError, open_result, pick_variant
from eigensweep.io.format import file_attributes
from eigensweep.io.variants import stack_variants
from eigensweep.pipeline.results import write_whole

NUMBERS = {
    bool: st.booleans(),
    np.int8: st.integers(-9, 9),
    np.float32: st.floats(width=32),
    float: st.floats(),
}


@st.composite
def variants(draw):
    """Results that differ in all that they can."""
    n = draw(st.integers(0, 3))

    def some(elements, dtype):
        return np.array(draw(st.lists(elements, min_size=n, max_size=n)), dtype)

    dtype = draw(st.sampled_from(list(NUMBERS)))
    variables = {
        "number": ("law", some(NUMBERS[dtype], dtype), {"units": draw(st.sampled_from("ms"))}),
        "large": ("law", some(st.integers(-(2**63) + 9, 2**63 - 1), np.int64)),
        "text": ("law", some(st.text("aβ ", max_size=5), str)),
        "seed": draw(st.integers(0, 5)),
        "course": draw(st.sampled_from([("time", [1.0, 2.0]), (("k", "time"), [[3.0, 4.0]] * 2)])),
    }
    kept = {name: v for name, v in variables.items() if name == "course" or draw(st.booleans())}
    time = draw(st.sampled_from([[0.0, 1.0], [0.0, 2.0]]))
    return xr.Dataset(kept, {"time": time}, {"same": 1, "note": draw(st.sampled_from(["x", 2.5]))})


@given(st.lists(variants(), min_size=4, max_size=4))
def test_every_variant_comes_back_from_the_file_as_it_was(tmp_path_factory, parts):
    path = tmp_path_factory.mktemp("variants") / "all.nc"
    vary = {"groups": [None, [["a", "b"]]], "seed": [3, 1]}
    write_whole(stack_variants(parts, vary, [{}] * 4), file_attributes(), path)
    cells = [(groups, seed) for groups in vary["groups"] for seed in vary["seed"]]
    with open_result(path) as stored:
        for part, (groups, seed) in zip(parts, cells, strict=True):
            found = pick_variant(stored, groups=groups, seed=seed)
            assert part.attrs.items() <= found.attrs.items()
            xr.testing.assert_identical(found.drop_attrs(deep=False), part.drop_attrs(deep=False))
            assert {n: v.dtype for n, v in found.items()} == {n: v.dtype for n, v in part.items()}


def test_the_stack_can_be_read_without_unpacking_it():
    parts = [xr.Dataset({"n": ("d", [7, 8, 9][:size])}, {"d": range(size)}) for size in (2, 3)]
    result = stack_variants(parts, {"length": [1, 2]}, [{"most": 8}, {"most": 9}])
    np.testing.assert_equal(result.n.sel(d=2).values, [np.nan, 9])
    assert result.summary_most.sel(length=2) == 9
    result.attrs["spec"] = json.dumps({"kind": "k", "vary": {"length": [1, 2]}})
    assert json.loads(pick_variant(result, length=2).spec) == {"kind": "k", "length": 2}
    with pytest.raises(InputError, match="length: has no value 5: choose from 1, 2"):
        pick_variant(result, length=5)
    with pytest.raises(InputError, match="varies length"):
        pick_variant(result, seed=1)


def test_text_beside_numbers_is_refused():
    with pytest.raises(InputError, match="no one type holds the values of v"):
        stack_variants([xr.Dataset({"v": 1}), xr.Dataset({"v": "a"})], {"k": [0, 1]}, [{}, {}])
