import math
from functools import reduce

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import binom

from eigensweep.errors import InputError
from eigensweep.quasispecies import (
    IndependentSites,
    SequenceLandscape,
    Status,
    evolve,
    find_transitions,
    scan,
)
from eigensweep.quasispecies.extinction import describe_fate

SPECTRUM = [
    [0, 0.150, 0.717, 0.066],
    [0.056, 0, 0.114, 0.301],
    [0.324, 0.053, 0, 0.048],
    [0.107, 3.058, 2.372, 0],
]
SHARED = ["mean_fitness", "master_frequency", "mean_distance", "class_frequency"]
DIVERSITY = ["entropy", "participation_ratio", "distance_variance"]


def both(fitness, **options):
    product = reduce(np.multiply.outer, fitness)
    return IndependentSites(fitness, **options), SequenceLandscape(product, **options)


def assert_agree(found, expected, names):
    for name in names:
        assert_allclose(found[name], expected[name], rtol=1e-12, atol=1e-12, err_msg=name)


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([1e-9, 1e-4, 0.02, 0.2]))
def test_sites_agree_with_a_dense_matrix(seed, biased, rate):
    rng = np.random.default_rng(seed)
    fitness = rng.lognormal(size=(3, 4)) * (rng.random((3, 4)) < [1, 0.8, 0.8, 0.8])
    spectrum = (rng.exponential(size=(4, 4)) if biased else 1) * (1 - np.eye(4))
    speeds = rng.uniform(0.2, 1, 3)
    step = (spectrum - np.diag(spectrum.sum(axis=0))) / spectrum.sum(axis=0).mean()
    sites = [
        (np.eye(4) + rate * speed * step) * f for speed, f in zip(speeds, fitness, strict=True)
    ]
    values, vectors = np.linalg.eig(reduce(np.kron, sites))
    vector = vectors[:, values.real.argmax()].real
    found = scan(
        IndependentSites(fitness, substitution=spectrum, site_rates=speeds), rate
    ).squeeze()
    assert_allclose(found.mean_fitness, values.real.max(), rtol=1e-13)
    assert_allclose(reduce(np.kron, found.site_frequency.values), vector / vector.sum(), atol=1e-12)


@pytest.mark.parametrize("options", [{}, {"substitution": SPECTRUM, "site_rates": [1, 2, 0.5, 1]}])
def test_sites_agree_with_the_full_solver(options):
    sites, full = both(np.random.default_rng(0).lognormal(size=(4, 4)), **options)
    found, expected = (scan(each, [0, 1e-6, 0.01, 0.2]) for each in (sites, full))
    assert_agree(found, expected, SHARED + DIVERSITY)
    assert found.most_frequent.values.tolist() == expected.most_frequent.values.tolist()


@pytest.mark.parametrize("rate", [1e-10, 1e-3])
def test_the_rarest_codon_keeps_its_digits(rate):
    landscape = IndependentSites([np.linspace(0.05, 1, 20)], codons=True, substitution=SPECTRUM)
    found = scan(landscape, rate).squeeze()
    with mpmath.workdps(60):
        step = np.array(mpmath.matrix(SPECTRUM).tolist())
        one = np.eye(4) + rate * (step - np.diag(step.sum(axis=0))) * 4 / step.sum()
        matrix = reduce(np.kron, [one] * 3) * landscape.weights[:, 0]
        shift = mpmath.exp(found.log_relative_fitness.item()) * mpmath.eye(64)
        exact = mpmath.lu_solve(shift - mpmath.matrix(matrix), found.codon_frequency.values)
        assert_allclose(found.codon_frequency, np.array(exact / sum(exact), float).ravel(), 1e-12)
    assert found.site_frequency.sel(letter="Y") == pytest.approx(
        found.codon_frequency.sel(codon=["TAC", "TAT"]).sum().item()
    )


def test_a_flat_genome_settles_at_the_spectrum():
    found = scan(IndependentSites(np.ones((3, 4)), substitution=SPECTRUM), [1e-12, 0.1])
    assert_allclose(
        found.site_frequency[:, 1], [[0.16416, 0.0717, 0.02881, 0.73533]] * 2, atol=5e-6
    )


def test_a_long_genome_has_binomial_mutations_and_keeps_logarithms():
    length, rate = 20_000, 0.01
    landscape = IndependentSites([[3, 0, 0, 0]] * length, fecundity=50)
    found = scan(landscape, [rate, 0.1])
    chances = binom.pmf(found.distance, length, rate)
    assert_allclose(found.class_frequency[0], chances, rtol=1e-10, atol=1e-27)
    assert_allclose(found.log10_master_frequency, length * np.log10([0.99, 0.9]), 1e-13)
    assert_allclose(found.log_mean_fitness, length * np.log([2.97, 2.7]), 1e-13)
    assert found.extinction_rate == pytest.approx(1 - 50 ** (-1 / length), rel=1e-10)
    changes = find_transitions(landscape, scan(landscape, [0, rate]))
    assert changes.transition_kind.values.tolist() == ["extinction"]


