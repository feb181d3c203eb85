"""The Wright–Fisher simulator against exact chains, closed forms and the exact solvers."""

import math
from itertools import product

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from rendering import rendered
from scipy import stats

from eigensweep.errors import InputError
from eigensweep.io.landscapes import read_landscape
from eigensweep.quasispecies import (
    AdditiveTrait,
    ClassLandscape,
    IndependentSites,
    SequenceLandscape,
    evolve,
    find_transitions,
    finite_threshold,
    landscapes,
    scan,
    scan_finite,
    single_peak_threshold,
    transition_bias,
    wright_fisher,
)
from eigensweep.quasispecies.finite.counts import Counts, listed_types
from eigensweep.quasispecies.finite.generations import cross, multinomial
from eigensweep.quasispecies.finite.genomes import WORDS
from eigensweep.quasispecies.finite.individuals import Individuals, _Population
from eigensweep.quasispecies.finite.loss import loss_frequency
from eigensweep.quasispecies.finite.theory import log_loss_time
from eigensweep.studies.finite_population import FinitePopulation

SIGMAS = 4.5


def assert_mean(values, expected):
    error = np.std(values, ddof=1) / math.sqrt(len(values))
    assert abs(np.mean(values) - expected) <= SIGMAS * error + 1e-12


def by_counts(heredity, size, chance):
    types, log_scale = listed_types(heredity)
    return Counts(types, size, chance, log_scale)


def genomes_of(population):
    model = population.model
    words = population.pool[population.genomes, :WORDS].reshape(model.size, -1, 1)
    states = words >> np.arange(0, 64, model.bits, dtype=np.uint64) & np.uint64(2**model.bits - 1)
    return states.reshape(model.size, -1)[:, : model.length].astype(int)


def offspring_chances(parents, genotypes, rate, chance):
    """One generation on binary sequences, written out for every pair of parents and cut."""
    length, joined = len(genotypes[0]), (1 - chance) * parents
    for (a, first), (b, second) in product(enumerate(genotypes), repeat=2):
        for cut in range(1, length):
            child = genotypes.index(first[:cut] + second[cut:])
            joined[child] += chance * parents[a] * parents[b] / (length - 1)
    apart = (np.array(genotypes)[:, None] != np.array(genotypes)).sum(axis=-1)
    return rate**apart * (1 - rate) ** (length - apart) @ joined


@pytest.mark.parametrize("size", [3, 700, 10**5, 10**9])
def test_the_multinomial_has_the_right_marginals(size):
    generator = np.random.default_rng(0)
    weights = generator.random(150) ** 6 * (generator.random(150) < 0.8)
    draws = np.empty((500, weights.size), np.int64)
    for counts in draws:
        multinomial(weights, size, generator, counts)
    chances = weights / weights.sum()
    assert (draws.sum(axis=1) == size).all()
    assert not draws[:, weights == 0].any()
    tails = stats.binom.cdf(draws, size, chances), stats.binom.cdf(draws - 1, size, chances)
    uniform = tails[0] + generator.random(draws.shape) * (tails[1] - tails[0])
    assert stats.kstest(uniform[:, weights > 0].ravel(), "uniform").pvalue > 1e-4


@pytest.mark.parametrize("engine", [by_counts, Individuals])
@pytest.mark.parametrize("chance", [0.0, 0.7])
def test_a_small_population_follows_its_markov_chain(engine, chance):
    size, rate, fitness = 3, 0.15, np.array([3.0, 0.3, 1.0, 2.0])
    genotypes = list(product((0, 1), repeat=2))
    states = np.array([each for each in product(range(size + 1), repeat=4) if sum(each) == size])
    parents = states * fitness / (states @ fitness)[:, None]
    steps = [
        stats.multinomial.pmf(states, size, offspring_chances(each, genotypes, rate, chance))
        for each in parents
    ]
    final = np.linalg.matrix_power(np.array(steps), 4)[states[:, 0].argmax()]
    model = engine(SequenceLandscape(fitness.reshape(2, 2)).heredity(rate), size, chance)
    generator = np.random.default_rng(1)
    ends = np.array([model.run(4, generator, -1)[-1] for _ in range(1500)])
    seen = np.bincount((ends[:, 1] * size).round().astype(int))
    assert stats.chisquare(seen, len(ends) * np.bincount(states[:, 0], final)).pvalue > 1e-4
    assert_mean(np.exp(ends[:, 0]), final @ states @ fitness / size)


