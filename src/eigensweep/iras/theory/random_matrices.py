"""Limits for N samples in n dimensions, as both grow with c = n/N fixed. Arguments broadcast.

The data have the variance σ² along v¹, and the variances t of `spectrum` across it, each equally
often. With ψ(α) = α(1 - c mean(t/(t - α))), the sample covariance has the eigenvalue ψ(σ²) apart
from the others for as long as ψ′(σ²) > 0.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from eigensweep.arrays import Floats, as_floats, as_vector
from eigensweep.errors import check_choice
from eigensweep.intervals import POSITIVE, Interval
from eigensweep.iras.limits import NOISES, SIGNAL_VARIANCE, STUDENT_DEGREES, Noise

RATIO = Interval(0, 1, "[)", "n/N needs more samples than dimensions")
COUNT = Interval(2, np.inf, "[]", "give two or more")


def critical_sigma(ratio: ArrayLike, spectrum: ArrayLike = 1.0) -> Floats:
    """The noise past which the invariant is lost: the Baik-Ben Arous-Péché transition.

    In the paper's model it lies at σ² = 1 - √c.

    Parameters
    ----------
    ratio
        c = n/N.
    spectrum
        The variances across v¹.

    Returns
    -------
    ndarray
        σ at the transition.

    Examples
    --------
    >>> from eigensweep import iras
    >>> round(float(iras.critical_sigma(0.04)) ** 2, 6)
    0.8
    """
    c, t = as_floats(ratio, "ratio", RATIO), as_vector(spectrum, "spectrum", SIGNAL_VARIANCE)
    variance = np.zeros_like(c)
    for stride in t.min() / 2.0 ** np.arange(1, 53):  # bisection, as ψ′ falls
        variance = variance + stride * (_psi(variance + stride, c, t)[1] > 0)
    return np.sqrt(variance)


def sample_limits(
    sigma: ArrayLike, ratio: ArrayLike, spectrum: ArrayLike = 1.0
) -> tuple[Floats, Floats, Floats]:
    """The two least variances of a sample, and how well the least one's direction shows v¹.

    In the paper's model, and before the transition, s₁ = σ²(1 - c/(1 - σ²)), s₂ = (1 - √c)², and
    the overlap is (1 - c/(1 - σ²)²)/(1 - c/(1 - σ²)). Past it, s₁ = s₂ and the overlap is 0.

    Parameters
    ----------
    sigma
        The spread along v¹.
    ratio
        c = n/N.
    spectrum
        The variances across v¹.

    Returns
    -------
    s1, s2, overlap : ndarray
        The overlap is cos² of the angle to v¹.

    Examples
    --------
    >>> from eigensweep import iras
    >>> [round(float(limit), 3) for limit in iras.sample_limits(0.6, 20 / 500)]
    [0.337, 0.64, 0.963]
    """
    c, t = as_floats(ratio, "ratio", RATIO), as_vector(spectrum, "spectrum", SIGNAL_VARIANCE)
    edge = critical_sigma(c, t) ** 2
    variance = np.minimum(as_floats(sigma, "sigma", POSITIVE) ** 2, edge)
    s1, slope = _psi(variance, c, t)
    return s1, _psi(edge, c, t)[0] + 0 * s1, np.where(variance < edge, variance * slope / s1, 0)


def surrogate_range(
    sigma: ArrayLike,
    samples: ArrayLike,
    dimension: ArrayLike,
    surrogates: ArrayLike = np.inf,
    *,
    spectrum: ArrayLike = 1.0,
    noise: Noise = "gaussian",
) -> tuple[Floats, Floats]:
    """The narrowest and the widest σ̄ at which the paper's step should settle on samples.

    At the narrowest, the outermost surrogate lies as far out along v¹ as the outermost sample.
    That holds for the power step too. At the widest, σ̄² = (s₁ + s₂)/2, where the scatter of few
    surrogates lowers s₂ by Wachter's law. Both are estimates: stay well inside them.

    Parameters
    ----------
    sigma, samples, dimension, surrogates, spectrum, noise
        As for `sampled_map`. By default there are infinitely many surrogates.

    Returns
    -------
    narrowest, widest : ndarray
        If they are in the wrong order, take more surrogates or more samples.

    Examples
    --------
    >>> from eigensweep import iras
    >>> [round(float(end), 2) for end in iras.surrogate_range(0.3, 500, 20, 5000)]
    [0.24, 0.6]
    """
    check_choice(noise, NOISES, "noise")
    rows, size = as_floats(samples, "samples", POSITIVE), as_floats(dimension, "dimension", COUNT)
    drawn, c = as_floats(surrogates, "surrogates", COUNT), size / rows
    s1, s2, _ = sample_limits(sigma, c, spectrum)
    narrowest = np.sqrt(s1) * _reach(rows, noise) / _reach(drawn, "gaussian")
    variance = (s1 + s2) / 2
    for _ in range(30):
        # Matching the data's spread leaves √(ρ(2 - ρ)) of the surrogates, with ρ = s₁/σ̄².
        matched = np.minimum(s1 / variance, 1)
        thinness = np.minimum((size - 1) / (drawn * np.sqrt(matched * (2 - matched))), 1)
        scatter = (1 + np.sqrt(c)) / (1 + np.sqrt(c + thinness - c * thinness))
        variance = (s1 + s2 * scatter**2) / 2
    return narrowest, np.sqrt(variance)


def _psi(variance: Floats, c: Floats, t: Floats) -> tuple[Floats, Floats]:
    """ψ and ψ′."""
    pull = t / (t - np.expand_dims(variance, -1))
    return variance * (1 - c * pull.mean(axis=-1)), 1 - c * (pull**2).mean(axis=-1)


def _reach(count: Floats, noise: Noise) -> Floats:
    """The size that one in `count` values of variance 1 exceeds."""
    match noise:
        case "uniform":
            return 3**0.5 * (1 - 1 / count)
        case "laplace":
            return np.log(count) / 2**0.5
        case "student":
            return -stdtrit(STUDENT_DEGREES, 0.5 / count) * (1 - 2 / STUDENT_DEGREES) ** 0.5
    return -ndtri(0.5 / count)
