import dense_iras as dense
import mpmath
import numba
import numpy as np
import pytest
import xarray as xr

from eigensweep import InputError
from eigensweep.iras import Outcome, cycle_angle, gaussian_iterates, plane_map, stability_map


@pytest.fixture(scope="module")
def grid():
    rng = np.random.default_rng(0)
    starts = [-2, 1e-3, 0.1, 1, 30]
    return stability_map(rng.uniform(0.05, 0.95, 60), rng.uniform(0.05, 1.5, 120), starts)


def test_kernel_codes_are_the_outcomes():
    assert (plane_map.CONVERGED, plane_map.TWO_CYCLE) == (Outcome.CONVERGED, Outcome.TWO_CYCLE)


def test_random_cells_agree_with_a_dense_iteration_in_n_dimensions(grid):
    rng = np.random.default_rng(1)
    for _ in range(80):
        cell = grid.isel({dim: rng.integers(size) for dim, size in grid.sizes.items()})
        size = rng.integers(2, 8)
        v1, v2 = dense.random_basis(size, rng)[:2]
        data = np.eye(size) - (1 - cell.sigma.item() ** 2) * np.outer(v1, v1)
        surrogate = cell.sigma_bar.item() ** 2 * np.eye(size)
        theta = (v1 + cell.epsilon.item() * v2) / np.hypot(1, cell.epsilon.item())
        angles = [dense.angle(theta, v1)]
        for _ in range(cell.iterations.item()):
            theta = dense.step(data, surrogate, theta)
            angles.append(dense.angle(theta, v1))
        if not cell.reached:
            misses = np.abs(np.array(angles) - cell.angle.item())
            assert cell.iterations == 500
            assert 0 < misses[-1] < misses[-101]
            continue
        assert angles[-1] == pytest.approx(cell.angle.item(), rel=1e-6, abs=1e-13)
        if cell.outcome == Outcome.CONVERGED:
            assert angles[-1] <= 1e-10 < angles[-2]
        else:
            again = dense.step(data, surrogate, dense.step(data, surrogate, theta))
            assert dense.angle(again, theta) < 1e-9


def test_convergence_ends_at_the_sharp_boundary(grid):
    margin = ((1 + grid.sigma**2) / 2 - grid.sigma_bar**2).broadcast_like(grid.outcome).values
    converged = grid.outcome.values == Outcome.CONVERGED
    assert (converged == (margin > 0)).all()
    assert grid.reached.values[np.abs(grid.multiplier.values) < 0.93].all()


@pytest.mark.parametrize(("limit", "tolerance"), [(300, 1e-10), (40, 1e-3)])
def test_counted_steps_are_those_of_iterating_to_the_end(limit, tolerance):
    rng = np.random.default_rng(2)
    axes = rng.uniform(0.01, 1, 12), rng.uniform(0.01, 2, 16), 10 ** rng.uniform(-4, 3, 8)
    cells = stability_map(*axes, limit, tolerance)
    a, b, t = np.meshgrid(axes[0] ** 2, axes[1] ** 2, axes[2], indexing="ij")
    data = np.stack([a, np.ones_like(a)], axis=-1)[..., None] * np.eye(2)
    start = np.stack([np.ones_like(t), t], axis=-1)
    path = gaussian_iterates(data, b[..., None, None] * np.eye(2), start, iterations=limit)
    end = np.tan(cycle_angle(a**0.5, b**0.5))
    far = np.abs(np.abs(path[..., 1] / path[..., 0]) - end) > tolerance * np.where(end, end, 1)
    steps = np.where(far.all(axis=0), limit, far.argmin(axis=0))
    assert (np.abs(cells.iterations - steps) <= (end > 0)).all()


def test_cycles_and_multipliers_match_the_closed_forms(grid):
    cycles = grid.outcome.values == Outcome.TWO_CYCLE
    assert cycles.mean() > 0.2
    expected = cycle_angle(grid.sigma.values[:, None, None], grid.sigma_bar.values[:, None])
    assert np.abs(grid.angle.values - expected)[cycles].max() < 1e-8
    a, b = grid.sigma**2, grid.sigma_bar**2
    formula = ((b - a) / (b - 1)).where(b < 1).broadcast_like(grid.outcome)
    for name in ("multiplier", "predicted_multiplier"):
        xr.testing.assert_allclose(grid[name], formula.transpose(*grid[name].dims), rtol=1e-10)


def test_small_angles_keep_their_digits():
    """Eq. (26) as printed would give noise here."""
    after = plane_map._paper_step(0.25, 0.36, 1e-9)
    assert after == pytest.approx(-1e-9 * 0.11 / 0.64, rel=1e-12, abs=0)


