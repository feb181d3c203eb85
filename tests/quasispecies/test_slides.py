"""Dynamics on landscapes, the Riccati flow and perturbation theory."""

import numpy as np
import pytest
from dense_quasispecies import dense_matrix
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from eigensweep.errors import InputError
from eigensweep.quasispecies import (
    ClassLandscape,
    SequenceLandscape,
    compare_perturbation,
    evolve,
    landscapes,
    perron_pair,
    projective_map,
    riccati_flow,
)

CONVENTIONS = ["eigen", "kozyrev", "crow-kimura"]
CLASSES = ClassLandscape([5, 1, 2, 0, 1], 3, [0.1, 2, 0, 0.3, 0])
FULL = SequenceLandscape.from_classes(CLASSES)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_dynamics_follow_the_matrix_exponential(convention):
    found = evolve(FULL, 0.1, [0, 0.5, 4], convention, start="1202", distribution=True)
    matrix = dense_matrix(FULL, 0.1, convention)
    expected = np.array([expm(matrix * t)[:, FULL.index("1202")] for t in (0, 0.5, 4)])
    expected /= expected.sum(axis=1, keepdims=True)
    assert_allclose(found.distribution, expected, atol=1e-12)
    assert_allclose(found.mean_fitness, expected @ matrix.sum(axis=0), atol=1e-11)


@pytest.mark.parametrize("start", ["master", "uniform"])
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_classes_move_as_the_full_space_does(convention, start):
    by_class, full = (
        evolve(each, 0.1, [1, 9], convention, start=start) for each in (CLASSES, FULL)
    )
    assert_allclose(by_class.class_frequency, full.class_frequency, rtol=1e-10)


def test_classes_have_no_distribution_of_genotypes_to_store():
    with pytest.raises(InputError, match="distribution: is no option for classes"):
        evolve(CLASSES, 0.1, 1, distribution=True)


def test_one_generation_from_the_master_is_binomial():
    found = evolve(SequenceLandscape.single_peak(5), 0.2, 1, discrete=True)
    assert_allclose(found.mean_distance, 1)
    assert_allclose(found.distance_variance, 0.8)


def test_the_flow_solves_the_riccati_equation():
    a = np.random.default_rng(0).normal(size=(4, 4))

    def slope(_, x):
        return a[1:, 0] + a[1:, 1:] @ x - x * a[0, 0] - x * (a[0, 1:] @ x)

    expected = solve_ivp(slope, (0, 0.5), [0.1, 0, 0.3], rtol=1e-11, atol=1e-12).y[:, -1]
    assert_allclose(riccati_flow(a, [0.1, 0, 0.3], [0.2, 0.5])[-1], expected, rtol=1e-8)


def test_the_map_and_the_flow_tend_to_the_perron_vector():
    a, x = np.random.default_rng(0).random((3, 3)), np.array([4.0, 0.5])
    assert_allclose(projective_map(a, x), (a[1:, 0] + a[1:, 1:] @ x) / (a[0, 0] + a[0, 1:] @ x))
    vector = perron_pair(a).vector
    assert_allclose(projective_map(a, x, 300), vector[1:] / vector[0], rtol=1e-10)
    assert_allclose(riccati_flow(a, x, 1e6)[0], vector[1:] / vector[0], rtol=1e-10)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_equation_4_is_the_same_on_classes_and_right_at_distance_one(convention):
    by_class, full = (compare_perturbation(each, 1e-5, convention) for each in (CLASSES, FULL))
    assert_allclose(by_class.first_order_frequency, full.first_order_frequency, rtol=1e-9)
    assert_allclose(by_class.estimated_mean_fitness, full.estimated_mean_fitness)
    assert_allclose(full.first_order_frequency[0, 1], full.class_frequency[0, 1], rtol=1e-3)


@pytest.mark.parametrize("convention", ["eigen", "kozyrev"])
def test_equation_4_is_three_times_too_small_at_distance_two(convention):
    found = compare_perturbation(landscapes.single_peak(10, 2), 1e-7, convention)
    assert (found.class_frequency / found.first_order_frequency)[0, 2] == pytest.approx(3, rel=1e-4)
