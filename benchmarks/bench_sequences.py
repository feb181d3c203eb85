"""Scans on the full sequence space, against Kronecker blocks through BLAS with SciPy's `eigsh`.

The baseline takes minutes for one scan. So it is timed at five rates spread evenly over the
range, which both sides have to agree on, and its time is scaled to the number of rates.
"""

import time
from functools import partial, reduce

import numba
import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from benchmarks.harness import Comparison, best_time
from eigensweep.quasispecies import SequenceLandscape, landscapes, scan, transition_bias
from eigensweep.quasispecies.sequences.model import SequenceModel, aligned

BASELINE = "BLAS blocks + `eigsh`"
SAMPLED = slice(2, None, 4)
SARS_COV_2 = [
    [0, 0.150, 0.717, 0.066],
    [0.056, 0, 0.114, 0.301],
    [0.324, 0.053, 0, 0.048],
    [0.107, 3.058, 2.372, 0],
]


def baseline(fitness, rate):
    letters, root = fitness.shape[0], np.sqrt(fitness.ravel())
    site = np.where(np.eye(letters), 1 - rate, rate / (letters - 1))
    merged = {2: 4, 4: 2}.get(letters, 1)
    block = reduce(np.kron, [site] * merged)

    def product(y):
        x = root * y
        for _ in range(fitness.ndim // merged):
            x = (block @ x.reshape(-1, len(block)).T).ravel()
        return root * x

    operator = LinearOperator((root.size, root.size), product, dtype=float)
    return eigsh(operator, 1, which="LA", v0=root, tol=1e-10)[0][0]


def rates_for(landscape, count):
    """Up to twice the rate at which the fittest no longer outgrows the mean."""
    fitness = landscape.fitness
    critical = 1 - (fitness.mean() / fitness.max()) ** (1 / fitness.ndim)
    return 2 * critical * np.arange(1, count + 1) / count


def scans(name, landscape, goals, sampled=SAMPLED):
    """`goals` maps (rates, threads) to the speed-up that is aimed at."""
    rates = rates_for(landscape, 20)[sampled]
    started = time.perf_counter()
    expected = [baseline(landscape.fitness, rate) for rate in rates]
    each = (time.perf_counter() - started) / rates.size
    for (count, threads), goal in goals.items():
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
        started = time.perf_counter()
        found = scan(landscape, rates_for(landscape, count))
        seconds = time.perf_counter() - started
        assert not found.status.any()
        values = found.mean_fitness.sel(mutation_rate=rates, method="nearest")
        np.testing.assert_allclose(values, expected, rtol=1e-10)
        job = f"{name}, {count} rates" + ", two threads" * (threads > 1)
        yield Comparison(job, seconds, BASELINE, each * count, goal)
    numba.set_num_threads(1)


def product(length):
    operator = SequenceModel(landscapes.house_of_cards(length), "eigen").at(0.05)
    out, x = aligned(2, 2**length)
    x.fill(1)
    seconds = best_time(lambda: operator.mutate(out, operator.root, x), 15)
    copy = best_time(lambda: np.copyto(out, x), 15)
    return Comparison(f"One product, ν = {length}", seconds, "6 array copies", 6 * copy, 1)


def spectra_and_gaps():
    """What a spectrum or the gap costs, as a share of the speed of a plain scan."""
    plain = landscapes.house_of_cards(9, alphabet_size=4)
    rates, kimura = rates_for(plain, 20), transition_bias(4)

    def seconds(substitution, **options):
        landscape = SequenceLandscape(plain.fitness, substitution=substitution)
        return best_time(partial(scan, landscape, rates, **options))

    symmetric = "Kimura's spectrum, no gap", seconds(kimura)
    reversible = seconds(kimura * np.array([[0.1], [0.2], [0.3], [0.4]]))
    yield Comparison("HKY spectrum, 4⁹ genotypes, 20 rates", reversible, *symmetric, 1 / 1.3)
    yield Comparison("SARS-CoV-2's spectrum, the same", seconds(SARS_COV_2), *symmetric, 1 / 3)
    with_gap = seconds(kimura, spectral_gap=True)
    yield Comparison("Kimura's spectrum with the gap, the same", with_gap, *symmetric, 1 / 2.5)


def comparisons():
    # Large enough to compile the kernels of both precisions.
    for warm_up in (landscapes.house_of_cards(16), landscapes.house_of_cards(8, alphabet_size=4)):
        scan(warm_up, rates_for(warm_up, 40))
    yield from map(product, (20, 24))
    both = {(20, 1): 20, (500, 1): 80}
    yield from scans("Single peak, ν = 20", SequenceLandscape.single_peak(20), both)
    yield from scans("Random, ν = 20", landscapes.house_of_cards(20), both | {(20, 2): 4})
    yield from scans("NK, K = 4, ν = 20", landscapes.nk(20, 4), both)
    few = {(20, 1): 20}
    yield from scans("Random, k = 4, ν = 10", landscapes.house_of_cards(10, alphabet_size=4), few)
    yield from scans("Random, k = 20, ν = 4", landscapes.house_of_cards(4, alphabet_size=20), few)
    uniform = SequenceLandscape(np.random.default_rng(0).random((2,) * 20))
    yield from scans("Uniform random, ν = 20", uniform, few, slice(4, None, 10))
    yield from spectra_and_gaps()
