"""One row for each variant of a study."""

import numpy as np
import xarray as xr

from eigensweep.io.variants import is_telling, summaries_of
from eigensweep.tables.markdown import markdown_table

MAX_COLUMNS = 8


def write(result: xr.Dataset) -> str:
    keys = [result[key] for key in result["variant_layout"].dims]
    columns = summaries_of(result)
    if len(columns) > MAX_COLUMNS:
        columns = sorted(columns, key=lambda column: not is_telling(column))[:MAX_COLUMNS]
    # Labels are written in full, as four digits might not tell them apart.
    cells = np.meshgrid(*(key.to_numpy().astype(str) for key in keys), indexing="ij")
    rows = zip(*(np.ravel(values).tolist() for values in (*cells, *columns)), strict=True)
    return markdown_table([each.attrs["long_name"] for each in (*keys, *columns)], rows)
