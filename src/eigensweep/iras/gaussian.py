"""IRAS on Gaussian data with a Gaussian surrogate, where both steps are exact.

Σ is the data's covariance and Σ̄ the surrogate's. Both may be stacks, which broadcast.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, as_vector
from eigensweep.errors import InputError
from eigensweep.iras.limits import DRAWS, ITERATIONS, SIGMA, TOLERANCE, Step
from eigensweep.iras.outcome import Outcome
from eigensweep.iras.steps import (
    angle_between,
    as_covariance,
    check_step,
    paper_step,
    power_step,
    start_vector,
    times,
    unit,
    whitener,
)
from eigensweep.iras.theory import cycle_tangent


def model_covariance(sigma: float, invariant: ArrayLike) -> Floats:
    """Σ of the model (10): variance σ² along the invariant v¹, and 1 across it."""
    SIGMA.check(sigma, "sigma")
    direction = as_vector(invariant, "invariant")
    if not direction.any():
        raise InputError("invariant: is all zero: give a direction.")
    v1 = unit(direction)
    return np.eye(v1.size) - (1 - sigma**2) * np.outer(v1, v1)


def sample_model(
    sigma: float, invariant: ArrayLike, size: int, *, rng: np.random.Generator
) -> Floats:
    """`size` rows drawn from the model (10)."""
    covariance = model_covariance(sigma, invariant)
    return rng.multivariate_normal(np.zeros(len(covariance)), covariance, DRAWS.whole(size, "size"))


def reweighted_covariance(covariance: ArrayLike, surrogate: ArrayLike, theta: ArrayLike) -> Floats:
    """Σ̃(θ) of eq. (13): the surrogate once its projection on θ matches the data's."""
    covariance, surrogate, theta = map(np.asarray, (covariance, surrogate, theta))
    image = times(surrogate, theta)
    variance = np.vecdot(theta, times(covariance, theta))
    surrogate_variance = np.vecdot(theta, image)
    change = (variance / surrogate_variance - 1) / surrogate_variance
    return surrogate + change[..., None, None] * image[..., :, None] * image[..., None, :]


def gaussian_step(
    covariance: ArrayLike, surrogate: ArrayLike, theta: ArrayLike, *, step: Step = "paper"
) -> Floats:
    """The next θ, at length 1: by the paper's step (14)-(15), or by the power step."""
    return gaussian_iterates(covariance, surrogate, theta, iterations=1, step=step)[1]


def gaussian_iterates(
    covariance: ArrayLike,
    surrogate: ArrayLike,
    start: ArrayLike,
    *,
    iterations: int,
    step: Step = "paper",
) -> Floats:
    """θ⁰ to θ^iterations, along a new first axis."""
    iterations = ITERATIONS.whole(iterations, "iterations")
    check_step(step)
    data, noise, theta = _checked(covariance, surrogate, start)
    white = whitener(data)
    path = [theta]
    for _ in range(iterations):
        path.append(_advance(data, white, noise, path[-1], step))
    return np.stack(path)


def gaussian_outcomes(
    covariance: ArrayLike,
    surrogate: ArrayLike,
    start: ArrayLike,
    *,
    max_iterations: int = 500,
    tolerance: float = 1e-8,
    step: Step = "paper",
) -> tuple[NDArray[np.int8], NDArray[np.int32], Floats]:
    """Outcome, iterations and final angle to v¹, the direction of least variance, for a stack.

    This takes an eigenproblem per step. For the model (10), `stability_map` is far faster.
    """
    max_iterations = ITERATIONS.whole(max_iterations, "max_iterations")
    TOLERANCE.check(tolerance, "tolerance")
    check_step(step)
    data, noise, theta = _checked(covariance, surrogate, start)
    shape, size = theta.shape[:-1], theta.shape[-1]
    data, noise = data.reshape(-1, size, size), noise.reshape(-1, size, size)
    white, v1 = whitener(data), np.linalg.eigh(data)[1][..., 0]
    outcome = np.full(len(data), Outcome.UNDECIDED, dtype=np.int8)
    active = np.arange(len(data))
    before = theta = theta.reshape(-1, size)
    ends, cycles, known = _destination(data, noise, theta, step)
    final = angle_between(ends, v1).max(axis=0)
    iterations, angle = np.zeros(len(data), dtype=np.int32), angle_between(theta, v1)
    for iteration in range(1, max_iterations + 1):
        after = _advance(data[active], white[active], noise[active], theta, step)
        error, move = angle[active], angle_between(after, theta)
        iterations[active], angle[active] = iteration, angle_between(after, v1[active])
        # Both tests are relative, lest a slow approach to v¹ pass for a fixed point or a cycle.
        repeats = (angle_between(after, before) <= tolerance * move**2) & (iteration > 1)
        if repeats.any():  # an orbit that drifts towards its cycle repeats almost as well
            arrived = angle_between(after, ends[:, active]).min(axis=0) < 1e-3 * move
            repeats &= arrived | ~known[active]
        outcome[active] = np.select(
            [
                np.maximum(error, angle[active]) <= tolerance,
                move <= 1e-10 * error,
                repeats,
            ],
            [Outcome.CONVERGED, Outcome.OTHER_FIXED_POINT, Outcome.TWO_CYCLE],
            Outcome.UNDECIDED,
        )
        going = outcome[active] == Outcome.UNDECIDED
        active, before, theta = active[going], theta[going], after[going]
        if active.size == 0:
            break
    # The last step of a converged cell only confirmed that it stays.
    iterations -= outcome == Outcome.CONVERGED
    slow = known & (outcome == Outcome.UNDECIDED)
    at_rest = np.where(final <= tolerance, Outcome.CONVERGED, Outcome.OTHER_FIXED_POINT)
    outcome[slow], angle[slow] = np.where(cycles, Outcome.TWO_CYCLE, at_rest)[slow], final[slow]
    return outcome.reshape(shape), iterations.reshape(shape), angle.reshape(shape)


def _destination(
    data: Floats, surrogate: Floats, start: Floats, step: Step
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """The two points between which each orbit ends, whether they differ, and whether that is known.

    In coordinates that make Σ̄ = I, every step shrinks θ's other parts against its part of the
    second least variance. So the orbit ends as it would in that plane, unless it starts with no
    part along one of the plane's axes.
    """
    white = whitener(surrogate)
    variances, vectors = np.linalg.eigh(white.mT @ data @ white)
    vectors = white @ vectors
    parts = times(vectors.mT, times(surrogate, start))
    least, second = variances[:, :1], variances[:, 1:2] if start.shape[1] > 1 else variances
    across = parts * np.isclose(variances, second, rtol=1e-9, atol=0)
    length = np.linalg.norm(across, axis=1, keepdims=True)
    known = (np.minimum(np.abs(parts[:, :1]), length) > 0) & (least < second * (1 - 1e-9))
    tangent = np.zeros_like(least)
    if step == "paper":
        tangent[known] = cycle_tangent((least / second)[known], 1 / second[known]) / length[known]
    swing = times(vectors, tangent * across)
    return vectors[..., 0] + np.stack([swing, -swing]), tangent[:, 0] > 0, known[:, 0]


def _advance(data: Floats, white: Floats, surrogate: Floats, theta: Floats, step: Step) -> Floats:
    if step == "power":
        # Σ̃θ is parallel to Σ̄θ. Forming Σ̃ first would lose digits where s(θ) is tiny.
        return unit(power_step(white, times(surrogate, theta)), like=theta)
    return unit(paper_step(white, reweighted_covariance(data, surrogate, theta)), like=theta)


def _checked(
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
