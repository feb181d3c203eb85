"""A law as a scientist writes it: with its squares completed, or as a product of powers."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
import sympy

from eigensweep.discovery.expressions.formulas import Formula, Free, variables_of
from eigensweep.discovery.forms.constants import (
    COINCIDENCE,
    LinearFit,
    described,
    fit_constants,
    simplest,
    unused,
)
from eigensweep.discovery.relation import Estimate

Sum = dict[Formula, float]
"""Terms and their coefficients."""


def rewritten(
    estimate: Estimate, fit: LinearFit, fits_as_well: Callable[[Estimate], bool]
) -> Estimate:
    """The same law in fewer terms, if there is such a way to write it."""
    if len(estimate.terms) > 1 and all(
        term.func is sympy.log and term.args[0].is_Symbol for term in estimate.terms
    ):
        return _as_product(estimate)
    if estimate.constants:
        return estimate
    law = dict(zip(estimate.terms, estimate.coefficients.tolist(), strict=True))
    joined = _with_squared_sums(law)
    for form in [joined, law] if joined != law else [law]:
        shifted, centres = _with_completed_squares(form)
        if shifted != law:
            shorter = fit_constants(list(shifted), centres, np.array(list(shifted.values())), fit)
            if fits_as_well(shorter):
                whole = np.array(
                    list(map(simplest, shorter.coefficients, shorter.errors, strict=True))
                )
                is_whole = all(number.is_Integer for number in whole)
                return replace(shorter, coefficients=whole.astype(float)) if is_whole else shorter
    return estimate


def _as_product(estimate: Estimate) -> Estimate:
    """Σ θ log x as Π x^θ: in whole powers if they are, and else with a smallest power of 1.

    The fit stays that of the logarithms.
    """
    bases, fixed = [term.args[0] for term in estimate.terms], int(np.argmin(estimate.errors))
    theta, errors = (
        x / estimate.coefficients[fixed] for x in (estimate.coefficients, estimate.errors)
    )
    # That all the powers lie near simple fractions is less of a coincidence than that one does.
    ratios = [
        simplest(*pair, COINCIDENCE ** (1 / (theta.size - 1)))
        for pair in zip(theta, np.abs(errors), strict=True)
    ]
    is_simple = all(ratio.is_Rational for ratio in ratios)
    ratios = ratios if is_simple else list(map(simplest, theta, np.abs(errors), strict=True))
    fractions = [ratio for ratio in ratios if ratio.is_Rational]
    if len(fractions) > 1:
        lead, factor = fixed, int(sympy.ilcm(*(fraction.q for fraction in fractions)))
        exponents, errors = factor * theta, factor * np.abs(errors)
        shown = [
            factor * r if r.is_Rational else simplest(x, e)
            for r, x, e in zip(ratios, exponents, errors, strict=True)
        ]
    else:
        lead, factor, relative = int(np.argmin(np.abs(theta))), 1, errors / theta
        exponents = theta / theta[lead]
        errors = np.abs(exponents) * np.hypot(relative, relative[lead])
        shown = list(map(simplest, exponents, errors, strict=True))
    others = [at for at in range(len(bases)) if at != lead]
    values: dict[Free, float] = {}
    for at in others:
        values[unused({*variables_of(bases), *map(str, values)})] = exponents[at]
    template = bases[lead] ** factor * sympy.Mul(
        *(bases[at] ** free for at, free in zip(others, values, strict=True))
    )
    constants, one = described([template], values, errors[others]), np.ones(1)
    product = template.xreplace({free: shown[at] for free, at in zip(values, others, strict=True)})
    return replace(
        estimate,
        terms=(product,),
        coefficients=one,
        errors=0 * one,
        plain_coefficients=one,
        constants=constants,
    )


def _with_squared_sums(law: Sum) -> Sum:
    """x² ± 2xy + y² as (x ± y)², where the coefficients are near to that."""
    law = dict(law)
    for x, y in combinations(_squared(law), 2):
        parts = np.array([law.get(term, 0) for term in (x**2, x * y, y**2)])
        sign = int(np.sign(parts[0] * parts[1]))
        if sign and np.allclose(parts / parts[0], [1, 2 * sign, 1], rtol=0.02):
            del law[x**2], law[x * y], law[y**2]
            law[(x + sign * y) ** 2] = parts[0]
    return law


def _with_completed_squares(law: Sum) -> tuple[Sum, dict[Free, float]]:
    """x² + bx as (x − a)², where x stands in no other term. With the value of each a."""
    law, centres = dict(law), dict[Free, float]()
    for x in _squared(law):
        if {term for term in law if term.has(x)} == {x, x**2}:
            centre = unused({*variables_of(law), *map(str, centres)})
            centres[centre] = -law.pop(x) / law[x**2] / 2
            law[(x - centre) ** 2] = law.pop(x**2)
    return law, centres


def _squared(law: Sum) -> list[Formula]:
    bases = (term.base for term in law if term.is_Pow and term.exp == 2 and term.base.is_Symbol)
    return sorted(bases, key=str)
