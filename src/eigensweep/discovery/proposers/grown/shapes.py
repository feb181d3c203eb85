"""The functions f of which atoms f(u) are made, and the values of u that each one suits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
import sympy

from eigensweep.arrays import Floats

Constants = tuple[float, ...]
CONSTANT = 3.5
"""The length, in nats, of a fitted constant."""


@dataclass(frozen=True, eq=False)
class Shape:
    """`f(m, u, *constants)`, where m is NumPy or SymPy. Its length is in nats."""

    f: Callable[..., Any]
    length: float
    exponent: int = 0
    """Of a whole power."""
    names: tuple[str, ...] = ()
    """What the user calls its constants."""


def _power(k: int, length: float) -> Shape:
    return Shape(lambda m, u: u**k if m is sympy else _whole_power(u, k), length, k)


def _whole_power(u: Floats, k: int) -> Floats:
    """Far quicker than NumPy's general power."""
    if k < 0:
        return 1 / _whole_power(u, -k)
    return u if k == 1 else _whole_power(u * u, k // 2) * (u if k % 2 else 1)


_POWER_LENGTHS = {1: 0, 2: 0.5, 3: 1.5, 4: 1.7, 5: 4, 6: 3.5, -1: 1.7, -2: 2.2, -3: 3, -4: 3.5}
POWERS = {k: _power(k, length) for k, length in (_POWER_LENGTHS | {-6: 3, -12: 3}).items()}
LOG = Shape(lambda m, u: m.log(u), 1.5)
COS, SIN = Shape(lambda m, u: m.cos(u), 1.7), Shape(lambda m, u: m.sin(u), 2)
_OF_POSITIVE = (
    Shape(lambda m, u: m.sqrt(u), 3),
    Shape(lambda m, u: 1 / m.sqrt(u), 3.5),
    Shape(lambda m, u: m.log(u) ** 2, 3.5),
)
_OF_MAGNITUDE = (
    Shape(lambda m, u: abs(u), 3.5),
    Shape(lambda m, u: m.sqrt(abs(u)), 4),
    Shape(lambda m, u: m.log(abs(u)), 3.5),
)
_OF_RADIANS = (
    COS,
    SIN,
    Shape(lambda m, u: m.sin(u) ** 2, 2.7),
    Shape(lambda m, u: m.cos(u) ** 2, 3),
    Shape(lambda m, u: m.sin(2 * u), 3.5),
    Shape(lambda m, u: m.cos(3 * u), 4),
)
_OF_HALF_TURN = (Shape(lambda m, u: 1 / m.sin(u) ** 2, 3.5),)
_OF_DEGREES = (
    Shape(lambda m, u: m.cos(m.pi * u / 180), 2.5),
    Shape(lambda m, u: m.sin(m.pi * u / 180), 2.5),
    Shape(lambda m, u: m.sin(m.pi * u / 180) ** 2, 3.5),
)
EXP = Shape(lambda m, u, a: m.exp(a * u), 1.5)
REAL_POWER = Shape(lambda m, u, a: u**a, 1.7)
SATURATION = Shape(lambda m, u, a: u / (a + u), 2)
SHIFTED_LOG = Shape(lambda m, u, a: m.log(a + u), 2)
HYPERBOLA = Shape(lambda m, u, a: 1 / (a + u), 2)
_BELOW_A_POLE = (Shape(lambda m, u, a: m.log(a - u), 3), Shape(lambda m, u, a: 1 / (a - u), 3))
SOFTENED = (
    Shape(lambda m, u, a: m.sqrt(a + u**2), 2.5),
    Shape(lambda m, u, a: 1 / m.sqrt(a + u**2), 3),
    Shape(lambda m, u, a: 1 / (a + u**2), 3),
    Shape(lambda m, u, a: m.log(a + u**2), 3),
)
_GAUSSIAN = Shape(lambda m, u, a: m.exp(-a * u**2), 3)
_ARRHENIUS = Shape(lambda m, u, a: m.exp(-a / u), 3.5)
_SIGMOIDS = (
    Shape(lambda m, u, a: m.tanh(a * u), 3.5),
    Shape(lambda m, u, a: m.log(m.cosh(a * u)), 4),
    Shape(lambda m, u, a: 1 / m.cosh(a * u) ** 2, 4),
)
_MORSE = Shape(lambda m, u, a, b: (1 - b * m.exp(-a * u)) ** 2, 3)
_COSH = Shape(lambda m, u, a: m.cosh(a * u), 3.5)
_WAVES = (Shape(lambda m, u, a: m.cos(a * u), 2.7), Shape(lambda m, u, a: m.sin(a * u), 3))
_HILL = (
    Shape(lambda m, u, a, b: m.log(a + u**b), 1.5),
    Shape(lambda m, u, a, b: u**b / (a + u**b), 1.5),
)


@cache
def _even_steps(count: int) -> Floats:
    return np.linspace(0, 1, count)


class Range:
    """What the values of an inner variable u allow."""

    def __init__(self, u: Floats, fineness: int) -> None:
        self._fineness = fineness
        self.low, self.high, self.spread = float(u.min()), float(u.max()), float(u.std())
        self.size = float(np.sqrt(np.mean(u**2)))
        self.is_positive = self.low > 0
        self.is_clear_of_zero = self.low > 0.02 * self.size
        self.is_about_zero = self.size < 3 * self.spread

    @cached_property
    def is_angle(self) -> bool:
        return 0.5 < self.high - self.low < 300

    def plain_shapes(self) -> Iterator[Shape]:
        """Those that suit, and hold no constant."""
        yield from (shape for k, shape in POWERS.items() if k > 0 or self.is_clear_of_zero)
        if self.is_angle:
            yield from _OF_RADIANS + _OF_HALF_TURN * (self.low > 0.05 and self.high < 3.1)
        if self.high - self.low > 30 and max(-self.low, self.high) < 400:
            yield from _OF_DEGREES
        yield from (LOG, *_OF_POSITIVE) if self.is_positive else _OF_MAGNITUDE * self.is_about_zero

    def shapes(self) -> Iterator[tuple[Shape, Constants]]:
        """Each shape that suits, with each of its constants on a coarse grid."""
        yield from product(self.plain_shapes(), [()])
        for shapes, *grids in self._families():
            yield from product(shapes, product(*(np.asarray(grid).tolist() for grid in grids)))

    def _grid(self, low: float, high: float, count: float) -> Floats:
        return low * (high / low) ** _even_steps(max(round(count * self._fineness), 2))

    def _families(self) -> Iterator[tuple[Any, ...]]:
        reach = self.high - self.low
        rates = self._grid(0.2, 2, 3 + 4 / self._fineness) / self.spread
        gaps = reach * self._grid(0.04, 6, 5)
        yield [EXP], [*rates, *-rates]
        yield [SHIFTED_LOG, SATURATION if self.low >= 0 else HYPERBOLA], gaps - self.low
        yield _BELOW_A_POLE, gaps[gaps < reach] + self.high
        for rate in (self._grid(0.25, 1.5, 1.5) / self.spread).tolist():
            yield [_MORSE], [rate], np.exp(rate * (self.low + reach * self._grid(0.12, 0.5, 1.2)))
        if self.is_about_zero or self.size < 8 * self.spread:
            yield SOFTENED, (self.size * self._grid(0.2, 1.8, 3)) ** 2
        if self.is_about_zero:
            yield [_GAUSSIAN], self._grid(0.12, 2, 3) / self.size**2
            yield [*_SIGMOIDS, _COSH], self._grid(0.6, 2, 2) / self.size
            yield _WAVES, np.linspace(3, 30, 6 * self._fineness) / reach
        if not self.is_positive:
            return
        yield [REAL_POWER], [*-self._grid(0.35, 9, 5), *self._grid(0.35, 3.6, 3)]
        yield [_ARRHENIUS], self.size**2 * rates[::2]
        for steepness in self._grid(1.5, 4.5, 1.2).tolist():
            yield _HILL, (self.size * self._grid(0.4, 1.5, 1.6)) ** steepness, [steepness]
