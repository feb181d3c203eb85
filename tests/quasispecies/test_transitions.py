import numpy as np
import pytest
from dense_quasispecies import dense_equilibrium
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from eigensweep.io.landscapes import read_landscape
from eigensweep.quasispecies import (
    ClassLandscape,
    SequenceLandscape,
    find_transitions,
    landscapes,
    scan,
    single_peak_threshold,
)

full = SequenceLandscape.from_classes


def located(landscape, rates):
    return find_transitions(landscape, scan(landscape, rates))


@pytest.mark.parametrize("rates", [[0, 0.45], np.geomspace(0.4, 1e-4, 50)])
def test_the_threshold_is_the_steepest_point_whatever_the_grid(rates):
    classes = landscapes.single_peak(12)
    steepest = minimize_scalar(
        lambda rate: -np.diff(scan(classes, [rate - 1e-5, rate + 1e-5]).mean_distance).item(),
        bounds=(0.15, 0.22),
    ).x
    found = located(full(classes), rates)
    assert found.transition_kind.values.tolist() == ["threshold"]
    assert found.threshold.item() == pytest.approx(steepest, rel=1e-4)


def test_a_long_sequence_meets_the_analytic_threshold():
    found = located(landscapes.single_peak(100), [0, 0.05])
    assert found.threshold.item() == pytest.approx(single_peak_threshold(100), rel=0.01)


@pytest.mark.parametrize("form", [full, lambda classes: classes])
@pytest.mark.parametrize("cost", [0.05, 0.5, 1])
def test_a_multiplicative_landscape_has_none(form, cost):
    found = located(form(landscapes.multiplicative(6, cost, alphabet_size=3)), [0, 0.6])
    assert found.sizes["transition"] == 0
    assert np.isnan(found.threshold)


def test_the_flattest_takes_over_at_the_same_rate_in_both_solvers():
    classes = landscapes.two_peaks(12)
    by_class, by_sequence = located(classes, [0, 0.05]), located(full(classes), [0, 0.05])
    takeover = by_sequence.isel(transition=by_sequence.transition_kind == "takeover")
    assert (takeover.transition_before, takeover.transition_after) == ("0" * 12, "1" * 12)
    np.testing.assert_allclose(by_sequence.transition_rate, by_class.transition_rate, rtol=1e-5)


def test_genotypes_are_equally_common_at_each_takeover():
    landscape = SequenceLandscape(np.random.default_rng(0).random((2,) * 7))
    found = located(landscape, [1e-3, 0.4])
    takeovers = found.isel(transition=found.transition_kind == "takeover")
    assert takeovers.sizes["transition"] > 0
    for _, each in takeovers.groupby("transition_rate"):
        *_, shares = dense_equilibrium(landscape, each.transition_rate.item())
        for name in (each.transition_before.item(), each.transition_after.item()):
            assert shares[landscape.index(name)] == pytest.approx(shares.max(), rel=1e-4)


def takeovers_of(landscape, rates):
    """Their rates, after a check that they chain up and agree with the scan's own table."""
    scanned = scan(landscape, rates)
    found = find_transitions(landscape, scanned)
    found = found.isel(transition=found.transition_kind == "takeover")
    chain = [*found.transition_before.values, *found.transition_after.values[-1:]]
    assert chain[1:] == found.transition_after.values.tolist()
    clear = scanned.commonest_frequency[:, 0] > (1 + 1e-6) * scanned.commonest_frequency[:, 1]
    leaders = scanned.most_frequent[clear]
    reigns = np.searchsorted(found.transition_rate, leaders.mutation_rate)
    assert (np.array(chain or leaders[:1])[reigns] == leaders.values).all()
    return found.transition_rate.values


def test_no_genotype_takes_over_where_binary_sites_turn_uniform(real_data):
    landscape = read_landscape(real_data / "landscapes" / "Centurion2019.csv")
    unnamed = SequenceLandscape(landscape.fitness)  # with the letters seen, and no others
    assert takeovers_of(unnamed, np.linspace(0.005, 0.5, 100)).max() < 0.3


def test_slow_takeovers_keep_the_chain_whole(real_data):
    landscape = read_landscape(real_data / "landscapes" / "Moulana2022_ACE2.csv")
    rates = takeovers_of(landscape, np.linspace(0.005, 0.5, 100))
    assert rates[1:3] == pytest.approx([0.385, 0.43], abs=0.003)


@settings(max_examples=8)
@given(st.sampled_from([(2,) * 7, (3, 2, 2, 2), (4, 4, 4)]), st.booleans(), st.integers(0, 10**6))
def test_takeovers_chain_up_on_any_landscape(shape, tied, seed):
    fitness = np.random.default_rng(seed).uniform(0.5, 3, shape)
    takeovers_of(SequenceLandscape(fitness.round() if tied else fitness), np.linspace(0, 0.5, 26))


def test_a_class_of_equally_common_genotypes_takes_over_once():
    classes = ClassLandscape([10, 0, 0, 9.9, 9.9, 0, 0, 0, 0])
    by_class = located(classes, [0.001, 0.2])
    expected = by_class.transition_rate[by_class.transition_kind == "takeover"]
    assert expected.size > 0
    assert takeovers_of(full(classes), [0.001, 0.2]) == pytest.approx(expected.values, rel=1e-5)


@pytest.mark.parametrize("rates", [[0, 0.14], [0, 0.5], np.linspace(0, 0.14, 141)])
def test_a_plateau_s_own_melting_is_a_second_threshold(rates):
    found = located(landscapes.two_peaks(30, 17, 12.2), rates)
    thresholds = found.transition_rate[found.transition_kind == "threshold"]
    assert thresholds.values == pytest.approx([0.0573837, 0.0986], rel=1e-3)
