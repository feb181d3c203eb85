"""Random streams that depend on the seed and on what they are for, and on nothing else."""

import hashlib

import numpy as np

from eigensweep.intervals import SEED


def stream(seed: int, *key: str | float) -> np.random.Generator:
    """The generator for one purpose and cell, such as `stream(0, "noise", replicate)`.

    Key a cell by its coordinates, not by its position, so that it keeps its numbers when the
    grid around it changes.
    """
    seed = SEED.whole(seed, "seed")
    parts = [part if isinstance(part, str) else float(part) for part in key]
    digest = hashlib.sha256(repr(parts).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest)])
