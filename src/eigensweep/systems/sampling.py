"""From a differential equation to noisy measurements."""

from collections.abc import Callable

import numpy as np
from scipy.integrate import solve_ivp

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.streams import stream

AT_REST = 1e-200  # at smaller speeds, LSODA's difference quotients can overflow


def integrate(velocity: Callable[[Floats], Floats], start: Floats, times: Floats) -> Floats:
    """The solution of dx/dt = velocity(x), to about 1e-10.

    Parameters
    ----------
    velocity
        From the state to its rate of change.
    start
        The state at time 0.
    times
        Increasing, and not negative.

    Returns
    -------
    numpy.ndarray
        States (time, variable).

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep.systems import integrate
    >>> integrate(lambda x: x, np.ones(1), np.array([1.0])).round(6).tolist()
    [[2.718282]]
    """

    def slope(_: float, state: Floats) -> Floats:
        change = velocity(state)
        return np.where(np.abs(change) < AT_REST, 0.0, change)

    solution = solve_ivp(
        slope,
        (0, times[-1]),
        start,
        method="LSODA",  # switches to an implicit method when rates differ widely
        t_eval=times,
        rtol=1e-12,
        atol=1e-14,
    )
    if not solution.success:
        raise InputError(f"the integration failed ({solution.message}): shorten the time span.")
    if not np.isfinite(solution.y).all():  # which LSODA counts as success
        raise InputError(
            "the integration failed (a variable is no longer finite): "
            "check the velocity and the start, or shorten the time span."
        )
    return solution.y.T


def add_noise(states: Floats, variance: float, *, seed: int, replicate: int = 0) -> Floats:
    """One draw of independent Gaussian measurement noise on top of the states.

    Parameters
    ----------
    states
        Of any shape.
    variance
        Of the noise on each value.
    seed, replicate
        Each pair gives a draw of its own.

    Returns
    -------
    numpy.ndarray
        The measured states.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep.systems import add_noise
    >>> round(float(add_noise(np.zeros(10_000), 4.0, seed=0).std()), 1)
    2.0
    """
    NON_NEGATIVE.check(variance, "variance")
    noise = stream(seed, "measurement noise", replicate).standard_normal(states.shape)
    return states + np.sqrt(variance) * noise
