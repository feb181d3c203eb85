import numpy as np
import pytest

from eigensweep import InputError
from eigensweep.discovery.expressions.formulas import Features, parse
from eigensweep.systems import (
    SYSTEMS,
    System,
    add_noise,
    find_system,
    flow,
    rfmr_dataset,
    sample_system,
)

CONSERVING = [name for name in SYSTEMS if find_system(name).laws and name != "protein"]

decay = System(("a", "b"), flow(lambda a, b: (-a, a), lambda rng: rng.random(2)), duration=3)


@pytest.mark.parametrize("name", CONSERVING)
def test_the_stated_laws_hold_without_noise(name):
    system, states = find_system(name), sample_system(name, trajectories=3, samples=30, noise=0)
    values = states.to_dataarray().to_numpy().reshape(len(system.variables), -1)
    for law in system.laws:
        terms = [parse(term, system.variables, "law") for term in law]
        g = (list(law.values()) @ Features(terms, system.variables)(values)).reshape(3, 30)
        assert np.ptp(g, axis=1).max() < 1e-8 < np.ptp(g[:, 0])


def test_the_proteins_have_the_stationary_moments():
    states = sample_system("protein", noise=0)
    assert (states.P + states.S).mean() == pytest.approx(300 / (2000 + 80 * 70 / 300), rel=0.01)
    assert (states.P - states.S).var() == pytest.approx(2 * 0.5**2 / (2 * 70), rel=0.05)


def test_a_users_own_system_is_sampled_with_relative_noise():
    clean, noisy = (sample_system(decay, noise=noise) for noise in (0, 0.1))
    assert clean.a.to_numpy() == pytest.approx((clean.a[:, 0] * np.exp(-clean.time)).to_numpy())
    assert (noisy.b - clean.b).std() / clean.b.std() == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize(
    ("name", "message"),
    [("keppler", "did you mean kepler"), ("math:pi", "is no eigensweep"), ("math:x", "loaded")],
)
def test_an_unknown_system_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        find_system(name)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_system_that_leaves_its_domain_is_refused():
    draining = flow(lambda a, b: (-1 + 0 * a, np.sqrt(a)), lambda rng: rng.random(2))
    with pytest.raises(InputError, match="the integration failed"):
        sample_system(System(("a", "b"), draining, duration=3))


def test_a_stiff_system_that_is_all_but_at_rest_is_integrated():
    fast = flow(lambda a, b: (-3000 * a, 3000 * a), lambda _: [1e-308, 0])
    states = sample_system(System(("a", "b"), fast, duration=3), trajectories=1, noise=0)
    assert np.abs(states.to_dataarray()).max() < 1e-300


def test_counts_may_be_written_as_floats():
    assert sample_system(decay, trajectories=2.0, samples=1e2).a.shape == (2, 100)


def test_wrong_arguments_are_named():
    with pytest.raises(InputError, match=r"trajectories: .* whole number"):
        sample_system(decay, trajectories=2.5)
    with pytest.raises(InputError, match=r"samples: .* whole number"):
        rfmr_dataset([1, 2], [0.2, 0.6], time_step=0.1, samples=2.5, noise_variance=0)
    with pytest.raises(InputError, match="system: "):
        sample_system(None)
    with pytest.raises(InputError, match="variance: "):
        add_noise(np.zeros(3), -1, seed=0)
