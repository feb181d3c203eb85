"""The mutation model that every kind of landscape shares."""

from collections.abc import Iterable

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.intervals import POSITIVE


def transition_bias(ratio: float, letters: str = "ACGT") -> Floats:
    """Kimura's substitutions: a transition is `ratio` times as likely as each transversion."""
    POSITIVE.check(ratio, "ratio")
    letters = "".join(map(str, letters)) if isinstance(letters, Iterable) else str(letters)
    if sorted(letters.upper().replace("U", "T")) != list("ACGT"):
        raise InputError(f"letters: are {letters!r}: a transition bias needs A, C, G and T or U.")
    purine = np.array([letter in "AG" for letter in letters.upper()])
    return np.where(purine[:, None] == purine, ratio, 1.0) * (1 - np.eye(4))
