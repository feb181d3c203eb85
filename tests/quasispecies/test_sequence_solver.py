import csv
import threading
from unittest.mock import patch

import numba
import numpy as np
import pytest
from dense_quasispecies import dense_equilibrium, dense_matrix
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eigensweep.errors import InputError
from eigensweep.quasispecies import (
    ClassLandscape,
    SequenceLandscape,
    Status,
    landscapes,
    scan,
    transition_bias,
)
from eigensweep.quasispecies.protocol import ScanOptions
from eigensweep.quasispecies.sequences import krylov
from eigensweep.quasispecies.sequences import solver as sequence_solver
from eigensweep.quasispecies.sequences.genotypes import distances
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.recurrence import Recurrence

CONVENTIONS = ["eigen", "kozyrev", "crow-kimura"]
full = SequenceLandscape.from_classes
REFERENCE = {
    "peak_tiny": landscapes.single_peak(4),
    "peak_protein": landscapes.single_peak(4, alphabet_size=20),
    "peak_q_below_1_over_k": landscapes.single_peak(6),
    "peak_lethal_background": landscapes.single_peak(10, 10, 0),
    "peak_mortality": landscapes.single_peak(10, peak_mortality=0.5, background_mortality=0.1),
    "peak20_threshold": landscapes.single_peak(20),
    "kozyrev_peak_tiny": landscapes.single_peak(4),
    "kozyrev_peak20": landscapes.single_peak(20),
    "multiplicative16": landscapes.multiplicative(16, 0.5),
}


@pytest.mark.parametrize("case", REFERENCE)
def test_reference_rows(case, real_data):
    with (real_data / "quasispecies-reference.csv").open() as table:
        row = next(row for row in csv.DictReader(table) if row["case"] == case)
    found = scan(full(REFERENCE[case]), float(row["mu_per_site"]), row["convention"])
    assert found.mean_fitness.item() == pytest.approx(float(row["mean_fitness"]), rel=1e-12)
    assert found.master_frequency.item() == pytest.approx(float(row["master_frequency"]), rel=1e-8)
    assert found.mean_distance.item() == pytest.approx(float(row["mean_hamming"]), rel=1e-8)


