"""Where the exact iteration ends, for any covariances of the data and of the surrogate."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats
from eigensweep.errors import check_choice
from eigensweep.iras.gaussian import advance, as_stacks
from eigensweep.iras.limits import ITERATIONS, STEPS, TOLERANCE, Step
from eigensweep.iras.outcome import Outcome
from eigensweep.iras.steps import (
    angle_between,
    times,
    whitener,
)
from eigensweep.iras.theory.exact import cycle_tangent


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

    Parameters
    ----------
    covariance, surrogate
        Σ and Σ̄, or stacks of them.
    start
        θ⁰.
    max_iterations
        Steps after which analysis decides where an orbit ends.
    tolerance
        The angle to v¹, in radians, that counts as converged.
    step
        "paper" or "power".

    Returns
    -------
    outcome, iterations, angle : ndarray
        Codes of `Outcome`, steps up to the limit, and radians.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep import iras
    >>> data, surrogate = np.diag([0.25, 1]), 0.5 * np.eye(2)
    >>> iras.Outcome(iras.gaussian_outcomes(data, 2 * surrogate, [1, 1])[0]).name
    'TWO_CYCLE'
    """
    max_iterations = ITERATIONS.whole(max_iterations, "max_iterations")
    TOLERANCE.check(tolerance, "tolerance")
    check_choice(step, STEPS, "step")
    data, noise, theta = as_stacks(covariance, surrogate, start)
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
        after = advance(data[active], white[active], noise[active], theta, step)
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
