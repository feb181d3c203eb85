"""Where the orbits of the plane map end, and after how many steps.

The map of t has no 2-cycle but the swap of v¹ and v², so every other orbit ends at its
attracting fixed point: v¹, or past the boundary the cycle ±φ (docs/iras.md has the proof). An
orbit is iterated until it is close to that point, and the multiplier counts the remaining steps.
Throughout, a = σ², b = σ̄² and t = |tan(angle to v¹)|.
"""

from typing import Any

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.iras.outcome import Outcome
from eigensweep.iras.plane_map import ORTHOGONAL, Attractors, Ends, approach, finish
from eigensweep.iras.theory.exact import cycle_tangent

# How close is close: the cubic term's share near v¹, and the distance's share near ±φ.
CUBIC_SHARE, CYCLE_SHARE = 3e-4, 0.1
DRIFT_MARGIN = 1.05


def settle(
    a: Floats, b: Floats, starts: Floats, power: bool, limit: int, tolerance: float, ends: Ends
) -> None:
    """Fill in the ends of the orbits of each pair (a, b) from each start."""
    starts = np.minimum(np.abs(starts), ORTHOGONAL)
    goals = _of_power_step(a) if power else _of_paper_step(a, b, limit)
    tolerances = np.tan(tolerance) * np.where(goals.point > 0, goals.point, 1)
    goals = goals._replace(
        cubic=np.where(goals.radius > tolerances, goals.cubic, 0),
        radius=np.fmax(goals.radius, tolerances),
    )
    approach(a, b, starts, goals, limit, ends)
    finish(goals, tolerances, limit, ends)
    if tolerance > 1e-8:  # below that, an angle is its tangent
        for angle in (ends.angle, ends.nearest_angle):
            np.arctan(angle, out=angle, where=ends.outcome == Outcome.CONVERGED)
    if starts.min() == 0 or starts.max() == ORTHOGONAL:
        _start_on_axes(a[:, None], b[:, None], starts, power, ends)


def _of_power_step(a: Floats) -> Attractors:
    zero, everywhere = np.zeros_like(a), np.full_like(a, ORTHOGONAL)
    return Attractors(zero, a, zero, everywhere, zero, everywhere)


@np.errstate(all="ignore")  # the branch that is not taken may divide by zero
def _of_paper_step(a: Floats, b: Floats, limit: int) -> Attractors:
    point = cycle_tangent(a, b)
    cycles, u = point > 0, point**2
    # By implicit differentiation of the step's equation at the cycle, and its series at v¹.
    pull, push = a / (1 + a), u / (1 - u)
    slope = 2 * (b - 1) * u / (b - a + (b - 1) * u) - 4 * u / (1 + u)
    rate = np.abs(np.where(cycles, (slope - push + pull) / (push + pull), (b - a) / (b - 1)))
    cubic = np.where(cycles, 0, -b * (1 - a) ** 3 / (a * (b - a) * (b - 1) ** 2 * (1 - rate**2)))
    near_v1 = np.sqrt(CUBIC_SHARE / (np.abs(cubic) + (1 + b / a) / (b - 1) ** 2))
    radius = np.where(cycles, CYCLE_SHARE * point * rate * (1 - rate), near_v1)
    # For b > 1, a step near an axis takes t to `product` / t, and 1/t² falls by `drift` a step.
    product = a * (b - 1) / (b - a)
    drift = a * b * (1 - a) ** 3 * (1 - product) / np.abs(a * (b - 1)) ** 3
    first = np.where(b > 1, (DRIFT_MARGIN * limit * drift + 100 / product) ** -0.5, 0)
    return Attractors(point, rate, cubic, radius, first, np.where(b > 1, product / first, np.inf))


def _start_on_axes(a: Floats, b: Floats, starts: Floats, power: bool, ends: Ends) -> None:
    across, right = starts == ORTHOGONAL, np.pi / 2
    cases: list[tuple[Any, ...]] = [
        (across & (b > a), Outcome.CONVERGED, 1, True, 0, 0),
        (across & ((b <= a) | power), Outcome.OTHER_FIXED_POINT, 0, True, right, right),
        ((across | (starts == 0)) & (b > 1) & (not power), Outcome.TWO_CYCLE, 0, True, right, 0),
    ]
    for cells, *values in cases:
        for field, value in zip(ends._fields, values, strict=True):
            getattr(ends, field)[cells] = value