def test_continuous_time_is_right_at_every_time():
    weights, times = np.tile([1, 0.9, 0.8, 0.5], (3, 1)), np.arange(1, 125)
    full = SequenceLandscape(reduce(np.multiply.outer, weights))
    found, exact = (evolve(each, 1e-4, times) for each in (IndependentSites(weights), full))
    assert_allclose(found.master_frequency, exact.master_frequency, rtol=1e-9)


def test_a_tolerant_gene_never_dies_out():
    rate = IndependentSites([[1, 0.9]] * 5, fecundity=10).extinction_rate
    assert rate == math.inf
    assert describe_fate(rate, 3) == "never dies out"


def test_a_search_that_fails_does_not_promise_survival(monkeypatch):
    gene = IndependentSites([[1, 0]] * 5, fecundity=10)
    monkeypatch.setattr(gene, "settle", lambda rate, out: np.full(5, Status.NOT_CONVERGED))
    assert math.isnan(gene.extinction_rate)
    assert "did not converge" in describe_fate(gene.extinction_rate, 3)


def test_a_tie_is_reported():
    found = scan(IndependentSites([[2, 2, 1], [3, 1, 1]]), [0, 0.1])
    assert found.status.values.tolist() == [Status.NOT_UNIQUE, Status.CONVERGED]
    assert found.mean_fitness[0] == pytest.approx(6)
    assert found.site_frequency[0].isnull().all()
    apart = [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]
    found = scan(IndependentSites([[1, 0.5, 1, 0.5], [1, 0.5, 0.9, 0.5]], substitution=apart), 0.1)
    assert found.status == Status.NOT_UNIQUE


def test_takeovers_are_those_of_the_full_solver():
    fitness = [[0.9, 1, 0.5, 0.8], [0.2, 0.3, 1, 0.85], [1, 0.1, 0.1, 0.1]]
    found, expected = (
        find_transitions(each, scan(each, [0.001, 0.3]))
        for each in both(fitness, substitution=SPECTRUM)
    )
    takeovers = expected.transition_rate[expected.transition_kind == "takeover"]
    assert takeovers.size == 3
    assert_allclose(found.transition_rate, takeovers, 1e-6)
    assert set(found.transition_after.values) == {"01", "31", "32"}


@pytest.mark.parametrize("discrete", [True, False])
@pytest.mark.parametrize(("start", "rate"), [("master", 0.05), ("uniform", 0), ("123", 1e-7)])
def test_dynamics_agree_with_the_full_solver(discrete, start, rate):
    fitness = np.random.default_rng(1).lognormal(0, 0.05, (3, 4))
    found, expected = (
        evolve(each, rate, [0, 1, 7, 300, 2000], start=start, discrete=discrete)
        for each in both(fitness, substitution=SPECTRUM)
    )
    assert_agree(found, expected, SHARED + DIVERSITY * discrete)


@pytest.mark.parametrize("discrete", [True, False])
def test_a_gene_past_the_range_of_a_double_comes_to_rest(discrete):
    table = pd.DataFrame([[1, 3, 0.5]] * 800, columns=list("ABC"))
    landscape = IndependentSites(table, wildtype="A" * 800)
    course = evolve(landscape, 0.01, [0, 10**6], start="wildtype", discrete=discrete)
    assert course.wildtype_frequency[0] == 1
    assert_allclose(course.site_frequency[1], scan(landscape, 0.01).site_frequency[0], 1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: IndependentSites([1, 2]), "a row for each site"),
        (lambda: IndependentSites([[1, -2]]), "fitness: .*negative"),
        (lambda: IndependentSites([[1, 2], [0, 0]]), "every letter at site 2"),
        (lambda: IndependentSites([[1, 2]], alphabet="ACG"), "give 2 different letters"),
        (lambda: IndependentSites([[1, 2]], alphabet="AB", codons=True), "'B': give amino"),
        (lambda: IndependentSites([[1, 2]], wildtype="00"), "wildtype: '00' is not"),
        (lambda: IndependentSites([[1, 2]], fecundity=0.5), "fecundity"),
        (lambda: scan(IndependentSites([[1, 2]]), 0.1, "kozyrev"), "use 'eigen'"),
        (lambda: evolve(IndependentSites([[1, 0]]), 0.1, 1, start="1", discrete=True), "offspring"),
    ],
)
def test_wrong_arguments_are_explained(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_genome_of_sars_cov_2(real_data):
    table = pd.read_csv(real_data / "landscapes" / "sars2-genome.csv")
    logs = table.pivot(index="nt_site", columns="nt", values="fitness")
    found = scan(IndependentSites(np.exp(logs).fillna(0)), [1e-6, 1e-4])
    assert_allclose(found.log_mean_fitness, [7165.047838333, 7162.147751267], rtol=0, atol=1e-9)


def test_every_coordinate_is_described():
    result = scan(IndependentSites(np.arange(1, 41).reshape(2, 20), codons=True), 0.01)
    assert all(result[name].attrs.get("long_name") for name in result.coords)