@given(
    st.lists(st.integers(2, 5), min_size=1, max_size=3) | st.just([2] * 6) | st.just([3, 1, 2]),
    st.sampled_from(CONVENTIONS),
    st.floats(0.02, 0.95),
    st.booleans(),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_any_small_model_matches_the_dense_matrix(shape, convention, rate, deaths, rounds, seed):
    rng = np.random.default_rng(seed)
    fitness = rng.uniform(1, 3, shape) * (rng.random(shape) > 0.2)
    fitness.flat[0] = 40
    mortality = rng.uniform(0, 0.2, shape) if deaths else 0.3
    landscape = SequenceLandscape(fitness, mortality, site_rates=rng.uniform(0.3, 1, len(shape)))
    first, second, expected = dense_equilibrium(landscape, rate, convention)
    with patch.object(krylov, "SINGLE_SIZE", 0 if rounds else 2**15):
        found = scan(landscape, rate, convention, distribution=True, spectral_gap=True)
    found = found.isel(mutation_rate=0)
    assert (found.status, found.rare_resolved) == (Status.CONVERGED, 1)
    assert found.mean_fitness == pytest.approx(first, abs=1e-11)
    assert found.spectral_gap == pytest.approx(first - second, abs=1e-8)
    assert_allclose(found.distribution, expected, atol=1e-11)
    assert_allclose(
        found.class_frequency[:2],
        np.bincount(distances(shape, [0] * len(shape)), expected)[:2],
        atol=1e-11,
    )
    share = expected[expected > 0]
    assert found.entropy == pytest.approx(-share @ np.log(share), abs=1e-9)
    assert found.participation_ratio == pytest.approx(1 / (share @ share))
    assert_allclose(found.commonest_frequency, np.sort(expected)[::-1][:5], rtol=1e-6, atol=1e-11)
    assert found.most_frequent == landscape.genotype(expected.argmax())


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("symmetric", [True, False])
def test_substitution_matrices(convention, symmetric):
    rng = np.random.default_rng(2)
    substitution = transition_bias(5) if symmetric else rng.random((4, 4))
    fitness = rng.uniform(0, 3, (4,) * 4)
    landscape = SequenceLandscape(fitness, 0.5, substitution=substitution, site_rates=[1, 2, 1, 3])
    first, _, expected = dense_equilibrium(landscape, 0.04, convention)
    found = scan(landscape, 0.04, convention, distribution=True)
    assert found.mean_fitness.item() == pytest.approx(first, rel=1e-11)
    assert_allclose(found.distribution[0], expected, rtol=1e-6)


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize(
    "classes",
    [
        landscapes.two_peaks(13),
        landscapes.mesa(7, 2, alphabet_size=3),
        ClassLandscape(np.linspace(3, 1, 13) ** 2, 2, np.linspace(0, 0.5, 13)),
    ],
)
def test_dense_scans_match_the_class_solver(classes, convention):
    rates = np.random.default_rng(0).permutation(np.linspace(0.002, 0.7, 80))
    found, exact = scan(full(classes), rates, convention), scan(classes, rates, convention)
    assert not found.status.any()
    assert found.residual.max() < 1e-10
    assert_allclose(found.mean_fitness, exact.mean_fitness, rtol=1e-11, atol=1e-12)
    assert_allclose(found.entropy, exact.entropy, atol=1e-5)
    assert_allclose(found.participation_ratio, exact.participation_ratio, rtol=1e-6)
    wrong = np.abs(found.class_frequency - exact.class_frequency).sum("distance")
    assert wrong.max() < 1e-7
    assert found.class_frequency.min() >= 0


@pytest.mark.parametrize("rates", [np.linspace(0.001, 0.03, 30), [0.03, 0.001, 0.008, 0.002]])
def test_trap_the_branch_is_right_in_any_order(rates):
    classes = landscapes.two_peaks(20)
    assert_allclose(
        scan(full(classes), rates).mean_fitness, scan(classes, rates).mean_fitness, rtol=1e-11
    )


def test_trap_a_peak_that_wins_only_in_a_narrow_window_is_found():
    shape = (2,) * 15
    fitness = np.ones(2**15)
    for centre, height, shoulder in [(0, 10, 1), (0b11111111, 9.97, 7), (2**15 - 2**5, 9.8, 9.1)]:
        distance = distances(shape, np.unravel_index(centre, shape))
        fitness[distance == 1], fitness[distance == 0] = shoulder, height
    landscape, rates = SequenceLandscape(fitness.reshape(shape)), np.linspace(1e-4, 0.2, 200)
    dense = scan(landscape, rates)
    assert len(set(dense.most_frequent.values)) == 3
    assert_allclose(dense.mean_fitness[:29], scan(landscape, rates[:29]).mean_fitness, rtol=1e-12)


@pytest.mark.parametrize("rate", [1e-8, 0.001, 0.02])
@pytest.mark.parametrize("classes", [landscapes.multiplicative(16, 0.5), landscapes.two_peaks(14)])
def test_trap_rare_genotypes_are_right(classes, rate):
    found = scan(full(classes), rate, distribution=True)
    distance = distances((2,) * classes.length, [0] * classes.length)
    expected = (scan(classes, rate).class_frequency[0].values / np.bincount(distance))[distance]
    assert found.rare_resolved.item()
    assert_allclose(found.distribution[0], expected, rtol=1e-6)


def test_trap_lethal_genotypes_hold_part_of_the_population():
    found = scan(SequenceLandscape.single_peak(12, 10, 0), 0.02)
    assert found.master_frequency.item() == pytest.approx(0.98**12, rel=1e-12)


def test_trap_the_greatest_modulus_may_be_a_negative_eigenvalue():
    landscape = SequenceLandscape(np.random.default_rng(1).uniform(1, 2, (2,) * 5), 5.0)
    values = np.linalg.eigvals(dense_matrix(landscape, 0.9)).real
    assert -values.min() > abs(values.max())
    assert scan(landscape, 0.9).mean_fitness.item() == pytest.approx(values.max(), rel=1e-12)


def test_ties_are_reported():
    fitness = np.random.default_rng(0).uniform(1, 2, (2,) * 12)
    fitness.flat[0] = 5
    mirrored = np.maximum(fitness, np.flip(fitness))
    found = scan(SequenceLandscape(mirrored), [0, 1e-7, 1e-3, 0.2])
    assert found.status.values.tolist() == [Status.NOT_UNIQUE] * 3 + [Status.CONVERGED]
    assert_allclose(found.mean_fitness[:2], 5, rtol=1e-5)
    assert found.master_frequency[:3].isnull().all()


def test_sterile_genotypes_that_outlive_the_rest_win():
    found = scan(SequenceLandscape([[1, 1], [1, 0]], [[3, 3], [3, 0.5]]), 0.1)
    assert (found.mean_fitness.item(), found.most_frequent.item()) == (-0.5, "11")


@pytest.mark.parametrize("fitness", [1e-9, 1e-20, 1e-60])
def test_nearly_sterile_genotypes_that_outlive_the_rest_win(fitness):
    landscape = SequenceLandscape([[1, 1], [1, fitness]], [[3, 3], [3, 0.5]])
    found = scan(landscape, 0.1, distribution=True).isel(mutation_rate=0)
    # To first order, the others are the winner's few offspring and their descendants.
    matrix = dense_matrix(landscape, 0.1)
    others = np.linalg.solve(-0.5 * np.eye(3) - matrix[:3, :3], matrix[:3, 3])
    assert found.mean_fitness == pytest.approx(matrix[3] @ [*others, 1], abs=1e-14)
    assert_allclose(found.distribution, [*others, 1], rtol=1e-6)


def test_a_flat_landscape_is_filled_evenly():
    found = scan(SequenceLandscape(np.full((2,) * 12, 1e200)), np.linspace(0.01, 0.5, 31))
    assert_allclose(found.mean_fitness, 1e200)
    assert_allclose(found.participation_ratio, 4096)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_large_spaces_need_few_steps_in_double_precision(convention, monkeypatch):
    advance, precise = Recurrence.advance, []
    monkeypatch.setattr(
        Recurrence, "advance", lambda *a: (precise.append(not a[0].is_single), advance(*a))
    )
    classes = landscapes.multiplicative(16, 0.1)
    found, exact = scan(full(classes), 0.02, convention), scan(classes, 0.02, convention)
    assert sum(precise) <= 4 < len(precise) / 4
    assert found.residual.item() < 1e-10
    assert_allclose(found.class_frequency, exact.class_frequency, atol=1e-8)


@pytest.mark.parametrize(
    ("unit", "rate", "convention"),
    [(1e60, 0.1, "kozyrev"), (1e20, 0.1, "crow-kimura"), (1, 0.9999, "eigen")],
)
def test_numbers_past_single_precision_are_solved_in_double(unit, rate, convention, monkeypatch):
    landscape = SequenceLandscape(unit * landscapes.house_of_cards(15).fitness)
    found = scan(landscape, rate, convention)
    monkeypatch.setattr(krylov, "SINGLE_SIZE", 2**16)
    assert found.status.item() == Status.CONVERGED
    assert found.identical(scan(landscape, rate, convention))


def test_trap_the_branch_is_right_just_beside_a_crossing():
    classes = landscapes.two_peaks(18)
    low, high = 0.001, 0.05
    for _ in range(25):
        middle = (low + high) / 2
        ordered = scan(classes, middle).mean_distance.item() < 9
        low, high = (middle, high) if ordered else (low, middle)
    rates = low * (1 + np.array([-1e-2, -1e-3, -1e-4, 1e-4, 1e-3, 1e-2]))
    found, exact = scan(full(classes), rates), scan(classes, rates)
    assert (exact.mean_distance < 9).values.tolist() == [True] * 3 + [False] * 3
    assert_allclose(found.mean_distance, exact.mean_distance, rtol=1e-6)


@pytest.mark.parametrize(("length", "error"), [(12, 1e-14), (15, 1e-10)])
def test_little_memory_changes_nothing(length, error, monkeypatch):
    landscape = landscapes.nk(length, 3)
    roomy = scan(landscape, 0.01)
    monkeypatch.setattr(krylov, "SPARE_BYTES", 0)
    assert_allclose(
        scan(landscape, 0.01).class_frequency,
        roomy.class_frequency,
        atol=error,
    )


@pytest.mark.parametrize(("memory", "threaded"), [(1e12, True), (2e8, False)])
def test_threads_are_used_as_far_as_memory_allows(memory, threaded, monkeypatch):
    monkeypatch.setattr(numba, "get_num_threads", lambda: 4)
    monkeypatch.setattr(sequence_solver, "machine_bytes", lambda: memory)
    solver = sequence_solver.SequenceSolver(
        SequenceModel(landscapes.nk(15, 1), "eigen"), ScanOptions()
    )
    threads = solver.map(lambda _: threading.current_thread(), range(4))
    assert (threading.current_thread() not in threads) == threaded


def test_running_out_of_steps_is_reported(monkeypatch):
    monkeypatch.setattr(krylov, "MAX_STEPS", 5)
    found = scan(landscapes.nk(8, 3), 0.01)
    assert found.status.item() == Status.NOT_CONVERGED
    assert found.mean_fitness.isnull().all()


def test_an_nk_site_interacts_with_its_neighbours_alone():
    fitness = landscapes.nk(6, 1).fitness
    assert np.abs(np.diff(np.diff(fitness, axis=0), axis=2)).max() < 1e-15
    assert np.abs(np.diff(np.diff(fitness, axis=0), axis=5)).min() > 1e-6


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: SequenceLandscape.single_peak(17, alphabet_size=4), "memory limit"),
        (lambda: SequenceLandscape(np.ones((2, 2)), [1, 2]), "mortality"),
        (lambda: SequenceLandscape(np.ones((2, 3)), substitution=np.ones((2, 2))), "substitution"),
        (lambda: scan(SequenceLandscape([1, 2]), 0.1, distribution="no"), "True or False"),
        (lambda: scan(SequenceLandscape([1, -1]), 0.1), "negative"),
        (lambda: scan(SequenceLandscape([1, 2], site_rates=3), 0.5), "fastest site"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("rate", [1e-5, 1e-3])
def test_a_neutral_network_is_resolved_or_says_that_it_is_not(rate):
    landscape = SequenceLandscape(np.random.default_rng(3).integers(1, 4, (2,) * 6))
    power = (dense_matrix(landscape, rate, "kozyrev")).astype(np.longdouble)
    for _ in range(48):
        power = power @ power / power.max() ** 2
    found = scan(landscape, rate, "kozyrev", distribution=True)
    error = np.abs(found.distribution[0].values * power.sum() / power.sum(axis=1) - 1).max()
    assert error < 1e-6 or (rate < 1e-3 and not found.rare_resolved.item())
