"""Eigen's model as a plain dense matrix: the oracle for the matrix-free solver."""

from decimal import Decimal, localcontext
from functools import reduce

import numpy as np


def dense_matrix(landscape, rate, convention="eigen"):
    shape, sites = landscape.fitness.shape, []
    for size, factor in zip(shape, landscape.site_rates, strict=True):
        even = (1 - np.eye(size)) / max(size - 1, 1)
        changes = even if landscape.substitution is None else landscape.substitution
        sites.append(rate * factor * (changes - np.diag(changes.sum(axis=0))))
    fitness = landscape.fitness.ravel()
    deaths = np.diag(np.broadcast_to(landscape.mortality, shape).ravel())
    if convention == "crow-kimura":
        mutation = reduce(
            lambda a, b: np.kron(a, np.eye(len(b))) + np.kron(np.eye(len(a)), b), sites
        )
        return np.diag(fitness) + mutation - deaths
    mutation = reduce(np.kron, [np.eye(len(site)) + site for site in sites])
    if convention == "kozyrev":
        return mutation + np.diag((fitness - 1) * mutation.diagonal()) - deaths
    return mutation * fitness - deaths


def dense_equilibrium(landscape, rate, convention="eigen"):
    """The two greatest eigenvalues, and the frequencies."""
    values, vectors = np.linalg.eig(dense_matrix(landscape, rate, convention))
    second, first = np.argsort(values.real)[-2:]
    return (
        values[first].real,
        values[second].real,
        (vectors[:, first] / vectors[:, first].sum()).real,
    )


def precise_equilibrium(matrix, precision=np.longdouble):
    """The Perron vector by squaring. Every entry is right to the precision over the gap."""
    power = matrix.astype(precision)
    power += np.eye(len(power)) * (np.abs(power).max() / 8 - min(power.diagonal().min(), 0))
    for _ in range(56):
        power /= power.max()
        power = power @ power
    return np.float64(power.sum(axis=1) / power.sum())


def exact_equilibrium(landscape, rate):
    """The same in 100 digits, for Eigen's convention. The matrix is built in that precision too."""
    with localcontext(prec=100):
        exact, sites = np.vectorize(Decimal, otypes=[object]), []
        for size in landscape.fitness.shape:
            given = landscape.substitution
            changes = exact(1 - np.eye(size)) / (size - 1) if given is None else exact(given)
            changes *= Decimal(rate)
            sites.append(changes + np.diag(1 - changes.sum(axis=0)))
        power = reduce(np.kron, sites) * exact(landscape.fitness.ravel())
        for _ in range(170):
            power = power @ power
            power /= power.max()
        return (power.sum(axis=1) / power.sum()).astype(float)
