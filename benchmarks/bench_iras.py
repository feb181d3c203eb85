"""The stability map and the sampled iteration."""

import numba
import numpy as np

from benchmarks.harness import Comparison, best_time
from eigensweep.iras import SampledIras, gaussian_surrogates, stability_map
from eigensweep.systems import rfmr_dataset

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

    start = [0.71, 0.9, 0.28, 0.8, 0.76]
    data = rfmr_dataset([2, 5, 5, 0, 1], start, time_step=1e-3, samples=2000, noise_variance=1e-5)
    surrogates = gaussian_surrogates(data.measured, 10**6, covariance=2e-5, rng=rng)
    iras = SampledIras(data.measured, surrogates)
    theta = np.array([0.4209, 0.4418, 0.3993, 0.5272, 0.4362])
    yield Comparison(
        "Sampled RFMR iteration, 10⁶ surrogates",
        best_time(lambda: iras.advance(theta), 15),
        "`rng.standard_normal((10**6, 5))`",
        best_time(lambda: rng.standard_normal((10**6, 5)), 7),
        1 / 0.35,
    )
