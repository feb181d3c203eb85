"""The stability map and the sampled iteration."""

import numba
import numpy as np
from scipy.linalg import eigh

from benchmarks.harness import Comparison, best_time, in_turn
from eigensweep.iras import SampledIras, gaussian_surrogates, sample_model, stability_map

GRID = np.linspace(0.05, 0.95, 100), np.linspace(0.05, 1.2, 100), np.logspace(-3, 1, 100)
BASELINE_CELLS = 20_000


def batched_eigh(sigma, sigma_bar, epsilon, size=5, max_iterations=500, tolerance=1e-10):
    """One stacked eigenproblem per step. A cell is dropped once it converges or repeats."""
    variances = np.ones((sigma.size, size))
    variances[:, 0] = sigma**2
    surrogate = sigma_bar**2
    theta = np.zeros((sigma.size, size))
    theta[:, 0], theta[:, 1] = 1, epsilon
    theta /= np.linalg.norm(theta, axis=1, keepdims=True)
    angle = earlier = np.full(sigma.size, np.inf)
    for _ in range(max_iterations):
        white = variances**-0.5
        excess = surrogate - (variances * theta**2).sum(axis=1)
        whitened = white * theta
        matrix = -excess[:, None, None] * whitened[:, :, None] * whitened[:, None, :]
        matrix[:, range(size), range(size)] += surrogate[:, None] / variances
        theta = white * np.linalg.eigh(matrix)[1][..., -1]
        theta /= np.linalg.norm(theta, axis=1, keepdims=True)
        now = np.arctan2(np.linalg.norm(theta[:, 1:], axis=1), np.abs(theta[:, 0]))
        going = (now > tolerance) & (np.abs(now - earlier) > tolerance * now)
        theta, variances, surrogate = theta[going], variances[going], surrogate[going]
        angle, earlier = now[going], angle[going]
        if not going.any():
            break


def numpy_step(data, surrogates, theta, rng):
    """A step in the authors' manner: resample the surrogates by a ratio of two histograms."""
    g, drawn = data @ theta, surrogates @ theta
    edges = np.linspace(min(g.min(), drawn.min()), max(g.max(), drawn.max()), 100)
    ratio = np.histogram(g, edges)[0] / np.maximum(np.histogram(drawn, edges)[0], 1)
    weights = ratio[np.digitize(drawn, edges[1:-1])]
    chosen = surrogates[rng.choice(len(drawn), len(drawn), p=weights / weights.sum())]
    return eigh(np.cov(data, rowvar=False), np.cov(chosen, rowvar=False))[1][:, 0]


def comparisons():
    rng = np.random.default_rng(0)
    cells = [rng.choice(axis, BASELINE_CELLS) for axis in GRID]
    baseline = best_time(lambda: batched_eigh(*cells), 1, warm_up=False) * 1e6 / BASELINE_CELLS
    one_thread = best_time(lambda: stability_map(*GRID), 7)
    name = f"batched `eigh`, n = 5, scaled from {BASELINE_CELLS:,} random cells"
    yield Comparison("`stability_map`, 10⁶ cells", one_thread, name, baseline, 1000)
    if numba.config.NUMBA_NUM_THREADS > 1:
        numba.set_num_threads(2)
        two_threads = best_time(lambda: stability_map(*GRID), 7)
        numba.set_num_threads(1)
        yield Comparison("The same on two threads", two_threads, "one thread", one_thread, 1.7)

    for count, repeats, goal in ((2000, 200, 10), (10**6, 1, 60)):
        yield sampled_step(count, repeats, goal, rng)


def sampled_step(count, repeats, goal, rng):
    data = sample_model(0.5, [1, 0, 0, 0, 0], 2000, rng=rng)
    surrogates = np.ascontiguousarray(gaussian_surrogates(data, count, covariance=0.36, rng=rng))
    iras, theta = SampledIras(data, surrogates), np.array([0.99, 0.1, 0.1, 0, 0])
    calls = range(repeats)
    ours, theirs = in_turn(
        lambda: [iras.advance(theta) for _ in calls],
        lambda: [numpy_step(data, surrogates, theta, rng) for _ in calls],
        20,
    )
    return Comparison(
        f"A sampled step, n = 5, N = 2,000, {count:,} surrogates",
        ours / repeats,
        "NumPy: two histograms, `rng.choice`, `np.cov`, `eigh`",
        theirs / repeats,
        goal,
    )
