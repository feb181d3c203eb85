"""The matrix of Eigen's model on the full sequence space."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse.linalg import LinearOperator

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.conventions import check_model, split_matrix
from eigensweep.quasispecies.limits import MUTATION_PROBABILITY, Convention
from eigensweep.quasispecies.sequences.genotypes import Genotypes
from eigensweep.quasispecies.sequences.operator import Product, copying, single_changes


@dataclass(frozen=True)
class Operator:
    """W = unit·(M diag(root²) + diag(diagonal)) + offset, at one mutation rate.

    No diagonal stands for zeros. If M is symmetric, the solvers work with the symmetric matrix
    A = root·M·root + diagonal, whose Perron vector is y = root·x.
    """

    mutate: Product
    root: Floats
    diagonal: Floats | None
    unit: float
    offset: float
    exact_copy: float
    """The diagonal of M."""
    rough_root: Floats

    @cached_property
    def rough(self) -> "Operator":
        """The same in single precision."""
        if self.diagonal is None:
            return replace(self, root=self.rough_root)
        with np.errstate(over="ignore"):  # the solver notices, and goes back to double precision
            diagonal = self.diagonal.astype(self.rough_root.dtype)
        return replace(self, root=self.rough_root, diagonal=diagonal)

    def value(self, eigenvalue: float) -> float:
        """The eigenvalue of W, for one of A."""
        return self.unit * eigenvalue + self.offset

    def symmetric_product(self, y: Floats) -> Floats:
        out = np.empty_like(y)
        self.mutate(out, self.root, y)
        out *= self.root
        return out if self.diagonal is None else out + self.diagonal * y

    def own_growth(self) -> Floats:
        """The diagonal of A."""
        return self.exact_copy * self.root**2 + (0 if self.diagonal is None else self.diagonal)

    def non_negative(self) -> tuple[LinearOperator, float]:
        """(W + sI, s), with the least s ≥ 0 that leaves no negative entry."""
        shift = max(0.0, -self.value(self.own_growth().min()))
        weight = self.unit * self.root**2
        rest = self.offset + shift + (0 if self.diagonal is None else self.unit * self.diagonal)

        def product(x: Floats) -> Floats:
            x, out = np.ascontiguousarray(x.ravel(), dtype=float), np.empty(weight.size)
            self.mutate(out, weight, x)
            out += rest * x
            return np.maximum(out, 0, out=out) if shift and x.min() >= 0 else out

        return LinearOperator((weight.size, weight.size), product, dtype=np.float64), shift


class SequenceModel:
    """A landscape in one convention: all that does not depend on the mutation rate."""

    def __init__(self, landscape: Genotypes, convention: Convention) -> None:
        if landscape.missing is not None and convention == "crow-kimura":
            raise InputError(
                f"convention: in {convention!r} a fitness of zero is not lethal, and genotypes "
                "are missing: give their growth rate with --missing, or use 'eigen'."
            )
        self.landscape, self.convention = landscape, convention
        self.fitness = landscape.fitness.ravel()
        self.mortality = landscape.mortality.ravel()
        self.size = self.fitness.size
        given = landscape.substitution
        self.symmetric = given is None or np.allclose(given, given.T, rtol=1e-14, atol=0)

    def check_rates(self, mutation_rate: ArrayLike) -> Floats:
        rates = check_model(self.fitness, mutation_rate, self.convention)
        if self.convention != "crow-kimura":
            fastest = rates.max() * self.landscape.site_rates.max()
            MUTATION_PROBABILITY.check(fastest, "mutation_rate: at the fastest site")
        return rates

    @cached_property
    def growth(self) -> Floats:
        """Fitness, net of any differences in mortality."""
        return self.fitness - self.mortality if self.mortality.size > 1 else self.fitness

    @cached_property
    def unit(self) -> float:
        return float(self.fitness.max()) if self.convention == "eigen" else 1.0

    @cached_property
    def root(self) -> Floats:
        root = aligned(1, self.size)[0]
        return np.sqrt(self.fitness / self.unit if self.convention == "eigen" else 1, out=root)

    @cached_property
    def rough_root(self) -> Floats:
        """Roots too small to count are zero, as subnormal numbers slow some processors."""
        rough = aligned(1, self.size, np.float32)[0]
        return np.multiply(self.root, self.root > 1e-9, out=rough)

    def exact_copy(self, rate: float) -> float:
        if self.convention == "crow-kimura":
            return 0.0
        return math.prod((1 - rate * self.landscape.site_rates).tolist())

    def diagonal(self, exact_copy: float) -> Floats:
        """What the convention adds to the diagonal: one number, or one for each genotype."""
        return split_matrix(self.fitness, self.mortality, exact_copy, self.convention)[1]

    def at(self, rate: float) -> Operator:
        exact_copy = self.exact_copy(rate)
        added = self.diagonal(exact_copy)
        offset = float(added.max())
        diagonal = None if added.min() == offset else (added - offset) / self.unit
        if self.convention == "crow-kimura":
            mutate = single_changes(self.landscape, rate)
            offset -= rate * self.landscape.site_rates.sum()
        else:
            mutate = copying(self.landscape, rate)
        return Operator(mutate, self.root, diagonal, self.unit, offset, exact_copy, self.rough_root)


def aligned(rows: int, size: int, dtype: DTypeLike = np.float64) -> Floats:
    """Uninitialised rows that start on cache lines, and do not compete for the same ones."""
    stride = 16 * (size // 16 + 5)
    memory = np.empty(rows * stride + 16, dtype)
    first = -memory.ctypes.data % 64 // memory.itemsize
    return memory[first : first + rows * stride].reshape(rows, stride)[:, :size]