def test_substitutions_fix_with_kimuras_probability():
    """With rare mutations, the two letters share the time as their chances of fixation do."""
    size, cost = 50, 0.01
    runs = wright_fisher(ClassLandscape([1, math.exp(-cost)]), 3e-4, size, 50_000, replicates=40)
    up, down = (-math.expm1(-2 * s) / -math.expm1(-2 * size * s) for s in (cost, -cost))
    shares = runs.master_frequency[:, 5000:].mean("generation").values
    assert_mean(shares, up / (up + down))
    assert shares.mean() > 0.65


@pytest.mark.parametrize(("first", "second"), [(0, 1), (1, 3), (0, 4)])
def test_linkage_decays_with_the_distance_between_sites(first, second):
    shape, chance = np.array([2, 3, 2, 2, 2]), 0.3
    frequency = np.zeros(48)
    frequency[[0, -1]] = 0.5
    for _ in range(6):
        frequency = cross(frequency, shape, chance)
    both = np.moveaxis(frequency.reshape(shape), [first, second], [0, 1])[0, 0].sum()
    assert both - 0.25 == pytest.approx(0.25 * (1 - chance * (second - first) / 4) ** 6)


@pytest.mark.parametrize("letters", [2, 4, 20])
def test_linkage_decays_among_individuals(letters):
    length, size, chance = 900, 4000, 0.5
    neutral = IndependentSites(np.ones((length, letters)))
    population = _Population(
        Individuals(neutral.heredity(0), size, chance), np.random.default_rng(2)
    )
    blocks = population.model.blocks
    population._make_room(blocks)
    population.pool[blocks : 2 * blocks] = population.pool[:blocks]
    population.pool[blocks : 2 * blocks, :WORDS] = (2**64 - 1) // (2**population.model.bits - 1)
    population.genomes[::2] += blocks
    population.used += blocks
    for _ in range(3):
        population.reproduce(np.ones(size))
    correlations = np.corrcoef(genomes_of(population)[:, [0, 100, 450, 899]].T)[0]
    expected = (1 - chance * np.array([0, 100, 450, 899]) / 899) ** 3
    np.testing.assert_allclose(correlations, expected, atol=SIGMAS * math.sqrt(3 / size))


@given(
    st.integers(2, 900),
    st.sampled_from([2, 3, 4, 5, 20]),
    st.sampled_from([0.0, 0.4, 1.0]),
    st.integers(0, 1000),
)
def test_running_sums_are_those_of_the_genomes(length, letters, chance, seed):
    generator = np.random.default_rng(seed)
    effects, master = (
        generator.normal(size=(length, letters)),
        generator.integers(letters, size=length),
    )
    trait = AdditiveTrait(effects, np.exp, master=master, site_rates=generator.random(length) + 0.1)
    population = _Population(Individuals(trait.heredity(0.02), 20, chance), generator)
    for _ in range(15):
        population.reproduce(np.ones(20))
    genomes = genomes_of(population)
    np.testing.assert_allclose(
        population.sums[0], effects[range(length), genomes].sum(1), atol=1e-9
    )
    np.testing.assert_array_equal(population.sums[1], (genomes != master).sum(axis=1))


def sites(length, letters, **options):
    fitness = np.exp(-np.random.default_rng(3).random((length, letters)))
    return IndependentSites(fitness, **options)


LANDSCAPES = {
    "classes": lambda: ClassLandscape.single_peak(30, alphabet_size=4),
    "many classes": lambda: landscapes.multiplicative(600, 0.5),
    "full space": lambda: landscapes.nk(10, 2),
    "spectrum": lambda: SequenceLandscape(
        np.random.default_rng(4).random((4, 4, 4)),
        substitution=np.arange(16).reshape(4, 4),
        site_rates=[0.5, 1, 2],
    ),
    "unmeasured letters": lambda: SequenceLandscape(
        np.random.default_rng(5).random((2, 3, 2)),
        alphabets=["GA", "ACT", "TC"],
        full_alphabet="ACGT",
        substitution=transition_bias(4),
    ),
    "codons": lambda: SequenceLandscape(
        [[1, 0.8], [0.5, 0.9]], alphabets=["MI", "WC"], codons=True
    ),
    "sites": lambda: sites(4, 4, substitution=np.arange(16).reshape(4, 4), site_rates=[1, 2, 3, 4]),
}


