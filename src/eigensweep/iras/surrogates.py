"""Surrogate data, which look like the data and conserve nothing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError
from eigensweep.intervals import POSITIVE
from eigensweep.iras.limits import DRAWS
from eigensweep.iras.steps import as_covariance


def gaussian_surrogates(
    data: ArrayLike, size: int, *, covariance: ArrayLike | None = None, rng: np.random.Generator
) -> Floats:
    """Gaussian rows about the data's mean.

    Parameters
    ----------
    data
        Rows of measurements.
    size
        The number of surrogates.
    covariance
        Σ̄: one variance, one per column, or a matrix. By default each column has the data's own
        variance.
    rng
        The source of random numbers.

    Returns
    -------
    ndarray
        The surrogates, as rows.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> iras.gaussian_surrogates(np.eye(3), 10, rng=np.random.default_rng(0)).shape
    (10, 3)
    """
    rows = as_rows(data, "data")
    spread = rows.var(axis=0) if covariance is None else as_floats(covariance, "covariance")
    if spread.shape not in ((), rows.shape[1:], rows.shape[1:] * 2):
        raise InputError(f"covariance: has shape {spread.shape}: match the data's columns.")
    # Drawn by column, which is the layout that the iteration reads.
    draws = rng.standard_normal((rows.shape[1], DRAWS.whole(size, "size")))
    if spread.ndim == 2:
        draws = np.linalg.cholesky(as_covariance(spread, "covariance")) @ draws
    else:
        draws *= np.sqrt(as_floats(spread, "variance", POSITIVE)).reshape(-1, 1)
    draws += rows.mean(axis=0)[:, None]
    return draws.T


def shuffled_surrogates(
    data: ArrayLike,
    *,
    copies: int = 1,
    trajectory: ArrayLike | None = None,
    groups: Sequence[Sequence[int]] = (),
    rng: np.random.Generator,
) -> Floats:
    """Copies of the data, one below the other, with each column shuffled in time.

    Parameters
    ----------
    data
        Rows of measurements.
    copies
        How many copies to make.
    trajectory
        A label for each row. Values stay within their trajectory.
    groups
        Lists of columns, by position, that move together.
    rng
        The source of random numbers.

    Returns
    -------
    ndarray
        The surrogates, as rows.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> iras.shuffled_surrogates(np.eye(3), copies=2, rng=np.random.default_rng(0)).shape
    (6, 3)
    """
    rows = as_rows(data, "data")
    count, width = rows.shape
    if trajectory is not None and np.shape(trajectory) != (count,):
        raise InputError(f"trajectory: give one label for each of the {count} rows.")
    labels = (
        np.zeros(count) if trajectory is None else np.unique(trajectory, return_inverse=True)[1]
    )
    places = np.argsort(labels, kind="stable")
    grouped = {column for group in groups for column in group}
    if not grouped <= set(range(-width, width)):
        raise InputError(f"groups: the data have {width} columns: number them from 0.")
    alone = [[column] for column in range(width) if grouped.isdisjoint([column, column - width])]
    copies = DRAWS.whole(copies, "copies")
    shuffled = np.empty((width, copies, count))
    for group in [*groups, *alone]:
        for copy in range(copies):
            sources = np.argsort(labels + 0.5 * rng.random(count))
            for column in group:
                shuffled[column, copy, places] = rows[sources, column]
    return shuffled.reshape(width, -1).T


def as_rows(values: ArrayLike, name: str) -> Floats:
    rows = as_floats(values, name)
    if rows.ndim != 2 or len(rows) < 2:
        raise InputError(f"{name}: has shape {rows.shape}: give two or more rows of columns.")
    return rows
