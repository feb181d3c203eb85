"""All that is needed to open the files of earlier releases. The rest reads today's layout alone.

A step takes a result of one format and returns it in the next. It adds what is missing, and
changes nothing that is there, so that a result can be opened, saved and opened again.
"""

from collections.abc import Callable

import numpy as np
import xarray as xr

from eigensweep.arrays import labelled

Step = Callable[[xr.Dataset], xr.Dataset]


def _with_reasons(stored: xr.Dataset) -> xr.Dataset:
    """Format 1 marked no law of a discovery as empirical, and gave a lead's reason by its kind."""
    if "discovery" not in stored.attrs or "kind" not in stored or "reason" in stored:
        return stored
    reasons = {
        "trend": "It is a shared trend in time, which is no evidence of a law.",
        "approximate": "It is an approximation: smooth curves come this near to many formulas.",
    }
    texts = np.array([reasons.get(kind, "") for kind in stored["kind"].values], dtype=str)
    return stored.assign(
        reason=labelled("law", texts, "why it is no law"),
        empirical=labelled(
            "law", np.zeros(texts.size, dtype=bool), "whether the form is a stand-in"
        ),
    )


def _with_constants(stored: xr.Dataset) -> xr.Dataset:
    """No law of format 1 has a fitted constant inside a term."""
    if "discovery" not in stored.attrs or "kind" not in stored or "constants" in stored:
        return stored
    none = np.full(stored.sizes["law"], "{}")
    return stored.assign(constants=labelled("law", none, "the constants as JSON, or null"))


# By the format that they start from. Each step passes on a kind of result that is not its own.
STEPS: dict[int, list[Step]] = {1: [_with_reasons, _with_constants]}


def upgraded(stored: xr.Dataset) -> xr.Dataset:
    """The result in today's layout. Its `format_version` stays that of the file."""
    for version, steps in STEPS.items():
        for step in steps if stored.attrs["format_version"] <= version else ():
            stored = step(stored)
    return stored
