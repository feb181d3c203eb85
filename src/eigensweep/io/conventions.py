"""The CF conventions, which a file claims only if it meets them.

Nothing is renamed or reordered for their sake, so xarray reads what was computed. A coordinate
variable has to be numeric, so a dimension's text labels are stored as an array of characters.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

CF = "CF-1.11"
DESCRIPTION = {"title": "A result of eigensweep", "history": "Written by eigensweep"}
# Of the coordinate 0, 1, 2, ... that a dimension gets in a file if it has none.
POSITIONS = {"long_name": "position along the dimension"}
# CF's tools take these for the Earth's axes. A model's time, for one, has no date.
EARTH_AXES = re.compile("time|lat(itude)?|lon(gitude)?|height|depth|altitude|pressure")
KNOWN_UNITS = ("1", "rad", "nat", "bit", "s")


def described(
    attributes: Mapping[str, Any],
    variables: Mapping[str, Mapping[str, Any]],
    coordinates: Mapping[str, NDArray[Any]],
) -> dict[str, Any]:
    """A file's attributes, given its own, those of its variables, and each dimension's values."""
    own = {k: v for k, v in attributes.items() if k != "Conventions" or v != CF}
    complies = all(map(_is_named, variables, variables.values(), strict=True)) and all(
        _is_ordered(values) and not EARTH_AXES.fullmatch(name)
        for name, values in coordinates.items()
    )
    return ({"Conventions": CF} if complies else {}) | DESCRIPTION | own


def characters(labels: Sequence[str]) -> NDArray[np.bytes_]:
    """One row of UTF-8 bytes for each label."""
    texts = np.array([label.encode() for label in labels], dtype="S")
    return texts.view("S1").reshape(len(texts), texts.itemsize)


def _is_named(name: str, attributes: Mapping[str, Any]) -> bool:
    return bool(
        re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        and attributes.get("long_name")
        and attributes.get("units", "1") in KNOWN_UNITS
    )


def _is_ordered(values: NDArray[Any]) -> bool:
    if values.dtype.kind not in "fiub":
        return values.dtype.kind in "OSTU"
    steps = np.diff(values.astype(float))
    return not np.isnan(values).any() and bool((steps > 0).all() or (steps < 0).all())
