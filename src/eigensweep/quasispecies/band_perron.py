"""The Perron pair of a banded, reversible matrix, accurate in every component.

Dense eigensolvers fail on these matrices without a sign. Here a factorisation of σI - W that
succeeds proves σ > λ, a Rayleigh quotient proves a lower bound, and inverse iteration adds
positive terms only.
"""

import math
from dataclasses import dataclass

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.quasispecies import band as kernels
from eigensweep.quasispecies.status import Status

BRACKET = 1e-14
# Rounding moves the vector by about 1e-16 over the relative gap, so a smaller gap is a tie.
SMALLEST_GAP = 1e-9
MAX_FACTORISATIONS = 300
MAX_REFINEMENTS = 12


@dataclass(frozen=True)
class Wide:
    """A non-negative vector of any range: mantissa × 2**exponent."""

    mantissa: Floats
    exponent: Integers

    @classmethod
    def from_log(cls, log: Floats) -> "Wide":
        exponent = np.floor(np.maximum(log / math.log(2), kernels.ZERO))
        return cls(np.exp(log - exponent * math.log(2)), exponent.astype(np.int64))

    @property
    def log(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.mantissa) + math.log(2) * self.exponent

    def log_ratio(self, other: "Wide") -> Floats:
        """Where both are positive. It keeps digits that a difference of logarithms would lose."""
        both = (self.mantissa > 0) & (other.mantissa > 0)
        shift = (self.exponent - other.exponent)[both]
        return np.log(self.mantissa[both] / other.mantissa[both]) + math.log(2) * shift

    def plain(self) -> Floats:
        return np.ldexp(self.mantissa, np.maximum(self.exponent, -2000))

    def normalised(self) -> "Wide":
        shifted = Wide(self.mantissa, self.exponent - self.exponent.max())
        return Wide(self.mantissa / shifted.plain().sum(), shifted.exponent)


@dataclass(frozen=True)
class BandMatrix:
    """W = band + diag(diagonal), self-adjoint in the inner product with weights exp(log_weight)."""

    band: Floats
    band_exponent: Integers
    upper: int
    diagonal: Floats
    log_weight: Floats

    def full_diagonal(self) -> Floats:
        middle = Wide(self.band[:, self.upper], self.band_exponent[:, self.upper])
        return self.diagonal + middle.plain()


@dataclass(frozen=True)
class Perron:
    value: float
    vector: Wide
    status: Status


class Resolvent:
    """(σI - W)⁻¹, if `exists`."""

    def __init__(self, matrix: BandMatrix, shift: float) -> None:
        self.shift = shift
        self.matrix = matrix
        self._factors = (
            matrix.band.copy(),
            matrix.band_exponent.copy(),
            matrix.upper,
            shift - matrix.diagonal,
        )
        self.exists = kernels.factorise(*self._factors)

    def __call__(self, vector: Wide) -> Wide:
        image = Wide(vector.mantissa.copy(), vector.exponent.copy())
        kernels.solve(*self._factors, image.mantissa, image.exponent)
        return image

    def improve(self, vector: Wide) -> tuple[Wide, float]:
        """One step of inverse iteration, and its Rayleigh quotient, which is at most λ."""
        image = self(vector)
        log_image = image.log
        share = self.matrix.log_weight + log_image
        top = (share + log_image).max()
        distance = np.exp(share + vector.log - top).sum() / np.exp(share + log_image - top).sum()
        return image.normalised(), self.shift - distance


def perron(matrix: BandMatrix, ceiling: float, guess: float | None = None) -> Perron:
    """The Perron pair, given a `ceiling` that λ does not exceed."""
    floor = float(matrix.full_diagonal().max())
    size = matrix.diagonal.size

    def scale(value: float) -> float:
        return abs(value) + abs(value - floor) + 1e-290

    # Equal parts in the symmetric basis overlap with the Perron vector, wherever it lies.
    vector = Wide.from_log(
        np.where(np.isfinite(matrix.log_weight), -matrix.log_weight / 2, -np.inf)
    )
    low, high = floor, ceiling + 1e-6 * scale(ceiling)
    trial = high if guess is None else guess + 1e-8 * scale(guess)
    reach, best = 0.5, None
    for _ in range(MAX_FACTORISATIONS):
        resolvent = Resolvent(matrix, trial)
        if resolvent.exists:
            best, high = resolvent, trial
            for _ in range(2):
                vector, quotient = best.improve(vector)
            low = max(low, min(quotient, high))
            reach = max(reach / 8 if reach > 1e-2 else reach**2, 1e-8)
        else:
            low, reach = trial, 0.5
        if best is not None and high - low <= BRACKET * scale(high):
            break
        trial = low + max(reach * (high - low), BRACKET * scale(high) / 2)
    else:
        return Perron(math.nan, vector, Status.NOT_CONVERGED)
    del resolvent

    # From the class that carries most weight alone, no rare class starts out too common. One
    # that did would take hundreds of iterations to drain.
    peak = np.argmax(matrix.log_weight + 2 * vector.log)
    vector, value = best.improve(Wide.from_log(np.where(np.arange(size) == peak, 0.0, -np.inf)))
    for _ in range(MAX_REFINEMENTS):
        before = vector
        vector, value = best.improve(vector)
        if settled := np.abs(vector.log_ratio(before)).max() < 1e-11:
            break
    del best
    value = max(value, floor)
    if _has_rival(matrix, vector, value + SMALLEST_GAP * scale(value)):
        return Perron(value, vector, Status.NOT_UNIQUE)
    return Perron(value, vector, Status.CONVERGED if settled else Status.NOT_CONVERGED)


def _has_rival(matrix: BandMatrix, vector: Wide, shift: float) -> bool:
    """Whether a tilt of the vector survives inverse iteration at this shift."""
    resolvent = Resolvent(matrix, shift)
    tilted = Wide(vector.mantissa * np.linspace(1, 2, vector.mantissa.size), vector.exponent)
    once = resolvent(tilted)
    spreads = [np.ptp(image.log_ratio(vector)) for image in (once, resolvent(once))]
    return bool(spreads[1] > max(spreads[0] / 2, 1e-9))
