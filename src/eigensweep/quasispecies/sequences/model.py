"""The matrix of Eigen's model on the full sequence space."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.conventions import check_fitness
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.mutation import check_rates
from eigensweep.quasispecies.sequences.genotypes import Genotypes
from eigensweep.quasispecies.sequences.operator import Product, copying, miscopying, single_changes
from eigensweep.spelling import option

LEAST_BALANCE = 1e-8  # a steeper scaling would magnify rounding too much


@dataclass(frozen=True)
class Operator:
    """A = root·M·root + diagonal, at one mutation rate. No diagonal stands for zeros.

    The model's matrix W is similar to unit·A + offset. A reversible M is scaled to be `symmetric`.
    """

    rate: float
    mutate: Product
    root: Floats
    diagonal: Floats | None
    unit: float
    offset: float
    symmetric: bool
    exact_copy: Callable[[], float | Floats]
    """The diagonal of M."""
    single_root: Floats | None
    """The root in single precision, if that will do."""
    weights: Floats | None
    """How much each entry of the Perron vector y counts towards the frequencies."""
    yields: Floats | None
    """The frequencies are yields·M·root·y/(λ - diagonal)."""

    @cached_property
    def single(self) -> Operator:
        """The same in single precision."""
        assert self.single_root is not None
        if self.diagonal is None:
            return replace(self, root=self.single_root)
        with np.errstate(over="ignore"):  # the solver notices, and goes back to double precision
            diagonal = self.diagonal.astype(self.single_root.dtype)
        return replace(self, root=self.single_root, diagonal=diagonal)

    def value[Value: (float, Floats)](self, eigenvalue: Value) -> Value:
        """The eigenvalue of W, for one of A."""
        return self.unit * eigenvalue + self.offset

    def product(self, y: Floats) -> Floats:
        out = np.empty_like(y)
        self.mutate(out, self.root, y)
        out *= self.root
        return out if self.diagonal is None else out + self.diagonal * y

    def power(self, exponent: int) -> Operator:
        """A to this power, if it has no diagonal."""
        squares = cache(lambda single: (self.single if single else self).root ** 2)

        def mutate(out: Floats, weight: Floats, x: Floats) -> None:
            target, source = (out, np.empty_like(out))[:: 1 if exponent % 2 else -1]
            self.mutate(target, weight, x)
            for _ in range(exponent - 1):
                target, source = source, target
                self.mutate(target, squares(x.itemsize == 4), source)

        return replace(self, mutate=mutate)

    def own_growth(self) -> Floats:
        """The diagonal of A."""
        return self.exact_copy() * self.root**2 + (0 if self.diagonal is None else self.diagonal)


class SequenceModel:
    """A landscape in one convention: all that does not depend on the mutation rate."""

    def __init__(self, landscape: Genotypes, convention: Convention) -> None:
        if landscape.missing is not None and convention == "crow-kimura":
            raise InputError(
                f"convention: in {convention!r} a fitness of zero is not lethal, and genotypes "
                f"are missing: give their growth rate with {option('missing')}, or use 'eigen'."
            )
        self.landscape, self.convention, self.sites = landscape, convention, landscape.varying
        self.fitness = landscape.by_state(landscape.fitness)
        self.mortality = landscape.by_state(landscape.mortality)
        self.size = self.fitness.size
        loses = convention == "eigen" and any(site.loses for site in self.sites)
        self.unmeasured_classes = landscape.length + 1 if loses else 0
        balances = [site.balance for site in self.sites if site.balance is not None]
        least = math.prod(balance.min() for balance in balances)
        self.symmetric = len(balances) == len(self.sites) and bool(least >= LEAST_BALANCE)
        skewed = self.symmetric and least < 1 - 1e-12
        self.balance = _over_sites(np.multiply, balances) if skewed else None
        self._outflows = [-site.generator().diagonal() for site in self.sites]
        self.is_even = all(np.ptp(each) <= 1e-15 * each.max() for each in self._outflows)
        """Whether all states are as likely to mutate."""

    def check_rates(self, mutation_rate: ArrayLike) -> Floats:
        check_fitness(self.fitness, self.convention)
        return check_rates(mutation_rate, self.landscape.fastest, self.convention)

    @cached_property
    def growth(self) -> Floats:
        return self.fitness - self.mortality

    @cached_property
    def unit(self) -> float:
        return float(self.fitness.max()) if self.convention == "eigen" else 1.0

    @cached_property
    def root(self) -> Floats:
        root = aligned(1, self.size)[0]
        return np.sqrt(self.fitness / self.unit if self.convention == "eigen" else 1, out=root)

    @cached_property
    def single_root(self) -> Floats:
        """Roots too small to count are zero, as subnormal numbers slow some processors."""
        single = aligned(1, self.size, np.float32)[0]
        return np.multiply(self.root, self.root > 1e-9, out=single)

    def miscopied(self, rate: float) -> Floats:
        """The chance of any mutation in a copy, or Crow and Kimura's rate. One, or one a state."""
        if self.convention == "crow-kimura":
            states = slice(1 if self.is_even else None)
            return rate * _over_sites(np.add, (each[states] for each in self._outflows))
        return -np.expm1(self._log_exact_copy(rate))

    def exact_copy(self, rate: float) -> Floats:
        return (
            np.zeros(1) if self.convention == "crow-kimura" else np.exp(self._log_exact_copy(rate))
        )

    def _log_exact_copy(self, rate: float) -> Floats:
        logs = [s.mutation.log_exact_copy(rate * s.rate)[s.states] for s in self.sites]
        return (
            np.array([sum(log[0] for log in logs)]) if self.is_even else _over_sites(np.add, logs)
        )

    def pressure(self, rate: float) -> float:
        """About the most mutants that a state can give rise to, in a unit of time."""
        return self.unit * rate * sum(each.max() for each in self._outflows)

    def changes(self, rate: float) -> Product:
        """M without its diagonal."""
        build = single_changes if self.convention == "crow-kimura" else miscopying
        return build(self.sites, rate, balanced=self.symmetric)

    def diagonal(self, rate: float) -> Floats:
        """What the convention adds to the diagonal: one number, or one for each state."""
        if self.convention == "crow-kimura":
            return self.growth - self.miscopied(rate)
        if self.convention == "kozyrev":
            return (self.fitness - 1) * self.exact_copy(rate) - self.mortality
        return -self.mortality

    def at(self, rate: float, *, balanced: bool = True) -> Operator:
        added, symmetric = self.diagonal(rate), self.symmetric and balanced
        offset = float(added.max())
        build = single_changes if self.convention == "crow-kimura" else copying
        return Operator(
            rate=rate,
            mutate=build(self.sites, rate, balanced=symmetric),
            root=self.root,
            diagonal=None if added.min() == offset else (added - offset) / self.unit,
            unit=self.unit,
            offset=offset,
            symmetric=symmetric,
            exact_copy=lambda: self.exact_copy(rate),
            single_root=self.single_root,
            weights=self.balance,
            yields=self.balance,
        )


def _over_sites(join: np.ufunc, sites: Iterable[Floats]) -> Floats:
    """A flat array over all states, from one value for each state of each site."""
    return reduce(lambda rest, site: join.outer(site, rest).ravel(), list(sites)[::-1])


def aligned(rows: int, size: int, dtype: DTypeLike = np.float64) -> Floats:
    """Uninitialised rows that start on cache lines, and do not compete for the same ones."""
    stride = 16 * (size // 16 + 5)
    memory = np.empty(rows * stride + 16, dtype)
    first = -memory.ctypes.data % 64 // memory.itemsize
    return memory[first : first + rows * stride].reshape(rows, stride)[:, :size]
