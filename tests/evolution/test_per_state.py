import pandas as pd

from eigensweep.evolution.per_state import per_state


def test_a_series_is_read_by_its_labels():
    assert per_state(pd.Series({"b": 1, "a": 0}), ["a", "b"], "risk").tolist() == [0, 1]
