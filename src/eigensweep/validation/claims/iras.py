"""The claims of Teichner, Meir and Margaliot.

Each check sets a formula of the library against a computation that does not use it.
"""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator
from scipy import linalg, stats

from eigensweep.arrays import Floats
from eigensweep.iras import gaussian
from eigensweep.iras.example import PARAMETERS, PRINTED_ITERATES, PRINTED_START
from eigensweep.iras.outcome import Outcome
from eigensweep.iras.stability import stability_map
from eigensweep.iras.steps import angle_between, unit
from eigensweep.iras.theory import exact
from eigensweep.iras.weights import density_ratio
from eigensweep.systems.rfmr import rfmr_trajectory
from eigensweep.validation.claims.claim import Check, Claim, largest_error

AXES = np.eye(4)
V1 = AXES[0]


def lemma_1(rng: Generator) -> Check:
    def g(z: Floats) -> Floats:
        return z[:, 0] ** 2 + np.sin(z[:, 1])

    data = np.sort(g(rng.normal(0.3, 0.5, (200_000, 2))))
    surrogates = np.sort(g(rng.normal(0, 1, (400_000, 2))))
    reweighted = np.cumsum(density_ratio(data, surrogates)) / surrogates.size
    return Check(
        "Weighting the surrogate by ζ of (8) gives a density whose projection is the data's.",
        "largest gap between the two distribution functions, on samples of a nonlinear g",
        largest_error(reweighted, np.searchsorted(data, surrogates) / data.size),
        0.02,
    )


def proposition_1(rng: Generator) -> Check:
    data, surrogates = rng.uniform(-1, 1, 2000), rng.standard_normal(20_000)
    trivial, on_surrogates = (np.maximum(np.abs(z) - 1, 0) for z in (data, surrogates))
    weights = density_ratio(trivial, on_surrogates)
    return Check(
        "A g that is zero on the data loses all surrogates on which it is not.",
        "share of the weight left on those surrogates",
        weights[on_surrogates > 0].sum() / weights.sum(),
        0,
    )


def proposition_2(rng: Generator) -> Check:
    data = gaussian.model_covariance(0.6, rng.standard_normal(3))
    theta = unit(rng.standard_normal(3))
    nodes, weights = hermegauss(60)
    points = 0.8 * np.stack(np.meshgrid(nodes, nodes, nodes), axis=-1).reshape(-1, 3)
    mass = np.einsum("i,j,k->ijk", weights, weights, weights).ravel()
    projected = points @ theta
    spread = np.sqrt(theta @ data @ theta)
    mass *= np.exp(stats.norm.logpdf(projected, 0, spread) - stats.norm.logpdf(projected, 0, 0.8))
    integrated = np.cov(points, rowvar=False, aweights=mass, bias=True)
    minimiser = linalg.eigh(data, integrated)[1][:, 0]
    surrogate = 0.8**2 * np.eye(3)
    return Check(
        "The reweighted surrogate has the covariance (13), and a step minimises (14).",
        "largest error of Σ̃ and of the step, against quadrature",
        max(
            largest_error(gaussian.reweighted_covariance(data, surrogate, theta), integrated),
            float(angle_between(gaussian.gaussian_step(data, surrogate, theta), minimiser)),
        ),
        1e-9,
    )


def lemma_2(rng: Generator) -> Check:
    invariant, theta, across = stats.ortho_group.rvs(4, random_state=rng)[:3]
    data = gaussian.model_covariance(0.4, invariant + theta - across)
    matrix = np.linalg.solve(data, gaussian.reweighted_covariance(data, 0.7 * AXES, theta))
    images = exact.lemma2_images(data, theta, across, surrogate_variance=0.7)
    return Check(
        "Σ⁻¹Σ̃(θ) acts as s(θ)Σ⁻¹ on θ, and as σ̄²Σ⁻¹ across it (16).",
        "largest error against the matrix product",
        largest_error(images, [matrix @ theta, matrix @ across]),
        1e-12,
    )


def _random_models(rng: Generator) -> tuple[Floats, Floats, Floats, Floats]:
    """σ, σ̄ and their covariances, in four dimensions."""
    sigma, sigma_bar = rng.uniform(0.05, 0.95, 2000), rng.uniform(0.05, 1.5, 2000)
    data = np.stack([gaussian.model_covariance(value, V1) for value in sigma])
    return sigma, sigma_bar, data, np.multiply.outer(sigma_bar**2, AXES)


def theorem_3(rng: Generator) -> Check:
    sigma, sigma_bar, data, surrogate = _random_models(rng)
    stays = angle_between(gaussian.gaussian_step(data, surrogate, V1), V1) < 1e-9
    said = exact.is_steady_state(exact.model_spectrum(sigma), surrogate_variance=sigma_bar**2)
    return Check(
        "v¹ is a steady state exactly when σ̄ < 1.",
        "share of 2,000 random models in which a step says otherwise",
        np.mean(stays != said),
        0,
    )


def proposition_4(rng: Generator) -> Check:
    sigma, sigma_bar, data, surrogate = _random_models(rng)
    start = rng.standard_normal((sigma.size, 4)) * (1 - V1)
    lands = angle_between(gaussian.gaussian_step(data, surrogate, start), V1) < 1e-9
    return Check(
        "If σ < σ̄ < 1 (17), a start orthogonal to v¹ lands on it in one step.",
        "share of such random models in which it does not",
        1 - lands[exact.converges_in_one_step(sigma, sigma_bar)].mean(),
        0,
        sharper=Check(
            "It lands exactly when σ < σ̄; σ̄ < 1 is needed only to stay.",
            "share of all the models that disagree",
            np.mean(lands != (sigma < sigma_bar)),
            0,
        ),
    )


