"""Closed forms for Gaussian data and the surrogate Σ̄ = σ̄²I.

A spectrum holds the data's variances s₁ < s₂ ≤ ... in its last axis. The paper's model (10) has
the spectrum (σ², 1, ..., 1). Arguments broadcast.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError
from eigensweep.iras.steps import unit


def lemma2_images(
    covariance: Floats, theta: Floats, across: Floats, *, surrogate_variance: float
) -> tuple[Floats, Floats]:
    """Eq. (16): the images under Σ⁻¹Σ̃(θ) of the unit vector θ and of a vector across it.

    Parameters
    ----------
    covariance
        Σ.
    theta, across
        θ, and a vector at right angles to it.
    surrogate_variance
        σ̄².

    Returns
    -------
    along, across : ndarray
        s(θ)Σ⁻¹θ, with s(θ) = θ′Σθ, and σ̄²Σ⁻¹ times the other vector.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> theta, across = np.eye(2)
    >>> iras.lemma2_images(np.diag([0.25, 1]), theta, across, surrogate_variance=0.5)[1]
    array([0. , 0.5])
    """
    theta = unit(theta)
    return (
        (theta @ covariance @ theta) * np.linalg.solve(covariance, theta),
        surrogate_variance * np.linalg.solve(covariance, across),
    )


def is_steady_state(spectrum: ArrayLike, *, surrogate_variance: ArrayLike) -> NDArray[np.bool_]:
    """Theorem 3, for any spectrum: v¹ is a steady state exactly when σ̄² < s₂.

    Parameters
    ----------
    spectrum
        The data's variances, in the last axis.
    surrogate_variance
        σ̄².

    Returns
    -------
    ndarray of bool
        Whether a step leaves v¹ where it is.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.is_steady_state([0.25, 1], surrogate_variance=[0.9, 1.1]).tolist()
    [True, False]
    """
    return np.asarray(surrogate_variance) < _sorted(spectrum)[..., 1]


def local_multipliers(spectrum: ArrayLike, *, surrogate_variance: ArrayLike) -> Floats:
    """Factor by which one step scales a small error along each other eigenvector.

    Along eigenvector k it is (σ̄² - s₁) / (σ̄² - s_k). It is NaN where v¹ is no steady state.

    Parameters
    ----------
    spectrum
        The data's variances, in the last axis.
    surrogate_variance
        σ̄².

    Returns
    -------
    ndarray
        One factor for each of s₂, s₃, ..., in the last axis.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.local_multipliers([0.25, 1, 3], surrogate_variance=0.5).tolist()
    [-0.5, -0.1]
    """
    variances = _sorted(spectrum)
    steady = is_steady_state(variances, surrogate_variance=surrogate_variance)[..., None]
    surrogate = np.where(steady, np.asarray(surrogate_variance)[..., None], np.nan)
    return (surrogate - variances[..., :1]) / (surrogate - variances[..., 1:])


def critical_surrogate_variance(spectrum: ArrayLike) -> Floats:
    """(s₁ + s₂)/2, at which the first multiplier passes -1. For the paper's model, eq. (18).

    Parameters
    ----------
    spectrum
        The data's variances, in the last axis.

    Returns
    -------
    ndarray
        σ̄² at the stability boundary.

    Examples
    --------
    >>> from eigensweep import iras
    >>> float(iras.critical_surrogate_variance([0.25, 1, 3]))
    0.625
    """
    return _sorted(spectrum)[..., :2].mean(axis=-1)


def attracts(spectrum: ArrayLike, *, surrogate_variance: ArrayLike) -> NDArray[np.bool_]:
    """Whether v¹ attracts every nearby start. This is sharp, and needs no σ < σ̄.

    Parameters
    ----------
    spectrum
        The data's variances, in the last axis.
    surrogate_variance
        σ̄².

    Returns
    -------
    ndarray of bool
        Whether σ̄² < (s₁ + s₂)/2.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.attracts([0.25, 1], surrogate_variance=[0.6, 0.7]).tolist()
    [True, False]
    """
    return np.asarray(surrogate_variance) < critical_surrogate_variance(spectrum)


def converges_in_one_step(sigma: ArrayLike, sigma_bar: ArrayLike) -> NDArray[np.bool_]:
    """Proposition 4, eq. (17): a start orthogonal to v¹ lands on it if σ < σ̄ < 1.

    Parameters
    ----------
    sigma, sigma_bar
        The spreads of the noise and of the surrogate, in the model (10).

    Returns
    -------
    ndarray of bool
        Whether (17) holds.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.converges_in_one_step(0.5, [0.4, 0.9]).tolist()
    [False, True]
    """
    return np.less(sigma, sigma_bar) & np.less(sigma_bar, 1)


def meets_proposition5(sigma: ArrayLike, sigma_bar: ArrayLike) -> NDArray[np.bool_]:
    """The paper's sufficient condition for local convergence: (17) and (18) together.

    Parameters
    ----------
    sigma, sigma_bar
        The spreads of the noise and of the surrogate, in the model (10).

    Returns
    -------
    ndarray of bool
        Whether σ² < σ̄² < (1 + σ²)/2.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.meets_proposition5(0.5, [0.4, 0.6, 0.8]).tolist()
    [False, True, False]
    """
    stable = attracts(model_spectrum(sigma), surrogate_variance=np.square(sigma_bar))
    return converges_in_one_step(sigma, sigma_bar) & stable


def model_spectrum(sigma: ArrayLike) -> Floats:
    """The distinct variances of the model (10)."""
    noise = np.square(np.asarray(sigma, dtype=float))
    return np.stack([noise, np.ones_like(noise)], axis=-1)


def plane_eigenvalues(sigma: ArrayLike, sigma_bar: ArrayLike, epsilon: ArrayLike) -> Floats:
    """Eq. (25): both eigenvalues of Σ⁻¹Σ̃(θ) in the plane of θ ∝ v¹ + εv², the larger first.

    Parameters
    ----------
    sigma, sigma_bar
        The spreads of the noise and of the surrogate, in the model (10).
    epsilon
        The tangent of the angle from θ to v¹.

    Returns
    -------
    ndarray
        The two eigenvalues, in the last axis.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.plane_eigenvalues(0.5, 0.5, 0).tolist()
    [1.0, 0.25]
    """
    a, b, e = np.square(sigma), np.square(sigma_bar), np.square(epsilon)
    trace = (a + e) * (e + 1 / a + (1 + e) * b / a) / (1 + e) ** 2
    determinant = (a + e) * b / (a * (1 + e))
    larger = trace / 2 + np.sqrt(np.maximum(trace**2 / 4 - determinant, 0))
    return np.stack([larger, determinant / larger], axis=-1)


def cycle_angle(sigma: ArrayLike, sigma_bar: ArrayLike) -> Floats:
    """The angle φ of the 2-cycle ±φ about v¹ in the model (10), and 0 where v¹ attracts.

    u = tan²φ is the positive root of eu² + (1 - σ²)(1 + σ² + 2σ̄²)u = σ²e, with e = 2σ̄² - 1 - σ².

    Parameters
    ----------
    sigma, sigma_bar
        The spreads of the noise and of the surrogate, in the model (10).

    Returns
    -------
    ndarray
        φ in radians.

    Examples
    --------
    >>> from eigensweep import iras
    >>> round(float(iras.cycle_angle(0.5, 0.7**0.5)), 6)
    0.136411
    """
    return np.arctan(cycle_tangent(np.square(sigma), np.square(sigma_bar)))


def cycle_tangent(a: Floats, b: Floats) -> Floats:
    """tan φ, given a = σ² and b = σ̄²."""
    excess, linear = np.maximum(2 * b - (1 + a), 0), (1 - a) * (1 + a + 2 * b)
    return np.sqrt(2 * a * excess / (linear + np.sqrt(linear**2 + 4 * a * excess**2)))


def _sorted(spectrum: ArrayLike) -> Floats:
    variances = as_floats(spectrum, "spectrum")
    if variances.shape[-1:] < (2,):
        raise InputError("spectrum: has one variance: give two or more in its last axis.")
    return np.sort(variances, axis=-1)
