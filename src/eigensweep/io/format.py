"""What every stored file has in common."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

FORMAT_VERSION = 2
COMPRESSION: dict[str, Any] = {"zlib": True, "complevel": 1, "shuffle": True}
_CORE_LIBRARIES = ("eigensweep", "netCDF4", "numba", "numpy", "scipy", "xarray")


def file_attributes(libraries: Iterable[str] = ()) -> dict[str, str | int]:
    """The format version, and the versions of the core libraries and of `libraries`."""
    versions = {name: version(name) for name in sorted({*_CORE_LIBRARIES, *libraries})}
    return {
        "format_version": FORMAT_VERSION,
        "library_versions": json.dumps(versions),
    }