def proposition_5(rng: Generator) -> Check:
    sigma, sigma_bar = rng.uniform(0.05, 0.95, (60, 1)), rng.uniform(0.05, 1, 60)
    grid = stability_map(sigma[:, 0], sigma_bar, [1e-3, 0.1, 1, 30], max_iterations=20_000)
    # Only orbits that got there count, as the map decides the others by this very claim.
    converged = ((grid.outcome == Outcome.CONVERGED) & grid.reached).to_numpy()
    spectrum = exact.model_spectrum(sigma)
    # Cells this close to the boundary need more steps than they are given.
    quick = np.abs(np.abs(grid.multiplier[..., 0].to_numpy()) - 1) > 0.01
    attracts = exact.attracts(spectrum, surrogate_variance=sigma_bar**2)
    return Check(
        "Under (17) and 2σ̄² < 1 + σ² (18), starts near v¹ converge to it.",
        "share of such cells that do not, from ε = 0.001",
        1 - converged[..., 0][exact.meets_proposition5(sigma, sigma_bar) & quick].mean(),
        0,
        sharper=Check(
            "(18) alone decides, for near and far starts.",
            "share of all cells that disagree, for ε up to 30",
            (converged != attracts[..., None])[quick].mean(),
            0,
        ),
    )


def equations_25_26(rng: Generator) -> Check:
    sigma, sigma_bar, data, surrogate = (values[:200] for values in _random_models(rng))
    theta = unit(V1 + 0.7 * AXES[1])
    matrix = np.linalg.solve(data, gaussian.reweighted_covariance(data, surrogate, theta))
    eigenvalues = np.sort(np.linalg.eigvals(matrix[:, :2, :2]).real)[:, ::-1]
    steady = sigma_bar < 0.95
    after = gaussian.gaussian_step(data, surrogate, V1 + 1e-6 * AXES[1])[steady]
    said = exact.local_multipliers(exact.model_spectrum(sigma), surrogate_variance=sigma_bar**2)
    return Check(
        "The eigenvalues are (25), and a step scales a small ε by (σ̄² − σ²)/(σ̄² − 1).",
        "largest error against the dense matrix",
        max(
            largest_error(exact.plane_eigenvalues(sigma, sigma_bar, 0.7) / eigenvalues, 1),
            largest_error(after[:, 1] / after[:, 0] / 1e-6, said[steady, 0]),
        ),
        1e-6,
    )


def _example_states() -> Floats:
    times = PARAMETERS["time_step"] * np.arange(1, PARAMETERS["samples"] + 1)
    return rfmr_trajectory(PARAMETERS["rates"], PARAMETERS["start"], times)


def _example_iterates(rng: Generator, iterations: int) -> Floats:
    """(iteration, draw, site) for the paper's parameters."""
    states = _example_states()
    draws = (rng.normal(states, PARAMETERS["noise_variance"] ** 0.5) for _ in range(200))
    covariances = np.stack([np.cov(draw, rowvar=False) for draw in draws])
    surrogate = PARAMETERS["surrogate_variance"] * np.eye(5)
    path = gaussian.gaussian_iterates(covariances, surrogate, PRINTED_START, iterations=iterations)
    return unit(path, like=np.ones(5))


def rfmr_conservation(rng: Generator) -> Check:
    return Check(
        "The RFMR conserves its total density.",
        "largest change of the total",
        largest_error(_example_states().sum(axis=1), sum(PARAMETERS["start"])),
        1e-10,
    )


def rfmr_convergence(rng: Generator) -> Check:
    angles = np.degrees(angle_between(_example_iterates(rng, 60)[-1], np.ones(5)))
    return Check(
        "With the paper's parameters, IRAS ends at the conserved sum.",
        "median final angle to it over 200 noise draws, in degrees",
        float(np.median(angles)),
        1.5,
    )


def rfmr_iterates(rng: Generator) -> Check:
    iterates = _example_iterates(rng, 2)[1:]
    misses = np.abs(iterates - np.array(PRINTED_ITERATES)[:, None]).max(axis=(0, 2))
    return Check(
        "The first two iterates are the printed ones, to two digits.",
        "largest error of a component, in the closest of 200 noise draws",
        misses.min(),
        0.01,
        instead=Check(
            "Two steps come within a few degrees of the conserved sum.",
            "median angle after two steps, in degrees",
            float(np.degrees(np.median(angle_between(iterates[1], np.ones(5))))),
            5,
        ),
    )


CLAIMS = (
    Claim("Lemma 1", "", lemma_1),
    Claim("Proposition 1", "", proposition_1),
    Claim("Proposition 2", "rfmr_iterates", proposition_2),
    Claim("Lemma 2", "stability_steps", lemma_2),
    Claim("Theorem 3", "stability_regions", theorem_3),
    Claim("Proposition 4", "stability_regions", proposition_4),
    Claim("Proposition 5", "stability_regions", proposition_5),
    Claim("Eqs. (25), (26)", "stability_rate", equations_25_26),
    Claim("RFMR: first integral", "rfmr_trajectories", rfmr_conservation),
    Claim("RFMR: convergence", "rfmr_map", rfmr_convergence),
    Claim("RFMR: printed iterates", "rfmr_iterates", rfmr_iterates),
)