@pytest.mark.parametrize("name", LANDSCAPES)
def test_a_huge_population_reaches_the_equilibrium_of_scan(name):
    landscape = LANDSCAPES[name]()
    rate = 0.3 / landscape.length / landscape.fastest / 3
    end = wright_fisher(landscape, rate, 10**12, 600, replicates=1).isel(generation=-1, replicate=0)
    exact = scan(landscape, rate)
    assert end.mean_fitness == pytest.approx(exact.mean_fitness.item(), rel=1e-4)
    assert end.master_frequency == pytest.approx(exact.master_frequency.item(), rel=1e-3)


@pytest.mark.parametrize("name", LANDSCAPES)
def test_individuals_follow_the_same_course_as_counts(name):
    landscape = LANDSCAPES[name]()
    rate = 0.2 / landscape.length / landscape.fastest
    exact = wright_fisher(landscape, rate, 10**12, 4, replicates=1).isel(generation=-1, replicate=0)
    model, generator = Individuals(landscape.heredity(rate), 5000, 0.0), np.random.default_rng(6)
    ends = np.array([model.run(4, generator, -1)[-1] for _ in range(20)]).T
    assert_mean(np.exp(ends[0]), exact.mean_fitness.item())
    assert_mean(ends[1], exact.master_frequency.item())
    assert_mean(ends[2], exact.mean_distance.item())


def test_a_long_genome_follows_eigens_dynamics_past_the_range_of_a_double():
    genome = IndependentSites(3 * sites(2000, 4).fitness)
    runs = wright_fisher(genome, 2e-4, 4000, 5, replicates=20).isel(generation=-1)
    exact = evolve(genome, 2e-4, [5], discrete=True)
    assert exact.log_mean_fitness.item() > 1000
    assert_mean(runs.log_mean_fitness.values, exact.log_mean_fitness.item())


def test_results_depend_on_neither_threads_nor_the_grid(monkeypatch):
    peak = ClassLandscape.single_peak(40)

    def run(threads, *grid, **options):
        monkeypatch.setattr("eigensweep.jit.thread_count", lambda: threads)
        return wright_fisher(peak, *grid, generations=10, **options)

    whole = run(3, [0.01, 0.03], [50, 6000], replicates=3, recombination=[0, 0.5])
    for chance in (0, 0.5):
        part = run(1, 0.03, 6000, replicates=2, recombination=chance)
        cell = {"mutation_rate": 0.03, "population_size": 6000, "recombination": chance}
        xr.testing.assert_identical(whole.sel(cell).isel(replicate=slice(2)), part)
    assert part.mean_fitness.dims == ("replicate", "generation")


@pytest.mark.parametrize("chance", [0, 1])
def test_a_population_without_a_viable_member_dies_out(chance):
    fragile = ClassLandscape([1] + [0] * 30)
    runs = wright_fisher(fragile, 0.2, 5, 20, recombination=chance).isel(generation=-1)
    assert not runs.mean_fitness.any()
    assert not runs.master_frequency.any()


def exact_loss_times(size, peak, exact_copy):
    """The transient part of the chain of the number of masters, without back mutation."""
    shares = np.arange(1, size + 1) / size
    following = peak * exact_copy * shares / (1 + (peak - 1) * shares)
    return stats.binom.pmf(np.arange(1, size + 1), size, following[:, None])


def test_the_threshold_is_that_of_the_exact_chain_within_its_error():
    length, size, generations = 400, 40, 100
    rates = np.linspace(0, 0.01, 400)
    kept = [
        np.linalg.matrix_power(exact_loss_times(size, 10, (1 - rate) ** length), generations)[
            -1
        ].sum()
        for rate in rates
    ]
    found = finite_threshold(ClassLandscape.single_peak(length), size, generations, replicates=100)
    assert abs(found.threshold - np.trapezoid(kept, rates)) < 3 * found.threshold_error
    assert found.threshold_error < 0.005 * found.threshold


