"""Random data and surrogates for studies of the sampled algorithm."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector
from eigensweep.errors import check_choice
from eigensweep.iras import limits
from eigensweep.streams import stream


def sampled_draw(
    sigma: float,
    sigma_bar: float,
    epsilon: float,
    samples: int = 2000,
    dimension: int | None = None,
    surrogates: int = 2000,
    replicate: int = 0,
    *,
    spectrum: ArrayLike = 1.0,
    noise: limits.Noise = "gaussian",
    seed: int = 0,
) -> tuple[Floats, Floats, Floats]:
    """What one fit of `sampled_map` is given. v¹ is the first axis, and v² the second.

    Parameters
    ----------
    sigma, sigma_bar, epsilon, samples, dimension, surrogates, spectrum, noise, seed
        As for `sampled_map`, with one value for each axis.
    replicate
        The number of the draw.

    Returns
    -------
    data, surrogates, start : ndarray
        Rows for `SampledIras`, and θ⁰.

    Examples
    --------
    >>> from eigensweep import iras
    >>> data, surrogates, start = iras.sampled_draw(0.3, 0.5, 1)
    >>> iras.SampledIras(data, surrogates).fit(start).status
    'converged'
    """
    samples = limits.ROWS.whole(samples, "samples")
    surrogates = limits.ROWS.whole(surrogates, "surrogates")
    given = np.sort(as_vector(spectrum, "spectrum", limits.SIGNAL_VARIANCE))
    dimension = limits.usual_dimension(given.size) if dimension is None else dimension
    dimension = limits.DIMENSION.whole(dimension, "dimension")
    variances = given[np.arange(dimension - 1) * given.size // (dimension - 1)]
    limits.check_sampling([sigma], [samples], [dimension], [surrogates], spectrum=variances)
    limits.SIGMA_BAR.check(sigma_bar, "sigma_bar")
    limits.ANY_START.check(epsilon, "epsilon")
    check_choice(noise, limits.NOISES, "noise")
    # Cells that differ in σ, σ̄ or ε share their random numbers, which keeps the maps smooth.
    spreads = np.append(sigma, np.sqrt(variances))[:, None]
    data = spreads * _standard(seed, "data", replicate, dimension, samples, noise)
    cloud = sigma_bar * _standard(seed, "surrogates", replicate, dimension, surrogates, "gaussian")
    cloud += data.mean(axis=1, keepdims=True)
    start = np.zeros(dimension)
    start[:2] = (0, 1) if np.isinf(epsilon) else (1, epsilon)
    return data.T, cloud.T, start


@lru_cache(maxsize=2)
def _standard(
    seed: int, purpose: str, replicate: int, dimension: int, size: int, noise: limits.Noise
) -> Floats:
    """Columns of variance 1. The first row has the noise's distribution; the others are normal."""
    rng = stream(seed, purpose, replicate, dimension, size)
    values = rng.standard_normal((dimension, size))
    if noise == "uniform":
        values[0] = rng.uniform(-(3**0.5), 3**0.5, size)
    elif noise == "laplace":
        values[0] = rng.laplace(0, 0.5**0.5, size)
    elif noise == "student":
        degrees = limits.STUDENT_DEGREES
        values[0] = rng.standard_t(degrees, size) * (1 - 2 / degrees) ** 0.5
    return values
