"""Where IRAS converges in the model (10), over noise σ, surrogate spread σ̄ and start ε."""

import math

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import as_vector, flags, labelled
from eigensweep.errors import InputError, check_choice
from eigensweep.iras import limits
from eigensweep.iras.outcome import Outcome
from eigensweep.iras.plane_map import Ends, measure_multipliers
from eigensweep.iras.plane_orbits import settle
from eigensweep.iras.theory.exact import local_multipliers, model_spectrum
from eigensweep.jit import map_threads

MAX_CELLS = 2 * 10**8
CELLS_PER_TASK = 2**16
DIMS = "sigma sigma_bar epsilon"


def stability_map(
    sigma: ArrayLike,
    sigma_bar: ArrayLike,
    epsilon: ArrayLike,
    max_iterations: int = 500,
    tolerance: float = 1e-10,
    *,
    step: limits.Step = "paper",
) -> xr.Dataset:
    """Iterate from θ⁰ ∝ v¹ + εv² in every cell of the grid. The dimension n does not matter.

    It runs on as many threads as numba is set to.

    Parameters
    ----------
    sigma
        The spread of the noise along the invariant v¹. The signal's is 1.
    sigma_bar
        The spread of the surrogate.
    epsilon
        The tangent of the starting angle. `inf` is a start orthogonal to v¹.
    max_iterations
        Steps after which analysis decides where an orbit ends.
    tolerance
        The angle to v¹ that counts as converged, and the relative distance to a 2-cycle.
    step
        "paper" or "power".

    Returns
    -------
    xarray.Dataset
        Over the three axes: `outcome`, `iterations`, whether the outcome was `reached` within
        the limit, the final `angle`, and the `multiplier` at v¹.

    Examples
    --------
    >>> from eigensweep import iras
    >>> grid = iras.stability_map(0.5, [0.6, 0.9], epsilon=1)
    >>> [iras.Outcome(code).name for code in grid.outcome.values.ravel()]
    ['CONVERGED', 'TWO_CYCLE']
    """
    spread = as_vector(as_vector(sigma, "sigma", limits.SIGMA), "sigma", limits.SIGMA_RESOLVED)
    surrogate_spread = as_vector(sigma_bar, "sigma_bar", limits.SIGMA_BAR)
    starts = as_vector(epsilon, "epsilon", limits.ANY_START)
    max_iterations = limits.ITERATIONS.whole(max_iterations, "max_iterations")
    limits.TOLERANCE.check(tolerance, "tolerance")
    check_choice(step, limits.STEPS, "step")
    shape = (spread.size, surrogate_spread.size, starts.size)
    cells = math.prod(shape)
    if cells > MAX_CELLS:
        raise InputError(
            f"a grid of {cells:,} cells is past the {MAX_CELLS:,} that are held in memory: "
            "run it as an iras_stability study, which works in chunks."
        )

    noise, surrogate = spread**2, surrogate_spread**2
    a, b = np.repeat(noise, surrogate.size), np.tile(surrogate, noise.size)
    kinds = (np.int8, np.int32, bool, float, float)
    ends = Ends._make(np.empty((a.size, starts.size), kind) for kind in kinds)
    per_task = math.ceil(CELLS_PER_TASK / starts.size)

    def fill(first: int) -> None:
        pairs = slice(first, first + per_task)
        part = Ends._make(array[pairs] for array in ends)
        settle(a[pairs], b[pairs], starts, step == "power", max_iterations, tolerance, part)

    map_threads(fill, range(0, a.size, per_task), f"{step} step")
    outcome, iterations, reached, angle, nearest = (array.reshape(shape) for array in ends)

    if step == "power":
        measured = predicted = noise[:, None, None]
    else:
        measured = measure_multipliers(noise, surrogate)[..., None]
        predicted = local_multipliers(model_spectrum(spread[:, None]), surrogate_variance=surrogate)
    return xr.Dataset(
        {
            "outcome": flags(DIMS, outcome, "where the iteration ends", Outcome),
            "iterations": labelled(DIMS, iterations, "steps to the outcome, up to the limit"),
            "reached": labelled(DIMS, reached, "whether the outcome came within the limit"),
            "angle": labelled(DIMS, angle, "final angle to v1; of a 2-cycle, the larger", "rad"),
            "nearest_angle": labelled(
                DIMS, nearest, "final angle to v1; of a 2-cycle, the smaller", "rad"
            ),
            "multiplier": labelled(
                DIMS, np.broadcast_to(measured, shape), "factor on a small angle per step"
            ),
            "predicted_multiplier": labelled(
                DIMS, np.broadcast_to(predicted, shape), "multiplier by the closed form"
            ),
        },
        {
            "sigma": labelled("sigma", spread, "standard deviation of the noise"),
            "sigma_bar": labelled(
                "sigma_bar", surrogate_spread, "standard deviation of the surrogate"
            ),
            "epsilon": labelled("epsilon", starts, "tangent of the starting angle to v1"),
        },
    )
