"""IRAS as the paper writes it, with dense matrices: the oracle for the tuned code."""

import numpy as np
from scipy.linalg import eigh


def reweighted(covariance, surrogate, theta):
    """The inverse form from the proof of Proposition 2, not eq. (13)."""
    change = 1 / (theta @ covariance @ theta) - 1 / (theta @ surrogate @ theta)
    return np.linalg.inv(np.linalg.inv(surrogate) + change * np.outer(theta, theta))


def step(covariance, surrogate, theta):
    after = eigh(covariance, reweighted(covariance, surrogate, theta))[1][:, 0]
    return after / np.linalg.norm(after)


def angle(theta, direction):
    along = theta @ direction
    return np.arctan2(np.linalg.norm(theta - along * direction), abs(along))


def random_basis(size, rng):
    return np.linalg.qr(rng.standard_normal((size, size)))[0]


def random_covariance(size, rng):
    basis = random_basis(size, rng)
    return basis * rng.uniform(0.1, 3, size) @ basis.T
