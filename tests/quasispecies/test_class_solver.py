import itertools
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from eigensweep import InputError
from eigensweep.quasispecies import (
    ClassLandscape,
    SequenceLandscape,
    Status,
    scan,
    single_peak_threshold,
)

peak = ClassLandscape.single_peak
DEATHS = {"peak_mortality": 0.5, "background_mortality": 0.1}


def multiplicative(length, cost, letters):
    return ClassLandscape((1 - cost) ** np.arange(length + 1), letters)


def two_peaks():
    return ClassLandscape(np.r_[10, np.ones(98), 9, 9])


# Computed with 60 digits or more, and confirmed by a second method.
# Landscape, rate, convention, mean fitness, master frequency, mean distance.
REFERENCE = [
    (peak(4, 10, 1), 0.1, "eigen", 6.597939783910244, "0.621993309323", 0.455192018532),
    (
        peak(4, 10, 1, alphabet_size=20),
        0.3,
        "eigen",
        2.4120863558193157,
        "0.15689848398",
        1.6751803443,
    ),
    (peak(6, 10, 1), 0.9, "eigen", 1.77861170829771, "0.0865124120331", 3.7246799097),
    (peak(10, 10, 0), 0.2, "eigen", 1.073741824, "0.1073741824", 2),
    (peak(10, 10, 1, **DEATHS), 0.05, "eigen", 5.507644054736939, "0.535772564504", 0.618351027908),
    (peak(20, 10, 1), 0.10875, "eigen", 1.0424783924247853, "0.00471982138053", 8.72145751182),
    (peak(50, 10, 1), 0.04, "eigen", 1.3122284110353173, "0.0346920456706", 6.69114410948),
    (peak(50, 10, 1), 0.05, "eigen", 1.0000000000000333, "3.71199246702e-15", 25),
    (
        peak(1000, 10, 1, alphabet_size=4),
        0.002299,
        "eigen",
        1.0011359087658307,
        "0.000126212085092",
        547.840709944,
    ),
    (peak(1000, 10, 1, alphabet_size=4), 0.002301, "eigen", 1.0, "9.02330456456e-600", 750),
    (
        peak(10000, 10, 1, alphabet_size=4),
        0.0001,
        "eigen",
        3.6786240919724804,
        "0.297624899108",
        1.373257637,
    ),
    (peak(10000, 10, 1, alphabet_size=4), 0.0003, "eigen", 1.0, "4.75242201133e-6021", 7500),
    (peak(4, 10, 1), 0.1, "kozyrev", 6.564715055088847, "0.942389380868", 0.0693876446932),
    (peak(20, 10, 1), 0.05, "kozyrev", 3.587169337503954, "0.801881585172", 0.372138810176),
    (
        peak(1000, 20, 2, alphabet_size=4),
        0.0026,
        "kozyrev",
        1.4804597856611432,
        "0.305040237588",
        6.34294968313,
    ),
    (peak(1000, 20, 2, alphabet_size=4), 0.0026, "eigen", 2.0, "3.10620686887e-602", 750),
    (
        multiplicative(16, 0.5, 2),
        0.001,
        "eigen",
        0.9841352193527819,
        "0.968506633795",
        0.0319679680322,
    ),
    (
        multiplicative(10000, 0.01, 4),
        0.0001,
        "eigen",
        0.3690852899358316,
        "3.1454294599e-44",
        99.6677851975,
    ),
    (two_peaks(), 0.0005, "eigen", 9.512201752055537, "0.945800194673", 0.0558673577174),
    (two_peaks(), 0.02, "eigen", 1.4700627043097743, "8.85006735598e-43", 93.4229861086),
    (peak(100, 2, 0), 0.01, "crow-kimura", 1.0050123714228982, "0.502506185711", 0.975597980941),
]


@pytest.mark.parametrize(
    ("landscape", "rate", "convention", "mean", "master", "distance"), REFERENCE
)
def test_reference_values(landscape, rate, convention, mean, master, distance):
    found = scan(landscape, rate, convention).squeeze()
    assert found.status == Status.CONVERGED
    assert found.mean_fitness.item() == pytest.approx(mean, rel=1e-12)
    log_master = float(mpmath.log(mpmath.mpf(master)))
    assert found.log10_master_frequency.item() * math.log(10) == pytest.approx(log_master, abs=1e-8)
    assert found.master_frequency.item() == pytest.approx(float(master), rel=1e-8, abs=0)
    assert found.mean_distance.item() == pytest.approx(distance, rel=1e-8)
    assert found.class_frequency.min() >= 0


