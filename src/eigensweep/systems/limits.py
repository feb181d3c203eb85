"""What the systems accept."""

import math

from eigensweep.errors import check_choice
from eigensweep.intervals import Interval

RATE = Interval(0, math.inf, "[)", "ribosomes move forwards only")
DENSITY = Interval(0, 1, "[]", "a site lies between empty and full")
SITES = Interval(2, 1000, "[]", "a ring has that many sites")
SAMPLES = Interval(2, 10**7, "[]", "a trajectory has that many samples")
TRAJECTORIES = Interval(1, 10**5, "[]", "a dataset has that many trajectories")

_MODULES = {
    "biology": ("rfmr", "sir", "enzyme", "lotka_volterra", "protein"),
    "mechanics": ("spring", "pendulum", "duffing", "henon_heiles", "kepler", "rigid_body"),
    "controls": ("white_noise", "autoregressive", "random_walks", "lorenz", "damped_spring"),
}
SYSTEMS = {
    name: f"eigensweep.systems.{module}" for module, names in _MODULES.items() for name in names
}
"""The catalogue: each system's name, and the module that defines it."""
HARDER = {
    **dict.fromkeys(("morse", "relativistic_well"), "eigensweep.systems.anharmonic"),
    **dict.fromkeys(("moving_protein", "sizer", "damped_pendulum"), "eigensweep.systems.drifting"),
}
"""Likewise, the systems that are meant for a network or for `drift`."""


def locate_system(name: str) -> str:
    """Where a system is defined, as "module:name". The user's own are named so already."""
    modules = SYSTEMS | HARDER
    if ":" not in name:
        check_choice(name, modules, "system")
    return name if ":" in name else f"{modules[name]}:{name}"
