"""The three ways to build the matrix of Eigen's model from fitness P, mortality D and mutation.

With M the mutation matrix and Q the chance of an exact copy:

- "eigen": M diag(P) - diag(D)
- "kozyrev", eq. (2) as written: M + diag((P - 1)Q - D), so mutants arise without the factor P
- "crow-kimura": diag(P - D), with mutation at rate μ per site in parallel to reproduction
"""

import numpy as np

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.limits import FITNESS, Convention, check_convention

FITNESS_SCALES: dict[Convention, str] = {
    "eigen": "Fitness is a number of copies, on a linear scale, and zero is lethal.",
    "kozyrev": "Fitness multiplies the exact copies alone, on a linear scale.",
    "crow-kimura": "Fitness is a Malthusian growth rate, and mutation runs in parallel.",
}


def check_fitness(fitness: Floats, convention: Convention) -> None:
    """Refuse a fitness that makes no sense in the convention."""
    check_convention(convention)
    if convention != "crow-kimura":
        as_floats(fitness, "fitness", FITNESS)
    if convention == "eigen" and not np.any(fitness):
        raise InputError("fitness: is zero everywhere: at least one type has to reproduce.")


def split_matrix(
    fitness: Floats, mortality: Floats, exact_copy: float, convention: Convention
) -> tuple[Floats, Floats]:
    """(f, d) such that the model's matrix is M diag(f) + diag(d).

    For "crow-kimura", M is the generator of mutation, whose columns sum to zero.
    """
    if convention == "eigen":
        return fitness, -mortality
    growth = (fitness - 1) * exact_copy if convention == "kozyrev" else fitness
    return np.ones_like(fitness), growth - mortality
