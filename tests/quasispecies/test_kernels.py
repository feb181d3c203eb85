import os
import subprocess
import sys
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigensweep.quasispecies import SequenceLandscape
from eigensweep.quasispecies.sequences.butterflies import combine, mutate_binary
from eigensweep.quasispecies.sequences.model import aligned
from eigensweep.quasispecies.sequences.operator import copying, single_changes

in_both_precisions = pytest.mark.parametrize(
    ("dtype", "error"), [(np.float64, 1e-13), (np.float32, 2e-6)]
)


@in_both_precisions
@pytest.mark.parametrize(
    "shape",
    [
        *((2,) * n for n in range(4, 13)),
        (7, 3, 2, 20),
        (3,) * 10,
        (3, 2, 40),
        (4,) * 7,
        (4, 5, 5, 5),
        (9, 20, 20),
        (4, 3, 4, 4),
    ],
)
def test_the_product_is_the_kronecker_product(shape, dtype, error):
    rng = np.random.default_rng(0)
    rates = rng.uniform(0.01, 0.4, len(shape))
    parts = [rng.random(size) for size in shape]
    mutated = [
        (1 - r) * x + r * (x.sum() - x) / (x.size - 1) for r, x in zip(rates, parts, strict=True)
    ]
    x = reduce(np.kron, parts).astype(dtype)
    out = np.empty_like(x)
    copying(SequenceLandscape(np.ones(shape), site_rates=rates).sites, 1.0)(
        out, np.full_like(x, 2), x
    )
    assert_allclose(out, 2 * reduce(np.kron, mutated), rtol=error)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_powers_of_two_come_out_exactly(dtype):
    x = np.eye(1, 512, dtype=dtype)[0]
    out = x * 0
    mutate_binary(out, x, x, np.full(9, 0.5), 1.0)
    assert (out == 0.5 ** np.bitwise_count(np.arange(512))).all()


@in_both_precisions
@pytest.mark.parametrize("length", [6, 7, 10])
def test_single_changes_flip_each_site(length, dtype, error):
    rng = np.random.default_rng(0)
    rates, x = rng.random(length), rng.random((2,) * length).astype(dtype)
    out = np.empty(x.size, dtype)
    single_changes(SequenceLandscape(np.ones(x.shape), site_rates=rates).sites, 1.0)(
        out, np.ones_like(out), x.ravel()
    )
    expected = sum(rate * np.flip(x, site) for site, rate in enumerate(rates))
    assert_allclose(out, expected.ravel(), rtol=error)


@pytest.mark.parametrize("size", [1, 63, 64, 2187])
@pytest.mark.parametrize("count", [4, 16])
def test_combinations_are_the_matrix_product(size, count):
    rng = np.random.default_rng(0)
    rows, out, weights = aligned(7, size), aligned(count + 1, size), rng.random((7, count))
    rows[:], out[:] = rng.random(rows.shape), -1
    combine(out, weights, rows)
    assert_allclose(out[:-1], weights.T @ rows, rtol=1e-14)
    assert (out[-1] == -1).all()


def test_all_of_these_pass_without_vector_extensions(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "not all_of_these"]
    run = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
