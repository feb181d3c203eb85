"""Synthetic samples whose best hypothesis is known."""

import numpy as np
import pandas as pd

SPLITS = tuple(np.arange(1, 10) / 10)
SLOPES = (1.0, -0.7, 0.5, 0, 0, 0, 0, 0, 0)


def classification_sample(size: int, noise: float, generator: np.random.Generator) -> pd.DataFrame:
    """y is 1 for x between 0.3 and 0.7, and is flipped with probability `noise`."""
    x = generator.random(size)
    y = ((x > 0.3) & (x <= 0.7)) ^ (generator.random(size) < noise)
    return pd.DataFrame({"x": x, "y": y.astype(int)})


def regression_sample(size: int, noise: float, generator: np.random.Generator) -> pd.DataFrame:
    """y depends on three of nine normal inputs, and `noise` is the unexplained share of it."""
    inputs, slopes = generator.normal(size=(size, len(SLOPES))), np.array(SLOPES)
    signal = (inputs * slopes).sum(axis=1) / np.linalg.norm(slopes)
    y = np.sqrt(1 - noise) * signal + np.sqrt(noise) * generator.normal(size=size)
    return pd.DataFrame({f"x{at}": column for at, column in enumerate(inputs.T, 1)} | {"y": y})
