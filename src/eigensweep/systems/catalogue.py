"""Systems whose laws are known, and controls that have none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats, labelled
from eigensweep.errors import InputError, check_kind
from eigensweep.intervals import NON_NEGATIVE
from eigensweep.streams import stream
from eigensweep.systems.limits import SAMPLES, TRAJECTORIES, locate_system
from eigensweep.systems.sampling import integrate

Simulation = Callable[[int, Floats, np.random.Generator], Floats]


@dataclass(frozen=True)
class System:
    """A dynamical system, with the laws that it is known to have.

    Parameters
    ----------
    variables
        The names of the state's variables.
    simulate
        `simulate(trajectories, times, rng)` gives the states (trajectory, time, variable).
        `flow` makes one from a differential equation.
    duration
        The time that each trajectory spans.
    laws
        Each maps terms to coefficients.
    terms
        Terms that a study offers to `discover` besides its own.
    trajectories, samples
        The size of a sample, unless `sample_system` is told otherwise.

    Examples
    --------
    >>> from eigensweep.systems import System, flow, sample_system
    >>> swings = flow(lambda x, v: (v, -x), lambda rng: rng.normal(size=2))
    >>> spring = System(("x", "v"), swings, duration=10, laws=[{"x**2": 1, "v**2": 1}])
    >>> sample_system(spring).x.shape
    (12, 200)
    """

    variables: Sequence[str]
    simulate: Simulation
    duration: float
    laws: Sequence[Mapping[str, float]] = ()
    terms: Sequence[str] = ()
    trajectories: int = 12
    samples: int = 200


def flow(
    velocity: Callable[..., Sequence[Floats]],
    start: Callable[[np.random.Generator], Sequence[float] | Floats],
) -> Simulation:
    """The simulation of a differential equation, from random starts.

    Parameters
    ----------
    velocity
        Takes one array per variable, and returns the rate of each.
    start
        Takes a random generator, and returns the first value of each variable.

    Returns
    -------
    callable
        The `simulate` of a `System`.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep.systems import flow
    >>> decay = flow(lambda x: [-x], lambda rng: [1.0])
    >>> decay(1, np.array([0, np.log(2)]), np.random.default_rng(0)).round(6).ravel().tolist()
    [1.0, 0.5]
    """

    def simulate(trajectories: int, times: Floats, rng: np.random.Generator) -> Floats:
        starts = np.array([start(rng) for _ in range(trajectories)], dtype=float)

        def joint(states: Floats) -> Floats:
            return np.transpose(velocity(*states.reshape(-1, starts.shape[1]).T)).ravel()

        # Few enough at once that a stiff solver's Jacobian stays small.
        batches = np.array_split(starts, -(-trajectories // 100))
        states = np.hstack([integrate(joint, batch.ravel(), times) for batch in batches])
        return states.reshape(times.size, *starts.shape).transpose(1, 0, 2)

    return simulate


def find_system(name: str) -> System:
    """A system of the catalogue, or the user's own.

    Parameters
    ----------
    name
        A key of `SYSTEMS`, or "module:name".

    Returns
    -------
    System

    Examples
    --------
    >>> from eigensweep.systems import find_system
    >>> find_system("pendulum").variables
    ('theta', 'omega')
    """
    location = locate_system(name)
    try:
        system = resolve_name(location)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"system: {name} cannot be loaded ({error}): check its name.") from None
    if not isinstance(system, System):
        raise InputError(f"system: {name} is no eigensweep.systems.System: name one.")
    return system


def sample_system(
    system: str | System,
    *,
    trajectories: int | None = None,
    samples: int | None = None,
    noise: float = 0.01,
    seed: int = 0,
) -> xr.Dataset:
    """Noisy measurements of several trajectories from varied starts.

    Parameters
    ----------
    system
        A `System`, or a name for `find_system`.
    trajectories, samples
        How many trajectories, and how many evenly spaced times on each. By default the system's.
    noise
        The standard deviation of Gaussian measurement noise, as a share of each variable's own
        over all trajectories.
    seed
        For the starts and the noise.

    Returns
    -------
    xarray.Dataset
        One variable (trajectory, time) for each of the system's.

    Examples
    --------
    >>> from eigensweep.systems import sample_system
    >>> dict(sample_system("spring", trajectories=3, samples=50).sizes)
    {'trajectory': 3, 'time': 50}
    """
    system = find_system(system) if isinstance(system, str) else system
    check_kind(system, System, "system", "a System, or the name of one")
    trajectories = system.trajectories if trajectories is None else trajectories
    samples = system.samples if samples is None else samples
    trajectories = TRAJECTORIES.whole(trajectories, "trajectories")
    samples = SAMPLES.whole(samples, "samples")
    NON_NEGATIVE.check(noise, "noise")
    times = np.linspace(0, system.duration, samples)
    states = system.simulate(trajectories, times, stream(seed, "starts"))
    errors = stream(seed, "measurement noise").standard_normal(states.shape)
    measured = states + noise * states.std(axis=(0, 1)) * errors
    return xr.Dataset(
        {
            name: labelled("trajectory time", measured[..., at], name)
            for at, name in enumerate(system.variables)
        },
        {
            "trajectory": labelled("trajectory", np.arange(trajectories), "trajectory"),
            "time": labelled("time", times, "time"),
        },
    )
