"""Step 2 of IRAS: the next θ, from the data's covariance and the reweighted surrogate's.

All functions work on stacks, with vectors and matrices in the last axes.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dsyevr

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError


def whitener(covariance: Floats) -> Floats:
    """A matrix A with A′ΣA = I. Variances that are lost in rounding count as that rounding.

    So an exactly conserved direction, which makes Σ singular, wins every step, as it should.
    """
    spread = np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1))
    spread = np.where(spread > 0, spread, 1.0)
    correlation = covariance / (spread[..., :, None] * spread[..., None, :])
    variances, directions = np.linalg.eigh(correlation)
    floor = np.finfo(float).eps * np.maximum(variances[..., -1:], 1.0)
    return directions / (spread[..., :, None] * np.sqrt(np.maximum(variances, floor))[..., None, :])


def paper_step(white: Floats, reweighted: Floats) -> Floats:
    """Eqs. (14)-(15): the dominant eigenvector of Σ⁻¹Σ̃, given Σ's whitener and Σ̃."""
    whitened = white.mT @ reweighted @ white
    if whitened.ndim == 2:  # one eigenvector alone costs less than half as much as all
        size = len(whitened)
        _, vectors, found, _, failed = dsyevr(whitened, range="I", il=size, iu=size)
        if found and not failed:
            return white @ vectors[:, 0]
    return times(white, np.linalg.eigh(whitened)[1][..., -1])


def power_step(white: Floats, pushed: Floats) -> Floats:
    """Σ⁻¹Σ̃θ, given Σ's whitener and the product Σ̃θ.

    With an isotropic Gaussian surrogate this is inverse iteration (Lemma 2), so it converges at
    the rate s₁/s₂ whatever the surrogate's variance. It is slow when s₁ is close to s₂.
    """
    return times(white, times(white.mT, pushed))


def times(matrix: Floats, vector: Floats) -> Floats:
    return (matrix @ vector[..., None])[..., 0]


def unit(vector: Floats, like: Floats | None = None) -> Floats:
    """The vector at length 1, with the sign that is closer to `like`."""
    length = np.sqrt(np.vecdot(vector, vector))
    if like is not None:
        length = np.copysign(length, np.vecdot(vector, like))
    return vector / length[..., None]


def angle_between(first: ArrayLike, second: ArrayLike) -> Floats:
    """The angle in [0, π/2] between two lines. Unlike arccos, it resolves tiny angles.

    Parameters
    ----------
    first, second
        Vectors of any length in the last axis. They broadcast.

    Returns
    -------
    ndarray
        Radians.

    Examples
    --------
    >>> from eigensweep import iras
    >>> float(iras.angle_between([1, 0], [-1, 1e-12]))
    1e-12
    """
    a = unit(np.asarray(first, dtype=float))
    b = unit(np.asarray(second, dtype=float))
    cosine = np.vecdot(a, b)
    across = a - cosine[..., None] * b
    return np.arctan2(np.sqrt(np.vecdot(across, across)), np.abs(cosine))


def start_vector(start: ArrayLike, size: int) -> Floats:
    """θ⁰ at length 1."""
    theta = as_floats(start, "start")
    if theta.shape[-1:] != (size,) or not theta.any(axis=-1).all():
        raise InputError(f"start: is no direction: give {size} finite numbers, not all zero.")
    # Scaling by a power of two is exact, and keeps the squares in range.
    return unit(np.ldexp(theta, -np.frexp(np.abs(theta).max(axis=-1, keepdims=True))[1]))


def as_covariance(values: ArrayLike, name: str) -> Floats:
    matrix = as_floats(values, name)
    if matrix.ndim < 2 or matrix.shape[-1] != matrix.shape[-2]:
        raise InputError(f"{name}: has shape {matrix.shape}: give a square matrix.")
    if np.abs(matrix - matrix.mT).max() > 1e-10 * np.abs(matrix).max():
        raise InputError(f"{name}: is not symmetric: give a covariance matrix.")
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise InputError(f"{name}: is not positive definite: add the noise's variance.") from None
    return matrix
