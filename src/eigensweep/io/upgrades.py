"""All that is needed to open the files of earlier releases. The rest reads today's layout alone.

A step takes a result of one format and returns it in the next. It adds what is missing, and
changes nothing that is there, so that a result can be opened, saved and opened again.
"""

from collections.abc import Callable

import xarray as xr

Step = Callable[[xr.Dataset], xr.Dataset]

# By the format that they start from. Each step passes on a kind of result that is not its own.
STEPS: dict[int, list[Step]] = {1: []}


def upgraded(stored: xr.Dataset) -> xr.Dataset:
    """The result in today's layout. Its `format_version` stays that of the file."""
    for version, steps in STEPS.items():
        for step in steps if stored.attrs["format_version"] <= version else ():
            stored = step(stored)
    return stored