def test_lopsided_orbits_past_theorem_3_are_transients():
    """They look like 2-cycles in double precision. At 60 digits each drifts to the mirrored one."""

    def step(a, b, t):
        theta = mpmath.matrix([1, t]) / mpmath.hypot(1, t)
        reweighted = b * mpmath.eye(2) - (b - a * theta[0] ** 2 - theta[1] ** 2) * theta * theta.T
        scale = mpmath.diag([1 / mpmath.sqrt(a), 1])
        vector = scale * mpmath.eigsy(scale * reweighted * scale)[1][:, 1]
        return vector[1] / vector[0]

    with mpmath.workdps(60):
        for a, b in [(0.04, 1.1), (0.25, 2.25), (0.81, 1.69), (0.99, 9)]:
            mirrored = np.tan(cycle_angle(a**0.5, b**0.5))
            a, b = mpmath.mpf(a), mpmath.mpf(b)
            for t in map(mpmath.mpf, np.logspace(-7, 7, 15)):
                assert (step(a, b, step(a, b, t)) - t) * (mirrored - t) > 0
    cell = stability_map(0.5, 1.5, 1e-6)
    assert (cell.outcome, cell.reached) == (Outcome.TWO_CYCLE, False)


@pytest.mark.parametrize(
    ("sigma_bar", "epsilon", "outcome", "iterations"),
    [
        (0.6, 0, Outcome.CONVERGED, 0),
        (0.9, 0, Outcome.CONVERGED, 0),  # a steady state, though it repels
        (1.2, 0, Outcome.TWO_CYCLE, 0),  # Theorem 3: between v1 and v2
        (0.9, np.inf, Outcome.CONVERGED, 1),  # Proposition 4
        (0.4, np.inf, Outcome.OTHER_FIXED_POINT, 0),
    ],
)
def test_starts_on_the_axes(sigma_bar, epsilon, outcome, iterations):
    cell = stability_map(0.5, sigma_bar, epsilon)
    assert (cell.outcome.item(), cell.iterations.item()) == (outcome, iterations)


def test_a_start_within_tolerance_of_a_repeller_is_not_converged():
    assert stability_map(0.5, 0.9, 1e-13).outcome == Outcome.TWO_CYCLE


def test_slow_cells_at_the_boundary_are_decided_on_either_side():
    cells = stability_map(0.5, np.sqrt([0.625 - 1e-12, 0.625 + 1e-12]), [1e-7, 1e-4, 0.1])
    assert cells.outcome.values.tolist() == [[[Outcome.CONVERGED] * 3, [Outcome.TWO_CYCLE] * 3]]
    assert not cells.reached.any()


def test_extreme_cells_are_decided_with_finite_angles():
    cells = stability_map([1e-20, 0.5, 1 - 1e-16], [1e-20, 0.5, 1, 1e20], [1e-30, 1, 1e16])
    cycles = (2 * cells.sigma_bar**2 > 1 + cells.sigma**2).broadcast_like(cells.outcome)
    assert ((cells.outcome == Outcome.TWO_CYCLE) == cycles).all()
    assert np.isfinite(cells.angle).all()


@pytest.mark.parametrize("limit", range(1, 20))
def test_the_limit_on_iterations_is_exact(limit):
    needed = stability_map(0.5, 0.6, 1).iterations.item()
    cell = stability_map(0.5, 0.6, 1, max_iterations=limit)
    assert cell.iterations == min(limit, needed)
    assert (cell.outcome, cell.reached) == (Outcome.CONVERGED, limit >= needed)


def test_power_step_converges_everywhere_at_rate_sigma_squared():
    cells = stability_map([0.3, 0.9], [0.1, 0.9, 5], 2, step="power")
    assert (cells.outcome == Outcome.CONVERGED).all()
    assert (cells.iterations == np.ceil(np.log(1e-10 / 2) / np.log(cells.sigma**2))).all()


def test_cells_depend_on_neither_threads_nor_neighbours(grid):
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        part = stability_map(grid.sigma[::-7], grid.sigma_bar[3:], grid.epsilon)
    finally:
        numba.set_num_threads(threads)
    xr.testing.assert_identical(part, grid.sel(sigma=part.sigma, sigma_bar=part.sigma_bar))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((1.2, 0.5, 1), r"sigma: 1.2 is outside \(0, 1\)"),
        ((0.5, [], 1), "sigma_bar: is empty"),
        ((0.5, 0.5, np.nan), "epsilon: nan"),
        ((0.5, 0.5, 1, 0), "max_iterations"),
        ((np.full(10**4, 0.5), np.ones(10**4), np.ones(10**3)), "held in memory"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        stability_map(*arguments)
