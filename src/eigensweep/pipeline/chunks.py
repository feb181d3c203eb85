"""How a job saves what it has computed, and loads what it needs."""

from pathlib import Path

import numpy as np
import xarray as xr

from eigensweep.io.netcdf import open_result, write_plainly

PROVENANCE = (
    *("Conventions", "format_version", "library_versions", "study", "spec", "code_digest"),
    *("input_sha256", "job_digest", "observed", "content_sha256"),
)
TIME_UNITS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}


def save_chunk(computed: xr.Dataset, path: Path) -> None:
    """Save it such that the way in which a value is stored does not depend on its neighbours."""
    computed = computed.drop_encoding()
    for name, variable in computed.variables.items():
        if variable.dtype.kind in "Mm":
            units = TIME_UNITS[np.datetime_data(variable.dtype)[0]]
            since = " since 1970-01-01" if variable.dtype.kind == "M" else ""
            variable.encoding = {"units": units + since, "dtype": "int64"}
        elif variable.dtype.kind == "S":
            variable.encoding = {"char_dim_name": f"{name}_character"}
    write_plainly(computed, path)


def load_values(path: Path) -> xr.Dataset:
    """A stored dataset without its provenance, which must not leak into what is computed."""
    with open_result(path) as stored:
        dataset = stored.load()
    dataset.attrs = {key: value for key, value in dataset.attrs.items() if key not in PROVENANCE}
    return dataset
