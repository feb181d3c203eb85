from functools import reduce
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from dense_quasispecies import dense_equilibrium, dense_matrix, precise_equilibrium
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eigensweep.errors import InputError
from eigensweep.quasispecies import (
    Mutation,
    SequenceLandscape,
    compare_perturbation,
    evolve,
    landscapes,
    scan,
    transition_bias,
)
from eigensweep.quasispecies.mutation import AMINO_ACIDS, GENETIC_CODE, detailed_balance
from eigensweep.quasispecies.sequences import krylov

SARS_COV_2 = [
    [0, 0.150, 0.717, 0.066],
    [0.056, 0, 0.114, 0.301],
    [0.324, 0.053, 0, 0.048],
    [0.107, 3.058, 2.372, 0],
]
HKY = transition_bias(4) * np.array([[0.1], [0.2], [0.3], [0.4]])
SPECTRA = {"even": None, "Kimura": transition_bias(3), "HKY": HKY, "SARS-CoV-2": SARS_COV_2}
BY_CLASS = ["mean_fitness", "class_frequency", "mean_distance"]
each_spectrum = pytest.mark.parametrize("spectrum", SPECTRA.values(), ids=SPECTRA)


def test_a_flat_landscape_settles_at_the_spectrum_s_own_composition():
    found = scan(
        SequenceLandscape(np.ones((4, 4)), substitution=SARS_COV_2), 0.01, distribution=True
    )
    composition = found.distribution.values.reshape(4, 4).sum(axis=0)
    assert_allclose(composition, [0.16416, 0.07170, 0.02881, 0.73533], atol=1e-5)


def test_the_rate_is_the_mean_over_the_letters():
    mutation = Mutation("ACGT", 7 * np.array(SARS_COV_2))
    assert 1 - mutation.copying(0.01).diagonal().mean() == pytest.approx(0.01)
    assert detailed_balance(mutation.generator) is None
    assert_allclose(detailed_balance(Mutation("ACGT", HKY).generator), [0.1, 0.2, 0.3, 0.4])


def test_the_genetic_code():
    mutation = Mutation(AMINO_ACIDS, codons=True)
    code = dict(zip(mutation.states, mutation.letters, strict=True))
    assert [code[codon] for codon in ("ATG", "TGG", "AGT", "TGA", "CAT")] == list("MWS*H")
    counts = [GENETIC_CODE.count(letter) for letter in AMINO_ACIDS]
    assert counts == [4, 2, 2, 2, 2, 4, 2, 3, 2, 6, 1, 2, 4, 2, 6, 6, 4, 4, 1, 2]


@given(
    st.sampled_from(["eigen", "kozyrev", "crow-kimura"]),
    st.booleans(),
    st.booleans(),
    st.floats(0.002, 0.2),
    st.integers(0, 10**6),
)
def test_any_spectrum_matches_the_dense_matrix(convention, reversible, rounds, rate, seed):
    rng = np.random.default_rng(seed)
    letters, length = [(2, 7), (3, 3), (4, 3), (5, 2)][seed % 4]
    spectrum = rng.lognormal(size=(letters, letters))
    if reversible:
        spectrum = (spectrum + spectrum.T) * rng.lognormal(size=(letters, 1))
    fitness = rng.uniform(1, 3, (letters,) * length) * (rng.random((letters,) * length) > 0.2)
    deaths = rng.uniform(0, 0.1, fitness.shape) if seed % 3 else 0
    options = {"substitution": spectrum, "site_rates": rng.uniform(0.3, 1, length)}
    landscape = SequenceLandscape(fitness, deaths, **options)
    first, second, _ = dense_equilibrium(landscape, rate, convention)
    expected = precise_equilibrium(dense_matrix(landscape, rate, convention), float)
    with patch.object(krylov, "SINGLE_SIZE", 0 if rounds else 2**15):
        found = scan(landscape, rate, convention, distribution=True, spectral_gap=True).squeeze()
    assert found.mean_fitness == pytest.approx(first, abs=1e-11)
    assert found.spectral_gap == pytest.approx(first - second, abs=1e-8)
    assert found.rare_resolved
    assert_allclose(found.distribution, expected, rtol=1e-6)


@pytest.mark.parametrize("spectrum", [HKY, SARS_COV_2])
@pytest.mark.parametrize("rates", [[0.001, 0.03, 0.2], np.linspace(0.01, 0.2, 30)])
def test_a_large_product_landscape_factorises(spectrum, rates):
    sites = np.random.default_rng(0).uniform(0.5, 1, (8 if len(rates) < 30 else 6, 4))
    found = scan(SequenceLandscape(reduce(np.multiply.outer, sites), substitution=spectrum), rates)
    copying = Mutation(4, spectrum).copying(rates)
    values, vectors = np.linalg.eig(copying[:, None] * sites[:, None])
    tops = np.take_along_axis(vectors.real, values.real.argmax(-1)[..., None, None], -1)[..., 0]
    master = (tops / tops.sum(-1, keepdims=True))[:, range(len(sites)), sites.argmax(1)]
    assert_allclose(found.mean_fitness, values.real.max(-1).prod(1), rtol=1e-9)
    assert (abs(found.master_frequency - master.prod(1)) <= found.frequency_error).all()
    assert found.frequency_error.max() < 1e-6


