"""The libraries that are loaded before a job starts.

A job that starts afresh loads the same as a forked one, since its result names what it imported.
"""

import os
import sys
from functools import cache
from importlib import import_module
from types import ModuleType

from eigensweep.pipeline.jobs import Library
from eigensweep.pipeline.plan import StudyPlan
from eigensweep.startup import loading

MODULES: dict[Library, list[str]] = {
    "xarray": ["xarray", "netCDF4"],
    "numba": ["numba", "scipy.optimize"],
    "matplotlib": [
        *("matplotlib.figure", "matplotlib.style", "fontTools.subset"),
        *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
    ],
}


@cache
@loading()
def load_common() -> list[ModuleType]:
    """Load what every job needs. Returns the modules from before, which bear on no result."""
    # The last bits of a BLAS result depend on its thread count.
    for limit in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM"):
        os.environ[f"{limit}_THREADS"] = "1"
    # Each file has one writer, and some cluster file systems grant HDF5 no locks.
    os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"
    StudyPlan.model_rebuild()
    before = list(sys.modules.values())
    _import("xarray")
    return before


@cache
@loading()
def load(library: Library, threads: str) -> None:
    os.environ["NUMBA_NUM_THREADS"] = threads
    _import(library)
    if library == "numba":  # it would do this before the first kernel, even a cached one
        import_module("numba.core.registry").cpu_target.target_context.refresh()


def _import(library: Library) -> None:
    for module in MODULES[library]:
        import_module(module)
