"""All that is needed to open the files of earlier releases. The rest reads today's layout alone.

A step takes a result of one format and returns it in the next. It adds what is missing, and
changes nothing that is there, so that a result can be opened, saved and opened again.
"""

from collections.abc import Callable

import numpy as np
import xarray as xr

from eigensweep.arrays import labelled

Step = Callable[[xr.Dataset], xr.Dataset]


def _with_details_of_laws(stored: xr.Dataset) -> xr.Dataset:
    """No law of format 1 is empirical or has a fitted constant, and a lead's kind is its reason."""
    if "discovery" not in stored.attrs or "kind" not in stored:
        return stored
    reasons = {
        "trend": "It is a shared trend in time, which is no evidence of a law.",
        "approximate": "It is an approximation: smooth curves come this near to many formulas.",
    }
    texts = np.array([reasons.get(kind, "") for kind in stored["kind"].values], dtype=str)
    details = {
        "reason": labelled("law", texts, "why it is no law"),
        "empirical": labelled("law", np.zeros(texts.size, bool), "whether the form is a stand-in"),
        "constants": labelled("law", np.full(texts.size, "{}"), "the constants as JSON, or null"),
    }
    return stored.assign({name: each for name, each in details.items() if name not in stored})


# By the format that they start from. Each step passes on a kind of result that is not its own.
STEPS: dict[int, list[Step]] = {1: [_with_details_of_laws]}


def upgraded(stored: xr.Dataset) -> xr.Dataset:
    """The result in today's layout. Its `format_version` stays that of the file."""
    for version, steps in STEPS.items():
        for step in steps if stored.attrs["format_version"] <= version else ():
            stored = step(stored)
    return stored
