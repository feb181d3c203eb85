"""Where the gap is small: `converged` and `frequency_error` have to be true all the same."""

from unittest.mock import patch

import numpy as np
import pytest
from dense_quasispecies import dense_matrix, exact_equilibrium, precise_equilibrium
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import brentq

from eigensweep.quasispecies import ClassLandscape, SequenceLandscape, Status, scan
from eigensweep.quasispecies.sequences import krylov

full = SequenceLandscape.from_classes


def assert_true_by_class(classes, rates, convention="eigen"):
    found, exact = scan(full(classes), rates, convention), scan(classes, rates, convention)
    wrong = np.abs(found.class_frequency - exact.class_frequency).sum("distance")
    assert (found.status != Status.NOT_CONVERGED).all()
    assert not (wrong > found.frequency_error).any()
    assert_allclose(found.mean_fitness, exact.mean_fitness, rtol=2e-9)
    return found.status.values


def test_a_mixture_of_two_distant_peaks_is_no_equilibrium():
    classes = ClassLandscape([10] + [0.1] * 18 + [6, 6])
    assert assert_true_by_class(classes, 0.10429059517244 * np.array([1, 1 + 1e-6]))[1] == 0


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["eigen", "kozyrev", "crow-kimura"]))
def test_both_sides_of_a_crossing(seed, convention):
    rng = np.random.default_rng(seed)
    length = rng.integers(10, 17)
    shoulder = rng.uniform(9.3, 9.9)
    classes = ClassLandscape([10, *[rng.choice([0, 0.1, 1])] * (length - 2), shoulder, shoulder])

    def side(rate):
        return np.nan_to_num(scan(classes, rate, convention).mean_distance.item() - length / 3)

    offsets = 10 ** rng.uniform(-10, -4, 4) * [1, -1, 1, -1]
    rates = brentq(side, 1e-4, 0.4, xtol=1e-14) * (1 + np.array([*offsets, 1e-3, -1e-3]))
    assert not assert_true_by_class(classes, rates, convention)[-2:].any()


def test_a_small_gap_is_refined_until_it_converges():
    classes = ClassLandscape([10, *[1] * 5, 9, 9, 9], alphabet_size=4)
    crossing = brentq(lambda rate: scan(classes, rate).mean_distance.item() - 3, 1e-3, 0.1)
    offsets = np.geomspace(1e-5, 1e-3, 5)
    assert not assert_true_by_class(classes, crossing * (1 + np.r_[offsets, -offsets])).any()


@pytest.mark.parametrize("difference", [0, 1e-13, 1e-10, 1e-7])
def test_nearly_equal_twins(difference):
    classes = ClassLandscape([8, *[0.2] * 14, 8 * (1 - difference)])
    assert assert_true_by_class(classes, np.linspace(0.1, 0.3, 9))[-1] == Status.CONVERGED


@pytest.mark.parametrize("rounds", [False, True])
def test_a_crossing_without_reversibility(rounds):
    mutants = (np.indices((3,) * 3) < 2).sum(axis=0)
    fitness = np.select([mutants == 0, mutants == 1], [0.99, 0.8], 0.01)
    fitness[0, 0, 0] = 1
    landscape = SequenceLandscape(fitness, substitution=[[0, 1, 2], [2, 0, 1], [1, 2, 0]])

    def exact(rate):
        return precise_equilibrium(dense_matrix(landscape, rate))

    crossing = brentq(lambda rate: exact(rate)[0] - 0.5, 1e-4, 0.1)
    for rate in crossing * (1 + np.array([0, 1e-6, -1e-4])):
        with patch.object(krylov, "SINGLE_SIZE", 0 if rounds else 2**15):
            found = scan(landscape, rate, distribution=True, resolve_rare=False).squeeze()
        assert np.abs(found.distribution - exact(rate)).sum() <= found.frequency_error < 1e-6


def test_a_neutral_network_at_the_rates_of_bacteria():
    viable = np.random.default_rng(1).random(2**12) < 0.4
    degree = sum(viable[np.arange(2**12) ^ 1 << site].astype(int) for site in range(12))
    rates = np.array([1e-12, 1e-9, 1e-8])
    found = scan(
        SequenceLandscape(viable.reshape((2,) * 12)), rates, distribution=True, spectral_gap=True
    )
    assert_allclose(found.distribution.values @ degree, 5.720738, rtol=1e-7)
    assert np.ptp(found.spectral_gap.values / rates) < 1e-5


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.floats(-12, -4), st.booleans())
def test_weak_mutation_matches_a_hundred_digits(seed, log_rate, uneven):
    rng = np.random.default_rng(seed)
    shape = [(2,) * 4, (3, 3), (2,) * 3][seed % 3]
    fitness = [rng.integers(0, 3, shape), 1 + 1e-8 * rng.random(shape)][seed // 3 % 2]
    fitness.flat[:2] = fitness.max()
    spectrum = rng.lognormal(size=shape[:1] * 2) if uneven else None
    landscape = SequenceLandscape(fitness, substitution=spectrum)
    found = scan(landscape, 10**log_rate, distribution=True).squeeze()
    exact = exact_equilibrium(landscape, 10**log_rate)
    if found.status == Status.NOT_UNIQUE:  # two networks of one shape, and nothing else
        assert not uneven
        assert np.count_nonzero(fitness == fitness.max()) >= 4
    else:
        assert np.abs(found.distribution - exact).sum() <= found.frequency_error


def test_very_many_nearly_equal_peaks_at_a_low_rate():
    fitness = 1 - 1e-4 * np.random.default_rng(0).random((2,) * 14)
    found = scan(SequenceLandscape(fitness), 1e-12)
    assert found.master_frequency.item() == pytest.approx(1, abs=1e-5)