def dense_classes(landscape, rate, convention):
    """The Perron pair of the matrix over all sequences, summed by class."""
    length, letters = landscape.length, landscape.alphabet_size
    sequences = np.array(list(itertools.product(range(letters), repeat=length)))
    between = (sequences[:, None] != sequences).sum(axis=2)
    fitness, mortality = landscape.fitness[between[0]], landscape.mortality[between[0]]
    mutation = (1 - rate) ** (length - between) * (rate / (letters - 1)) ** between
    matrix = {
        "eigen": mutation * fitness,
        "kozyrev": mutation + np.diag((fitness - 1) * (1 - rate) ** length),
        "crow-kimura": (between == 1) * rate / (letters - 1) + np.diag(fitness - length * rate),
    }[convention] - np.diag(mortality)
    values, vectors = np.linalg.eig(matrix)
    vector = vectors[:, values.real.argmax()].real
    return values.real.max(), np.bincount(between[0], vector / vector.sum())


@given(
    st.integers(0, 10**6),
    st.integers(1, 4),
    st.integers(2, 3),
    st.floats(0.001, 0.99),
    st.sampled_from(["eigen", "kozyrev", "crow-kimura"]),
    st.booleans(),
)
def test_any_small_landscape_matches_the_dense_matrix(
    seed, length, letters, rate, convention, dies
):
    rng = np.random.default_rng(seed)
    fitness = rng.uniform(0.5, 5, length + 1)
    lethal = rng.random(length + 1) < 0.3
    fitness[lethal & (fitness < fitness.max())] = 0
    mortality = dies * (rng.uniform(0, 3, length + 1) + 3 * (fitness == 0))
    landscape = ClassLandscape(fitness, letters, mortality)
    value, frequencies = dense_classes(landscape, rate, convention)
    found = scan(landscape, rate, convention).squeeze()
    assert found.mean_fitness.item() == pytest.approx(value, rel=1e-11, abs=1e-12)
    assert found.class_frequency.values == pytest.approx(frequencies, abs=1e-9)


@pytest.mark.parametrize(
    ("length", "cost", "letters", "rate"),
    [(3000, 0.01, 4, 3e-4), (600, 0.6, 2, 1e-3), (400, 0.2, 20, 0.4), (300, 0.0, 2, 0.9)],
)
def test_every_class_of_a_multiplicative_landscape_is_binomial(length, cost, letters, rate):
    back = rate / (letters - 1)
    values, vectors = np.linalg.eig(np.array([[1 - rate, back], [rate, 1 - back]]) * [1, 1 - cost])
    site = vectors[:, values.real.argmax()].real
    expected = stats.binom.logpmf(np.arange(length + 1), length, site[1] / site.sum())
    found = scan(multiplicative(length, cost, letters), rate).squeeze()
    assert found.log10_class_frequency.values * math.log(10) == pytest.approx(expected, abs=1e-8)


@given(st.integers(0, 10**6), st.sampled_from([2, 4, 20]), st.floats(-30, -0.01))
def test_every_class_balances_its_inflow_however_rare(seed, letters, log_rate):
    rng, rate, length = np.random.default_rng(seed), 10**log_rate, 40
    log_fitness = rng.choice([1, 30]) * rng.standard_normal(length + 1)
    found = scan(ClassLandscape(np.exp(log_fitness), letters), rate).squeeze()
    log_frequency = found.log10_class_frequency.values * math.log(10)
    child, parent, reverted = np.ogrid[: length + 1, : length + 1, : length + 1]
    paths = stats.binom.logpmf(reverted, parent, rate / (letters - 1))
    paths = paths + stats.binom.logpmf(child - parent + reverted, length - parent, rate)
    inflow = special.logsumexp(paths + (log_fitness + log_frequency)[:, None], axis=(1, 2))
    assert inflow - np.log(found.mean_fitness.item()) == pytest.approx(log_frequency, abs=1e-9)


def test_a_lethal_background_is_right_in_its_farthest_class():
    found = scan(peak(5000, background=0), 1e-3).squeeze()
    expected = stats.binom.logpmf(np.arange(5001), 5000, 1e-3)
    assert found.log10_class_frequency.values * math.log(10) == pytest.approx(expected, abs=1e-8)


def test_a_valley_wider_than_the_usual_band_is_crossed():
    fitness = np.r_[10, np.zeros(199), 1]
    found = scan(ClassLandscape(fitness), 1e-3).squeeze()
    expected = 200 * math.log10(1e-3) + math.log10(10 / 9)
    assert found.log10_class_frequency[-1].item() == pytest.approx(expected, abs=1e-9)


