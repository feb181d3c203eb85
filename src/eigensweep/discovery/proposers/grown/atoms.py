"""Atoms f(u), and terms as their products."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, islice
from typing import Any, NamedTuple

import sympy

from eigensweep.discovery.expressions.formulas import Formula
from eigensweep.discovery.proposers.grown.shapes import (
    CONSTANT,
    LOG,
    POWERS,
    SOFTENED,
    Constants,
    Shape,
)

COEFFICIENT = 4.0
"""The length, in nats, of a term's coefficient."""

OF_LENGTHS = {POWERS[2]: 0.5, POWERS[-1]: -0.5, LOG: 0.5, POWERS[1]: 2.5}
OF_LENGTHS |= dict.fromkeys(SOFTENED, -0.5)
"""What a shape costs besides, as a function of a length."""

Leg = tuple[tuple[int, int], ...]
"""A sum of variables, as (position, sign)."""
Inner = tuple[Leg, ...]
"""One leg, or the Euclidean length of several. With none, a shape is given all the variables."""


def inner_of(m: Any, inner: Inner, variables: Any) -> Any:
    legs = [sum(sign * variables[at] for at, sign in leg) for leg in inner]
    if len(legs) > 1:
        return m.sqrt(sum(leg**2 for leg in legs))
    return legs[0] if legs else variables


def variable(at: int) -> Inner:
    return (((at, 1),),)


class Atom(NamedTuple):
    shape: Shape
    inner: Inner
    constants: Constants = ()

    @property
    def variables(self) -> list[int]:
        return [at for leg in self.inner for at, _ in leg]

    def length(self, choices: int) -> float:
        """In nats, where each variable is one of `choices`. Their order is not spelt out."""
        count = len(self.variables)
        naming = 0.7 + math.log(math.comb(choices, count)) + 2 * max(count - 1, 0) ** 0.6
        if len(self.inner) > 1:  # energies hold squared speeds and inverse distances
            naming += OF_LENGTHS.get(self.shape, 2) + (self.shape is POWERS[2]) * 1.5 * (count == 2)
        return float(self.shape.length + naming + CONSTANT * len(self.constants))


Term = tuple[Atom, ...]


def product_of(*atoms: Atom) -> Term | None:
    """In one spelling. None if the powers cancel, or make one that there is no shape for."""
    exponents: Counter[Inner] = Counter()
    for atom in atoms:
        exponents[atom.inner] += atom.shape.exponent
    if not all(k in POWERS for k in exponents.values() if k):
        return None
    factors = [Atom(POWERS[k], inner) for inner, k in exponents.items() if k]
    factors += [atom for atom in atoms if not atom.shape.exponent]
    return tuple(sorted(factors, key=lambda a: (a.inner, a.shape.length, a.constants))) or None


def monomials(places: Sequence[int], degree: int) -> list[Term]:
    linear = [Atom(POWERS[1], variable(at)) for at in places]
    products = (product_of(*factors) for factors in combinations_with_replacement(linear, degree))
    return list(filter(None, products))


@lru_cache(maxsize=20_000)
def length_of(term: Term, choices: int) -> float:
    return COEFFICIENT + sum(atom.length(choices) for atom in term)


def form_of(term: Term) -> tuple[tuple[Shape, Inner], ...]:
    """What is left of a term without the values of its constants."""
    return tuple(atom[:2] for atom in term)


def formula_of(term: Term, symbols: Sequence[sympy.Symbol], constants: Iterator[Any]) -> Formula:
    """With the next of `constants` in the place of each of its own."""
    return sympy.Mul(
        *(
            shape.f(sympy, inner_of(sympy, inner, symbols), *islice(constants, len(own)))
            for shape, inner, own in term
        )
    )


def constants_of(terms: Iterable[Term]) -> list[float]:
    return [float(constant) for term in terms for atom in term for constant in atom.constants]
