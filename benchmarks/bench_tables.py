"""`discover` on wide tables, against the same call on a narrow one."""

import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Comparison, best_time
from eigensweep import InputError, discover


def sensors(columns, rows=2000):
    """Mixtures of three signals with 1% noise, so that there are `columns` − 3 linear laws."""
    rng = np.random.default_rng(0)
    mixed = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    return mixed + rng.normal(0, 0.01, mixed.shape)


def refuse(path):
    with suppress(InputError):
        discover(path)
        raise AssertionError("the table was not refused")


def comparisons():
    yield Comparison(
        "discover, 27 laws among 30 columns of 2,000 rows",
        best_time(lambda: discover(sensors(30))),
        "one law among 4 columns",
        best_time(lambda: discover(sensors(4))),
        goal=1 / 8,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "wide.csv")
        pd.DataFrame(sensors(20_000, rows=50)).add_prefix("x").to_csv(path, index=False)
        yield Comparison(
            "discover, refusing 20,000 columns of 50 rows",
            best_time(lambda: refuse(path)),
            "`pandas.read_csv` of the file",
            best_time(lambda: pd.read_csv(path)),
            goal=1,
        )
