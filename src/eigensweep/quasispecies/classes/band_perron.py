"""The Perron pair of a banded, reversible matrix, accurate in every component.

Dense eigensolvers fail on these matrices without a sign. Here a factorisation of σI - W that
succeeds proves σ > λ, a Rayleigh quotient proves a lower bound, and inverse iteration adds
positive terms only.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.linalg.status import SMALLEST_GAP, Status
from eigensweep.quasispecies.classes import band as kernels

BRACKET = 1e-14
MAX_FACTORISATIONS = 300
MAX_REFINEMENTS = 12


@dataclass(frozen=True)
class Extended:
    """A non-negative vector in extended-range arithmetic: mantissa × 2**exponent."""

    mantissa: Floats
    exponent: Integers

    @classmethod
    def from_log(cls, log: Floats) -> Extended:
        exponent = np.floor(np.maximum(log / math.log(2), kernels.ZERO))
        return cls(np.exp(log - exponent * math.log(2)), exponent.astype(np.int64))

    @property
    def log(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.mantissa) + math.log(2) * self.exponent

    def log_ratio(self, other: Extended) -> Floats:
        """Where both are positive. It keeps digits that a difference of logarithms would lose."""
        both = (self.mantissa > 0) & (other.mantissa > 0)
        shift = (self.exponent - other.exponent)[both]
        return np.log(self.mantissa[both] / other.mantissa[both]) + math.log(2) * shift

    def plain(self) -> Floats:
        return np.ldexp(self.mantissa, np.maximum(self.exponent, -2000))

    def normalised(self) -> Extended:
        shifted = Extended(self.mantissa, self.exponent - self.exponent.max())
        return Extended(self.mantissa / shifted.plain().sum(), shifted.exponent)


@dataclass(frozen=True)
class BandMatrix:
    """W = band + diag(diagonal), self-adjoint in the inner product with weights exp(log_weight)."""

    band: Floats
    band_exponent: Integers
    upper: int
    diagonal: Floats
    log_weight: Floats
    least_scale: float = 0.0

    def block(self, classes: slice) -> BandMatrix:
        parts = ("band", "band_exponent", "diagonal", "log_weight")
        return replace(self, **{name: getattr(self, name)[classes] for name in parts})

    @cached_property
    def workspace(self) -> tuple[Floats, Integers]:
        """Room for one factorisation at a time."""
        return np.empty_like(self.band), np.empty_like(self.band_exponent)

    @cached_property
    def floor(self) -> float:
        """The largest entry on the whole diagonal, which λ is never below."""
        middle = Extended(self.band[:, self.upper], self.band_exponent[:, self.upper])
        return float((self.diagonal + middle.plain()).max())

    def scale(self, value: float) -> float:
        """The size against which rounding in an eigenvalue is measured."""
        return abs(value) + abs(value - self.floor) + self.least_scale + 1e-290


@dataclass(frozen=True)
class Eigenpair:
    value: float
    vector: Extended
    status: Status


class Resolvent:
    """(σI - W)⁻¹, if `exists`. It is valid until the next one of the same matrix is made."""

    def __init__(self, matrix: BandMatrix, shift: float) -> None:
        self.shift = shift
        self.matrix = matrix
        np.copyto(matrix.workspace[0], matrix.band)
        np.copyto(matrix.workspace[1], matrix.band_exponent)
        self._factors = (*matrix.workspace, matrix.upper, shift - matrix.diagonal)
        self.exists = kernels.factorise(*self._factors)

    def __call__(self, vector: Extended) -> Extended:
        image = Extended(vector.mantissa.copy(), vector.exponent.copy())
        kernels.solve(*self._factors, image.mantissa, image.exponent)
        return image

    def improve(self, vector: Extended) -> tuple[Extended, float]:
        """One step of inverse iteration, and its Rayleigh quotient, which is at most λ."""
        image = self(vector)
        log_image = image.log
        share = self.matrix.log_weight + log_image
        top = (share + log_image).max()
        distance = np.exp(share + vector.log - top).sum() / np.exp(share + log_image - top).sum()
        return image.normalised(), self.shift - distance


def perron(matrix: BandMatrix, ceiling: float, near: Eigenpair | None = None) -> Eigenpair:
    """The Perron pair, given a `ceiling` that λ does not exceed and perhaps a `near` answer.

    Pass the final answer through `check_gap`, as rounding may have decided the vector.
    """
    bracketed = _bracket(matrix, ceiling, near)
    if bracketed is None:
        even = Extended.from_log(np.zeros(matrix.diagonal.size))
        return Eigenpair(math.nan, even, Status.NOT_CONVERGED)
    resolvent, vector = bracketed
    # From the class that carries most weight alone, no rare class starts out too common. One
    # that did would take hundreds of iterations to drain.
    weight = matrix.log_weight + 2 * vector.log
    start = Extended.from_log(np.where(np.arange(weight.size) == weight.argmax(), 0.0, -np.inf))
    vector, value = resolvent.improve(start)
    for _ in range(MAX_REFINEMENTS):
        before = vector
        vector, value = resolvent.improve(vector)
        if np.abs(vector.log_ratio(before)).max() < 1e-11:
            return Eigenpair(max(value, matrix.floor), vector, Status.CONVERGED)
    # So close to λ, only a second eigenvalue that is as close keeps the vector moving.
    return Eigenpair(max(value, matrix.floor), vector, Status.NOT_UNIQUE)


def within_window(matrix: BandMatrix, ceiling: float, centre: int) -> Eigenpair | None:
    """A near answer from the classes around `centre` alone, if they are a small part of all.

    The symmetric form's vector is about as narrow as a binomial distribution, or narrower.
    """
    size = matrix.diagonal.size
    reach = 5 * math.isqrt(size) + 2 * matrix.band.shape[1]
    window = slice(max(centre - reach, 0), centre + reach)
    if size < 4 * reach:
        return None
    found, log = perron(matrix.block(window), ceiling), np.full(size, -np.inf)
    if found.status != Status.CONVERGED:
        return None
    log[window] = found.vector.log
    return replace(found, vector=Extended.from_log(log))


def _bracket(
    matrix: BandMatrix, ceiling: float, near: Eigenpair | None
) -> tuple[Resolvent, Extended] | None:
    """A resolvent at a shift just above λ, and a rough vector."""
    low, high = matrix.floor, ceiling + 1e-6 * matrix.scale(ceiling)
    if near is None:
        # Equal parts in the symmetric basis overlap with the Perron vector, wherever it lies.
        weighted = np.isfinite(matrix.log_weight)
        vector, trial = Extended.from_log(np.where(weighted, -matrix.log_weight / 2, -np.inf)), high
    else:
        vector, trial = near.vector, near.value + BRACKET * matrix.scale(near.value) / 2
    best = None
    for _ in range(MAX_FACTORISATIONS):
        resolvent = Resolvent(matrix, trial)
        if resolvent.exists:
            best, high = resolvent, trial
            vector, low, stride = _climb(best, vector, low)
        else:
            # A near answer that proves too low says nothing about how much is missing.
            stride = 16 * (trial - low) if best else math.inf
            low = trial
        width = BRACKET * matrix.scale(high)
        if best is not None and high - low <= width:
            return best if best is resolvent else Resolvent(matrix, high), vector
        trial = low + max(min(stride, (high - low) / 2), width / 2) if best else high
    return None


def _climb(resolvent: Resolvent, vector: Extended, low: float) -> tuple[Extended, float, float]:
    """A better vector, a better lower bound, and a generous guess at how far above it λ lies."""
    quotients = []
    for _ in range(3):
        vector, quotient = resolvent.improve(vector)
        quotients.append(quotient)
        distance = resolvent.shift - quotient
        if distance < BRACKET * resolvent.matrix.scale(quotient) / 1.5:
            return vector, max(low, quotient), 0.0
    first, second = np.diff(quotients)
    # The rest of a geometric series, if the gains are shrinking.
    rest = second * (second / (first - second)) if first > second > 0 else abs(second) * 16
    # Far above λ the quotient is a difference of nearly equal numbers: allow for that.
    margin = 1e-8 * distance
    stride = 4 * rest + 2 * margin if quotient + margin > low else math.inf
    return vector, max(low, quotient - margin), stride


def check_gap(matrix: BandMatrix, found: Eigenpair) -> Eigenpair:
    """Mark the answer if a second eigenvalue is so close that a tilt survives inverse iteration."""
    if found.status != Status.CONVERGED:
        return found
    vector = found.vector
    resolvent = Resolvent(matrix, found.value + SMALLEST_GAP * matrix.scale(found.value))
    tilted = Extended(vector.mantissa * np.linspace(1, 2, vector.mantissa.size), vector.exponent)
    once = resolvent(tilted)
    spreads = [np.ptp(image.log_ratio(vector)) for image in (once, resolvent(once))]
    tied = spreads[1] > max(spreads[0] / 2, 1e-9)
    return replace(found, status=Status.NOT_UNIQUE) if tied else found
