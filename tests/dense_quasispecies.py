"""Eigen's model as a plain dense matrix: the oracle for the matrix-free solver."""

from functools import reduce

import numpy as np


def dense_matrix(landscape, rate, convention="eigen"):
    shape, sites = landscape.fitness.shape, []
    for size, factor in zip(shape, landscape.site_rates, strict=True):
        even = (1 - np.eye(size)) / max(size - 1, 1)
        changes = even if landscape.substitution is None else landscape.substitution
        sites.append(rate * factor * (changes - np.eye(size)))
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