def with_unmeasured_letters(spectrum, alphabets=("GA", "TCA", "CT", "ACGT")):
    rng = np.random.default_rng(1)
    shape = tuple(map(len, alphabets))
    fitness, deaths = rng.uniform(0.5, 2, shape), rng.uniform(0, 0.1, shape)
    options = {"substitution": spectrum, "site_rates": [1, 0.5, 2, 1]}
    small = SequenceLandscape(fitness, deaths, alphabets=alphabets, full_alphabet="ACGT", **options)
    places = np.ix_(*(["ACGT".index(letter) for letter in site] for site in alphabets))
    whole, all_deaths = np.zeros((4,) * 4), np.full((4,) * 4, deaths.max())
    whole[places], all_deaths[places] = fitness, deaths
    return small, SequenceLandscape(whole, all_deaths, alphabets=["ACGT"] * 4, **options)


@each_spectrum
def test_unmeasured_letters_are_lethal_genotypes_without_a_place(spectrum):
    small, grown = with_unmeasured_letters(spectrum)
    found, expected = (scan(each, [0, 0.01, 0.2], distribution=True) for each in (small, grown))
    for name in BY_CLASS:
        assert_allclose(found[name], expected[name], rtol=1e-9, atol=1e-14)
    lethal = expected.distribution.values[:, grown.fitness.ravel() == 0].sum(axis=1)
    assert_allclose(found.unmeasured_frequency, lethal, rtol=1e-9)
    assert "unmeasured letter is lethal" in found.assumptions
    theory, expected = (compare_perturbation(each, 0.01) for each in (small, grown))
    assert_allclose(theory.first_order_frequency, expected.first_order_frequency)


@each_spectrum
@pytest.mark.parametrize("discrete", [False, True])
def test_unmeasured_letters_in_time(spectrum, discrete):
    small, grown = with_unmeasured_letters(spectrum)
    if discrete:
        small.mortality *= 0
        grown.mortality *= 0
    found, expected = (evolve(each, 0.05, [0, 1, 30], discrete=discrete) for each in (small, grown))
    for name in BY_CLASS:
        assert_allclose(found[name], expected[name], rtol=1e-10)


@pytest.mark.parametrize("convention", ["eigen", "kozyrev", "crow-kimura"])
def test_dense_scans_lose_unmeasured_letters_as_single_solves_do(convention):
    landscape = SequenceLandscape(landscapes.nk(11, 2).fitness * 3, full_alphabet=4)
    rates = np.linspace(0.005, 0.3, 60)
    dense, single = scan(landscape, rates, convention), scan(landscape, rates[::7], convention)
    assert_allclose(dense.class_frequency[::7], single.class_frequency, atol=1e-8)
    assert_allclose(dense.mean_fitness[::7], single.mean_fitness, atol=1e-12)


@each_spectrum
def test_codons_are_the_landscape_of_their_nucleotides(spectrum):
    alphabets, fitness = ["SLW*", "MRDEK"], np.random.default_rng(2).uniform(0.5, 2, (4, 5))
    protein = SequenceLandscape(fitness, alphabets=alphabets, codons=True, substitution=spectrum)
    names = list(map("".join, product(GENETIC_CODE, repeat=2)))
    scores = dict(zip(protein.genotypes(range(20)), fitness.ravel(), strict=True))
    gene = np.reshape([scores.get(name, 0) for name in names], (4,) * 6)
    expected = scan(SequenceLandscape(gene, substitution=spectrum), 0.02, distribution=True)
    shares = pd.Series(expected.distribution[0]).groupby(names).sum()[list(scores)]
    found = scan(protein, 0.02, distribution=True)
    assert_allclose(found.mean_fitness, expected.mean_fitness, rtol=1e-11)
    assert_allclose(found.distribution[0], shares, rtol=1e-6)
    late = evolve(protein, 0.02, [0, 10**4], discrete=True)
    assert late.master_frequency[0] == pytest.approx(1)
    assert_allclose(late.class_frequency[1], found.class_frequency[0], rtol=1e-8)


def test_codons_change_the_winner_of_pard3(real_data):
    table = pd.read_csv(real_data / "landscapes" / "Lite2020_ParD3.csv")
    fitness = np.zeros((20,) * 3)
    places = np.array([[AMINO_ACIDS.index(letter) for letter in row] for row in table.sequences])
    fitness[tuple(places.T)] = table.fitness.clip(lower=0)
    plain, coded = (
        scan(SequenceLandscape(fitness, alphabets=[AMINO_ACIDS] * 3, codons=codons), [0.01, 0.001])
        for codons in (False, True)
    )
    assert coded.most_frequent.values.tolist() == ["DTE", plain.most_frequent[1]]
    assert plain.most_frequent[0] == "DWE" == plain.master
    assert coded.master_frequency[0] == pytest.approx(0.0195, abs=5e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alphabets": ["AG", "AX"], "full_alphabet": "ACGT"}, "'X' is not in full_alphabet"),
        ({"codons": True}, "amino acid"),
        ({"full_alphabet": "001"}, "once"),
        ({"full_alphabet": 3, "substitution": np.ones((2, 2))}, "3 letters"),
    ],
)
def test_letters_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        SequenceLandscape(np.ones((2, 2)), **options)