def test_the_diffusion_gives_the_loss_time_of_the_exact_chain():
    steps = exact_loss_times(500, 1.2, 0.9)
    exact = np.linalg.solve(np.eye(500) - steps, np.ones(500))[-1]
    assert log_loss_time(0.9, 1.2, 500) == pytest.approx(math.log(exact), rel=0.03)


@pytest.mark.parametrize("length", [15, 100])
def test_the_threshold_rises_to_eigens(length):
    found = finite_threshold(ClassLandscape.single_peak(length), [100, 2000, 10**9], replicates=4)
    assert (found.threshold.diff("population_size") > 0).all()
    assert found.threshold[-1] == pytest.approx(single_peak_threshold(length), rel=0.04)


def test_a_run_that_is_too_short_says_so():
    slow = landscapes.multiplicative(50, 0.02)
    assert not scan_finite(slow, 0.001, 10**6, generations=40).settled
    found = scan_finite(slow, 0.001, 10**6, generations=2000)
    assert found.settled
    exact = scan(slow, 0.001).master_frequency.item()
    assert abs(found.master_frequency - exact) < 2 * found.master_frequency_margin


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"population_size": 2.5}, "population_size: is 2.5"),
        ({"population_size": 10**11, "recombination": 0.1}, "population_size: .* GB"),
        ({"recombination": 2}, "recombination: 2"),
        ({"generations": 10**7, "replicates": 100}, "generations: all runs"),
        ({"landscape": ClassLandscape([2, 1], mortality=0.1)}, "has a mortality"),
        ({"landscape": AdditiveTrait([[0, 1]] * 40, lambda x: 0.5 - x)}, "fitness: its result"),
    ],
)
def test_wrong_arguments_are_named(change, message):
    usual = {
        "landscape": ClassLandscape.single_peak(60),
        "mutation_rate": 0.01,
        "population_size": 9,
    }
    with pytest.raises(InputError, match=message):
        wright_fisher(**usual | change)


@pytest.mark.parametrize(
    ("fitness", "message"),
    [
        (lambda x: 1, "one value for each"),
        (math.exp, "fails on an array"),
        (lambda x: 2 if x > 0 else 1, "fails on an array"),
        (np.abs, "master: has the trait 0, which is lethal"),
    ],
)
def test_a_trait_checks_its_function_at_once(fitness, message):
    with pytest.raises(InputError, match=message):
        AdditiveTrait([[0, 1]] * 3, fitness)


def test_a_trait_starts_on_the_letters_without_an_effect():
    effects = np.eye(20)[[10, 8, 17]] - 1
    for master in (None, "MKV"):
        protein = AdditiveTrait(effects, np.exp, codons=True, master=master)
        assert wright_fisher(protein, 0, 10, 1, replicates=1).mean_fitness[0, 0] == 1


@pytest.mark.parametrize("size", [3, 10**9])
def test_runs_start_on_any_codon_of_the_master(size):
    """Serine's six codons differ in how often a copy is serine again."""
    serine = IndependentSites([[1, 0.1]] * 2, alphabet="ST", codons=True)
    runs = wright_fisher(serine, 0.2, size, 1, replicates=600 if size < 9 else 30)
    exact = evolve(serine, 0.2, [1], discrete=True)
    assert_mean(runs.master_frequency[:, 1].values, exact.master_frequency.item())


def test_drift_across_a_plateau_is_no_loss():
    length, runs = 100, {"population_size": 200, "generations": 100}
    mesa = landscapes.mesa(length, 2, peak=5)
    trait = AdditiveTrait([[0, -0.1]] * length, lambda x: np.where(x > -0.25, 5, 1))
    plateau, same, peak = (
        finite_threshold(each, **runs) for each in (mesa, trait, landscapes.single_peak(length, 5))
    )
    assert peak.threshold < plateau.threshold < 1.3 * single_peak_threshold(length, 5)
    error = np.hypot(plateau.threshold_error, same.threshold_error)
    assert abs(plateau.threshold - same.threshold) < SIGMAS * error
    found = scan_finite(mesa, 0.005, **runs)
    assert found.master_frequency < 0.1 < 0.5 < found.peak_frequency
    assert found.lost_share == 0


