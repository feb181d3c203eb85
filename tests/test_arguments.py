import numpy as np
import pytest

from eigensweep.arrays import as_floats
from eigensweep.errors import InputError
from eigensweep.intervals import POSITIVE


@pytest.mark.parametrize("wrong", [None, "2", [1, 2], np.ones(2), 2.5, np.nan, np.inf, 0])
def test_what_is_no_count_is_named(wrong):
    with pytest.raises(InputError, match=r"^length: "):
        POSITIVE.whole(wrong, "length")


def test_a_whole_float_is_a_count():
    assert list(range(POSITIVE.whole(2.0, "length"))) == [0, 1]


@pytest.mark.parametrize("wrong", [np.array([1j]), np.ma.masked_less([1, 2], 2), [[1], [1, 2]]])
def test_no_part_of_an_array_is_dropped(wrong):
    with pytest.raises(InputError, match=r"^fitness: "):
        as_floats(wrong, "fitness")
