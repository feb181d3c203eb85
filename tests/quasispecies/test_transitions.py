import numpy as np
import pytest
from dense_quasispecies import dense_equilibrium
from scipy.optimize import minimize_scalar

from eigensweep.quasispecies import (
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
