"""What the frequencies of the Hamming classes say about a population."""

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, Labelled, labelled


def class_variables(dim: str, frequency: Floats) -> dict[str, Labelled]:
    """Summaries along `dim`, for one row of class frequencies at each of its values."""
    distance = np.arange(frequency.shape[1])
    mean = (frequency * distance).sum(axis=1)
    variance = (frequency * (distance - mean[:, None]) ** 2).sum(axis=1)
    return {
        "master_frequency": labelled(dim, frequency[:, 0], "frequency of the master"),
        "mean_distance": labelled(dim, mean, "mean Hamming distance from the master"),
        "distance_variance": labelled(dim, variance, "variance of that distance"),
        "class_frequency": labelled(f"{dim} distance", frequency, "frequency of the Hamming class"),
        "distance": labelled("distance", distance, "Hamming distance from the master"),
    }


def growth_variable(dim: str, values: ArrayLike) -> dict[str, Labelled]:
    return {"mean_fitness": labelled(dim, values, "mean fitness, net of mortality")}


def diversity_variables(dim: str, entropy: Floats, participation: Floats) -> dict[str, Labelled]:
    return {
        "entropy": labelled(dim, entropy, "entropy of the genotypes", "nat"),
        "participation_ratio": labelled(dim, participation, "effective number of genotypes, 1/Σx²"),
    }
