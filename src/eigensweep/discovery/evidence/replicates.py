"""The lack-of-fit test: replicates share g's misfit, so what differs among them is noise."""

import numpy as np
from scipy.special import fdtri

from eigensweep.arrays import Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.misfit import Bounds
from eigensweep.discovery.residuals import Residuals

MAX_SETTINGS = 20
ALIKE = 0.25
"""The most that a variable may differ among replicates, as a share of its spread."""


def lack_of_fit(residuals: Residuals) -> Bounds | None:
    """Confidence bounds on the share of the scatter that replicates share, if there are any.

    The degrees of freedom are Box's, since noise often differs between settings.
    """
    if (setting := _settings(residuals.sound)) is None:
        return None
    distances, counts = residuals.distances, np.bincount(setting)
    means = np.bincount(setting, distances) / counts
    spare = np.maximum(counts - 1, 1)
    noise = np.bincount(setting, (distances - means[setting]) ** 2) / spare
    if not noise.any():
        return None
    shares = noise / noise.sum()
    by_chance = noise.sum() * fdtri(1 / np.sum(shares**2), 1 / np.sum(shares**2 / spare), 0.95)
    shared, whole = counts @ means**2, distances @ distances
    return Bounds(float(max(shared - by_chance, 0) / whole), float(shared / whole))


def _settings(rows: Series) -> Integers | None:
    """Each row's place among the few values of a variable that settles all the others."""
    for values in rows.values:
        _, setting, counts = np.unique(values, return_inverse=True, return_counts=True)
        if 1 < counts.size <= min(MAX_SETTINGS, len(rows) / 2):
            means = np.array([np.bincount(setting, other) for other in rows.values]) / counts
            if ((rows.values - means[:, setting]).std(axis=1) <= ALIKE * rows.spread).all():
                return setting
    return None
