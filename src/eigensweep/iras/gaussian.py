"""IRAS on Gaussian data with a Gaussian surrogate, where both steps are exact.

Σ is the data's covariance and Σ̄ the surrogate's. Both may be stacks, which broadcast.
"""

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector
from eigensweep.errors import InputError, check_choice
from eigensweep.iras.limits import DRAWS, ITERATIONS, SIGMA, STEPS, Step
from eigensweep.iras.steps import (
    as_covariance,
    paper_step,
    power_step,
    start_vector,
    times,
    unit,
    whitener,
)


def model_covariance(sigma: float, invariant: ArrayLike) -> Floats:
    """Σ of the model (10): variance σ² along the invariant v¹, and 1 across it.

    Parameters
    ----------
    sigma
        The spread along v¹, below 1.
    invariant
        v¹, at any length.

    Returns
    -------
    ndarray
        I - (1 - σ²)v¹v¹′.

    Examples
    --------
    >>> from eigensweep import iras
    >>> iras.model_covariance(0.5, [1, 0]).tolist()
    [[0.25, 0.0], [0.0, 1.0]]
    """
    SIGMA.check(sigma, "sigma")
    direction = as_vector(invariant, "invariant")
    if not direction.any():
        raise InputError("invariant: is all zero: give a direction.")
    v1 = unit(direction)
    return np.eye(v1.size) - (1 - sigma**2) * np.outer(v1, v1)


def sample_model(
    sigma: float, invariant: ArrayLike, size: int, *, rng: np.random.Generator
) -> Floats:
    """`size` rows drawn from the model (10).

    Parameters
    ----------
    sigma
        The spread along v¹, below 1.
    invariant
        v¹, at any length.
    size
        The number of rows.
    rng
        The source of random numbers.

    Returns
    -------
    ndarray
        Gaussian rows with mean 0.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> iras.sample_model(0.3, [1, 1, 1], 100, rng=np.random.default_rng(0)).shape
    (100, 3)
    """
    covariance = model_covariance(sigma, invariant)
    return rng.multivariate_normal(np.zeros(len(covariance)), covariance, DRAWS.whole(size, "size"))


def reweighted_covariance(covariance: ArrayLike, surrogate: ArrayLike, theta: ArrayLike) -> Floats:
    """Σ̃(θ) of eq. (13): the surrogate once its projection on θ matches the data's.

    Parameters
    ----------
    covariance, surrogate
        Σ and Σ̄, or stacks of them.
    theta
        θ.

    Returns
    -------
    ndarray
        Σ̄ + (s/s̄ - 1)Σ̄θθ′Σ̄/s̄, where s is θ′Σθ and s̄ is θ′Σ̄θ.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> data, surrogate = np.diag([0.25, 1]), 0.5 * np.eye(2)
    >>> iras.reweighted_covariance(data, surrogate, [1, 0]).tolist()
    [[0.25, 0.0], [0.0, 0.5]]
    """
    covariance, surrogate, theta = map(np.asarray, (covariance, surrogate, theta))
    image = times(surrogate, theta)
    variance = np.vecdot(theta, times(covariance, theta))
    surrogate_variance = np.vecdot(theta, image)
    change = (variance / surrogate_variance - 1) / surrogate_variance
    return surrogate + change[..., None, None] * image[..., :, None] * image[..., None, :]


def gaussian_step(
    covariance: ArrayLike, surrogate: ArrayLike, theta: ArrayLike, *, step: Step = "paper"
) -> Floats:
    """The next θ, at length 1: by the paper's step (14)-(15), or by the power step.

    Parameters
    ----------
    covariance, surrogate
        Σ and Σ̄, or stacks of them.
    theta
        θ.
    step
        "paper" or "power".

    Returns
    -------
    ndarray
        The dominant eigenvector of Σ⁻¹Σ̃(θ), or Σ⁻¹Σ̃(θ)θ, with the sign closer to θ.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> data, surrogate = np.diag([0.25, 1]), 0.5 * np.eye(2)
    >>> iras.gaussian_step(data, surrogate, [1, 0.01]).round(4).tolist()
    [1.0, -0.005]
    """
    return gaussian_iterates(covariance, surrogate, theta, iterations=1, step=step)[1]


def gaussian_iterates(
    covariance: ArrayLike,
    surrogate: ArrayLike,
    start: ArrayLike,
    *,
    iterations: int,
    step: Step = "paper",
) -> Floats:
    """θ⁰ to θ^iterations, along a new first axis.

    Parameters
    ----------
    covariance, surrogate
        Σ and Σ̄, or stacks of them.
    start
        θ⁰.
    iterations
        The number of steps.
    step
        "paper" or "power".

    Returns
    -------
    ndarray
        The iterates, at length 1.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> data, surrogate = np.diag([0.25, 1]), 0.5 * np.eye(2)
    >>> iras.gaussian_iterates(data, surrogate, [1, 1], iterations=3).shape
    (4, 2)
    """
    iterations = ITERATIONS.whole(iterations, "iterations")
    check_choice(step, STEPS, "step")
    data, noise, theta = as_stacks(covariance, surrogate, start)
    white = whitener(data)
    path = [theta]
    for _ in range(iterations):
        path.append(advance(data, white, noise, path[-1], step))
    return np.stack(path)


def advance(data: Floats, white: Floats, surrogate: Floats, theta: Floats, step: Step) -> Floats:
    if step == "power":
        # Σ̃θ is parallel to Σ̄θ. Forming Σ̃ first would lose digits where s(θ) is tiny.
        return unit(power_step(white, times(surrogate, theta)), like=theta)
    return unit(paper_step(white, reweighted_covariance(data, surrogate, theta)), like=theta)


def as_stacks(
    covariance: ArrayLike, surrogate: ArrayLike, start: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    data, noise = as_covariance(covariance, "covariance"), as_covariance(surrogate, "surrogate")
    size = data.shape[-1]
    if noise.shape[-1] != size:
        raise InputError(f"surrogate: has shape {noise.shape}: give a {size} × {size} matrix.")
    theta = start_vector(start, size)
    shapes = data.shape[:-2], noise.shape[:-2], theta.shape[:-1]
    try:
        stack = np.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError(f"stacks of the shapes {shapes} do not broadcast: match them.") from None
    return (
        np.broadcast_to(data, (*stack, size, size)),
        np.broadcast_to(noise, (*stack, size, size)),
        np.broadcast_to(theta, (*stack, size)),
    )