def test_a_short_plateau_is_lost_at_eigens_threshold_as_classes_and_as_genotypes():
    mesa = landscapes.mesa(12, 1, peak=3)
    exact = find_transitions(mesa, scan(mesa, np.linspace(0.01, 0.3, 30))).threshold.item()
    found = finite_threshold(mesa, 10**9, replicates=2).threshold
    assert found == pytest.approx(exact, rel=0.01)
    full = SequenceLandscape.from_classes(mesa)
    assert loss_frequency(full) == pytest.approx(loss_frequency(mesa), rel=1e-3)


def test_a_long_class_landscape_follows_its_generations():
    peak = ClassLandscape.single_peak(1500)
    runs = wright_fisher(peak, 1e-3, 10**10, generations=10, replicates=1)
    exact = evolve(peak, 1e-3, [10], discrete=True)
    assert runs.mean_distance[0, -1] == pytest.approx(exact.mean_distance.item(), rel=1e-3)


def test_a_dip_of_a_common_master_is_no_loss():
    found = scan_finite(ClassLandscape.single_peak(6, peak=4), [0.12, 0.3], 100, generations=400)
    assert found.master_frequency[0] > 0.25
    assert found.lost_share.values.tolist() == [0, 1]


def test_a_short_trait_has_the_threshold_of_its_classes():
    effects = np.tile([-1.0, -1, 0, -1], (5, 1))
    trait = AdditiveTrait(effects, lambda x: np.where(x > -0.5, 4, 1), master="ggggg")
    peak = ClassLandscape.single_peak(5, peak=4, alphabet_size=4)
    assert loss_frequency(trait) == pytest.approx(loss_frequency(peak), rel=1e-3)
    one, other = (finite_threshold(each, 1000, generations=100) for each in (trait, peak))
    assert one.threshold.item() == pytest.approx(other.threshold.item(), rel=0.02)
    with pytest.raises(InputError, match="use scan_finite"):
        scan(trait, 0.1)


def test_results_say_what_they_assumed():
    landscape = LANDSCAPES["unmeasured letters"]()
    for found in (
        wright_fisher(landscape, 0.01, 10, 4),
        scan_finite(landscape, 0.01, 10, 4),
        finite_threshold(landscape, 10, 4, replicates=2),
    ):
        assert found.assumptions.startswith(scan(landscape, 0.01).assumptions)
        assert "keeps its size" in found.assumptions
    trait = AdditiveTrait(np.zeros((2, 20)), np.exp, codons=True)
    assert "per nucleotide" in wright_fisher(trait, 0.01, 10, 4).assumptions


def test_the_study_shows_that_recombination_lowers_the_threshold():
    keys = {"population_size": 100, "recombination": [0, 1], "generations": 40, "replicates": 4}
    result = rendered(FinitePopulation(mutation_rate=[0.05, 0.1, 0.15], **keys))
    asexual, sexual = result.threshold.values[0]
    assert sexual < 0.9 * asexual < result.exact_threshold


@pytest.mark.parametrize("rows", ["00,2|00,4|01,1|10,1|11,1", "K1N,0.2|K1N,0.4|F2L,0.5|WT,1"])
def test_the_study_takes_a_file(tmp_path, rows):
    path = tmp_path / "scan.csv"
    path.write_text(f"variant,fitness|{rows}".replace("|", "\n"))
    keys = {"mutation_rate": [0.01, 0.02], "population_size": [30], "generations": 12}
    result = rendered(FinitePopulation(file=path, replicates=[3, "mean"], **keys))
    landscape = read_landscape(path, replicates="mean")
    expected = scan_finite(landscape, replicates=3, recombination=[0], **keys)
    np.testing.assert_array_equal(result.mean_fitness, expected.mean_fitness)
    np.testing.assert_allclose(
        result.exact_mean_fitness, scan(landscape, [0.01, 0.02]).mean_fitness
    )
    assert result.assumptions == expected.assumptions
    for wrong in ({"file": path, "length": 5}, {"codons": True}, {"replicates": "mean"}):
        with pytest.raises(ValueError, match=[*wrong][-1]):
            FinitePopulation(**wrong)
    for key, value in {"replicates": 1, "wildtype": "absent.fasta"}.items():
        with pytest.raises(ValueError, match=rf"{key}\n.* is {value!r}: give"):
            FinitePopulation(file=path, **{key: value})
