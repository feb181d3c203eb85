"""Constants inside a formula's terms: fitted with errors, and made simple where the data allow."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula, Free, rounded, written
from eigensweep.discovery.relation import Constant, Estimate

LinearFit = Callable[[Sequence[Formula], Floats], Estimate]
"""From terms and a guess at their coefficients to an estimate."""

MAX_DENOMINATOR = 4
COINCIDENCE = 0.1
"""The most that the chance may be of any number lying as near to so simple a fraction."""
NEWTON_STEPS = 3


def fit_constants(
    templates: Sequence[Formula], start: Mapping[Free, float], coefficients: Floats, fit: LinearFit
) -> Estimate:
    """Gauss–Newton steps from a good `start`.

    The derivative of g by a constant is fitted as one more term. Its coefficient is the step, and
    its error the constant's. The other coefficients' errors then allow for the constants too.
    """
    values, size = dict(start), len(templates)
    if not values:
        return fit(templates, coefficients)
    for _ in range(NEWTON_STEPS):
        tangents = [_tangent(templates, coefficients, values, free) for free in values]
        joint = fit(
            [*_filled(templates, values), *tangents], np.append(coefficients, [0] * len(values))
        )
        lead = np.argmin(joint.errors[:size] / np.abs(joint.coefficients[:size]))
        factor = joint.coefficients[lead] / coefficients[lead]
        steps, errors = joint.coefficients[size:] / factor, joint.errors[size:] / abs(factor)
        # The data may hardly tell a constant, and a long step would then leave the term's domain.
        if (np.abs(steps) > 0.2 * np.abs(list(values.values()))).any():
            break
        values = {
            free: value + step for (free, value), step in zip(values.items(), steps, strict=True)
        }
        coefficients = joint.coefficients[:size]
        if (np.abs(steps) <= errors).all():
            break
    constants = described(templates, values, errors)
    shown = dict(zip(values, map(simplest, values.values(), errors, strict=True), strict=True))
    estimate = fit([template.xreplace(shown) for template in templates], coefficients)
    relative = joint.errors[:size] / np.abs(joint.coefficients[:size])
    relative = np.hypot(relative, relative[np.argmin(estimate.errors)])
    wider = np.maximum(estimate.errors, relative * np.abs(estimate.coefficients))
    return replace(estimate, errors=wider * (estimate.errors > 0), constants=constants)


def unused(taken: Collection[str], wanted: str = "") -> Free:
    """A constant whose name is not taken: the one `wanted`, or else a, b, c and so on."""
    stems = [wanted] if wanted else list("abcghkmnpq")
    names = (f"{stem}{number or ''}" for number in count() for stem in stems)
    return Free(next(name for name in names if name not in taken))


def described(
    templates: Sequence[Formula], values: Mapping[Free, float], errors: Floats
) -> dict[str, Constant]:
    return {
        free.name: Constant(
            float(value), float(error), written(next(t for t in templates if t.has(free)))
        )
        for (free, value), error in zip(values.items(), errors, strict=True)
    }


def simplest(value: float, error: float, coincidence: float = COINCIDENCE) -> Formula:
    """A whole number or a simple fraction, if it lies within two errors and that is no coincidence.

    Else the value to the second digit of its error.
    """
    error = max(error, 1e-12 * abs(value))
    for denominator in range(1, MAX_DENOMINATOR + 1):
        near = Fraction(round(value * denominator), denominator)
        if near and abs(value - near) <= 2 * error and 4 * error * denominator**2 < coincidence:
            return sympy.Rational(near.numerator, near.denominator)
    return sympy.Float(float(rounded(value, error / 3)))


def _filled(templates: Sequence[Formula], values: Mapping[Free, float]) -> list[Formula]:
    numbers = {free: sympy.Float(value) for free, value in values.items()}
    return [template.xreplace(numbers) for template in templates]


def _tangent(
    templates: Sequence[Formula], coefficients: Floats, values: Mapping[Free, float], free: Free
) -> Formula:
    """By a central difference, which needs no function that the formula does not hold."""
    holder = sympy.Add(
        *(c * t for c, t in zip(coefficients, templates, strict=True) if t.has(free))
    )
    step = 1e-3 * abs(values[free])
    above, below = (_filled([holder], {**values, free: values[free] + s})[0] for s in (step, -step))
    return (above - below) / (2 * step)