def test_a_long_chain_follows_cerf_and_dalmau():
    found = scan(peak(20_000, 4.0, alphabet_size=20), 1 / 20_000).class_frequency[0, :6]
    i = np.arange(1, 200.0)
    expected = [(4 / math.e - 1) * (i**d / 4**i).sum() / math.factorial(d) for d in range(6)]
    assert found.values == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("convention", ["eigen", "kozyrev", "crow-kimura"])
def test_the_master_is_lost_at_the_analytic_threshold(convention):
    threshold = single_peak_threshold(1000, 8, 2, convention=convention, **DEATHS)
    landscape = peak(1000, 8, 2, alphabet_size=4, **DEATHS)
    before, after = scan(
        landscape, [0.99 * threshold, 1.01 * threshold], convention
    ).master_frequency
    assert before > 1e-3
    assert after < 1e-100


def test_without_mutation_the_fittest_class_takes_all():
    found = scan(ClassLandscape([1, 3, 2], mortality=[0, 0.5, 0]), 0).squeeze()
    assert (found.mean_fitness, found.class_frequency.values.tolist()) == (2.5, [0, 1, 0])


@pytest.mark.parametrize(
    ("landscape", "rate", "mean"),
    [
        (ClassLandscape([2, 2, 1]), 0, 2),
        (ClassLandscape(np.r_[10, np.ones(59), 10]), 1e-3, 10 * 0.999**60),
        (ClassLandscape([1, 0, 0], mortality=[5, 0, 0]), 0.1, 0),
    ],
)
def test_a_tie_is_reported_and_not_resolved_by_rounding(landscape, rate, mean):
    found = scan(landscape, rate).squeeze()
    assert found.status == Status.NOT_UNIQUE
    assert found.mean_fitness.item() == pytest.approx(mean, rel=1e-4)
    assert found.class_frequency.isnull().all()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_fitness_does_not_matter(unit):
    plain, scaled = (scan(peak(200, 10 * u, u), [0.005, 0.02]) for u in (1, unit))
    assert (scaled.mean_fitness / unit).values == pytest.approx(
        plain.mean_fitness.values, rel=1e-13
    )
    assert scaled.log10_class_frequency.values == pytest.approx(plain.log10_class_frequency.values)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: scan(ClassLandscape([1, -1]), 0.1), "fitness: -1.0 is outside"),
        (lambda: scan(ClassLandscape([0, 0]), 0.1), "fitness: is zero everywhere"),
        (lambda: scan(peak(5), 1.5), "mutation_rate: 1.5 is outside"),
        (lambda: scan(peak(5), 0.1, "Eigen"), "did you mean eigen"),
        (lambda: scan(peak(50_000), 0.3), "past the solver's limit"),
        (lambda: ClassLandscape([1, np.nan]), "fitness: nan"),
        (lambda: ClassLandscape([2, 1], 1), "alphabet_size"),
        (lambda: ClassLandscape([2, 1], mortality=[0, 0, 0]), "mortality: has shape"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@given(
    st.integers(0, 10**6),
    st.sampled_from([(2, 8), (3, 5), (4, 4)]),
    st.floats(-12, -3),
    st.sampled_from(["eigen", "kozyrev", "crow-kimura"]),
)
def test_both_solvers_find_the_same_neutral_network_at_the_lowest_rates(
    seed, space, log_rate, convention
):
    letters, length = space
    rng = np.random.default_rng(seed)
    fitness, first = rng.choice([0, 0.5, 1.5], length + 1), rng.integers(length)
    fitness[first : first + rng.integers(2, 4)] = 2
    classes = ClassLandscape(fitness, letters)
    found = scan(classes, 10**log_rate, convention)
    expected = scan(
        SequenceLandscape.from_classes(classes), 10**log_rate, convention, distribution=True
    )
    distance = (np.indices((letters,) * length) > 0).sum(axis=0).ravel()
    assert (found.status, expected.status) == (Status.CONVERGED, Status.CONVERGED)
    shares = np.bincount(distance, expected.distribution[0])
    assert found.class_frequency.values[0] == pytest.approx(shares, rel=1e-6, abs=0)


def test_a_peak_outside_the_first_window_is_found():
    fitness = np.ones(5001)
    fitness[[0, 2500]] = 6, 7
    found = scan(ClassLandscape(fitness), 2e-4).squeeze()
    assert found.mean_distance.item() == pytest.approx(2500, abs=1)
    fitness[2500] = 3
    found = scan(ClassLandscape(fitness), 2e-4).squeeze()
    assert found.mean_fitness.item() == pytest.approx(6 / math.e, rel=1e-3)
