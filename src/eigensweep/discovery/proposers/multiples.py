"""Products with a simpler formula, which share its zero set and say nothing more."""

from collections.abc import Sequence

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula


def vanishes_with_a_factor(terms: Sequence[Formula], parts: Floats) -> bool:
    """Whether all terms share a factor, and their values `parts` (term, row) cancel."""
    shared = set.intersection(*map(_factors, terms))
    return bool(shared and np.mean(parts.sum(axis=0) ** 2) < parts.var(axis=1).max() / 4)


def _factors(term: Formula) -> set[Formula]:
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(term))
    return {base for base, exponent in powers if base.free_symbols and exponent.is_positive}
