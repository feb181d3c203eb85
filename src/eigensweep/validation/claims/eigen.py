"""The claims of Kozyrev's slides on Perron-Frobenius theory and Eigen's model, eqs. (1)-(5)."""

import numpy as np
from numpy.random import Generator
from scipy.integrate import solve_ivp

from eigensweep.arrays import Floats, Integers
from eigensweep.linalg.dynamics import eigen_dynamics
from eigensweep.linalg.perron import limit_projection, perron_pair, row_sum_bounds
from eigensweep.linalg.riccati import projective_map, riccati_flow
from eigensweep.quasispecies.classes.landscape import ClassLandscape
from eigensweep.quasispecies.perturbation import compare_perturbation
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.thresholds import single_peak_threshold
from eigensweep.validation.claims.claim import Check, Claim, largest_error


def dense_perron(matrix: Floats) -> tuple[float, Floats]:
    values, vectors = np.linalg.eig(matrix)
    vector = vectors[:, values.real.argmax()].real
    return values.real.max(), vector / vector.sum()


def integrate_eigen(matrix: Floats, start: Floats, time: float) -> Floats:
    """Eqs. (3) and (11) as they are written."""

    def velocity(_: float, x: Floats) -> Floats:
        return matrix @ x - (matrix @ x).sum() * x

    return solve_ivp(velocity, (0, time), start, "DOP853", rtol=1e-12, atol=1e-14).y[:, -1]


def perron_frobenius(rng: Generator) -> Check:
    matrix = rng.uniform(0.01, 1, (8, 8))
    limit = np.linalg.matrix_power(matrix / perron_pair(matrix).value, 200)
    return Check(
        "The powers of a positive matrix, over its Perron value, tend to a projection.",
        "largest error of the projection against the 200th power",
        largest_error(np.outer(*limit_projection(matrix)), limit),
        1e-9,
    )


def equation_1(rng: Generator) -> Check:
    def inside(matrix: Floats) -> bool:
        low, high = row_sum_bounds(matrix)
        return low <= dense_perron(matrix)[0] <= high

    return Check(
        "The Perron value lies between the least and the greatest row sum.",
        "share of 300 random matrices in which it does not",
        1 - float(np.mean([inside(matrix) for matrix in rng.lognormal(0, 2, (300, 4, 4))])),
        0,
    )


def riccati(rng: Generator) -> Check:
    a, start = rng.uniform(0.1, 1, (5, 5)), rng.random(4)

    def velocity(_: float, x: Floats) -> Floats:
        return a[1:, 0] + a[1:, 1:] @ x - x * a[0, 0] - x * (a[0, 1:] @ x)

    early = solve_ivp(velocity, (0, 0.5), start, "DOP853", rtol=1e-12, atol=1e-14).y[:, -1]
    vector = dense_perron(a)[1]
    found = [*riccati_flow(a, start, [0.5, 100]), projective_map(a, start, 200)]
    return Check(
        "The Riccati flow and the projective map both tend to the Perron vector.",
        "largest error of the flow against integration, and of both limits",
        largest_error(found, [early, *[vector[1:] / vector[0]] * 2]),
        1e-9,
    )


def _slides_matrix(fitness: Floats, mortality: float, accuracy: float) -> tuple[Floats, Integers]:
    """Eq. (2) on all binary sequences, and each one's distance from the master."""
    length = fitness.size - 1
    sequences = np.arange(2**length)
    distance = np.bitwise_count(sequences[:, None] ^ sequences).astype(int)
    matrix = (1 / accuracy - 1) ** distance * accuracy**length
    np.fill_diagonal(matrix, fitness[distance[0]] * accuracy**length - mortality)
    return matrix, distance[0]


def equation_2(rng: Generator) -> Check:
    fitness = rng.uniform(1, 5, 7)
    matrix, distance = _slides_matrix(fitness, 0.1, 0.93)
    value, vector = dense_perron(matrix)
    found = scan(ClassLandscape(fitness, mortality=0.1), 0.07, "kozyrev").squeeze()
    return Check(
        "The rates (2) define a positive matrix, whose Perron vector is the quasispecies.",
        "largest error of the solver against that matrix written out",
        largest_error(
            [found.mean_fitness, *found.class_frequency],
            [value, *np.bincount(distance, vector)],
        ),
        1e-10,
    )


def equation_3(rng: Generator) -> Check:
    matrix, _ = _slides_matrix(np.array([4.0, 1, 1, 1, 1]), 0.1, 0.93)
    start, vector = rng.dirichlet(np.ones(16)), dense_perron(matrix)[1]
    early, late = eigen_dynamics(matrix, start, [1, 100]).frequency
    (discrete,) = eigen_dynamics(matrix, start, 200, discrete=True).frequency
    return Check(
        "In continuous and discrete time, the population tends to the Perron vector.",
        "largest error against integration, and of both limits",
        largest_error([early, late, discrete], [integrate_eigen(matrix, start, 1), vector, vector]),
        1e-9,
    )


def equation_4(rng: Generator) -> Check:
    found = compare_perturbation(ClassLandscape.single_peak(10, 2.0), 1e-6, "kozyrev").squeeze()
    error = np.abs(found.class_frequency / found.first_order_frequency - 1).to_numpy()
    return Check(
        "For small mutation rates, (4) gives the frequency of each mutant.",
        "exact over estimated frequency, less 1, at distance 2 (P₀ = 2, μ = 10⁻⁶)",
        error[2],
        0.01,
        instead=Check(
            "It does so at distance 1. Farther mutants also descend from the nearer ones.",
            "the same at distance 1",
            error[1],
            0.01,
        ),
    )


def equation_5(rng: Generator) -> Check:
    threshold = single_peak_threshold(20, convention="kozyrev")
    rates = [threshold / 100, threshold]
    found = compare_perturbation(ClassLandscape.single_peak(20), rates, "kozyrev")
    excess = (found.estimated_mean_fitness / found.mean_fitness - 1).to_numpy()
    return Check(
        "The master's column sum (5) estimates the Perron value.",
        "relative error at the error threshold (ν = 20, P₀ = 10)",
        abs(excess[1]),
        0.1,
        instead=Check(
            "It is an upper bound, and close only for rare mutations.",
            "relative excess at a hundredth of the threshold",
            excess[0] if excess.min() >= 0 else np.inf,
            0.1,
        ),
    )


def error_catastrophe(rng: Generator) -> Check:
    short, long = (
        scan(
            ClassLandscape.single_peak(length),
            np.array([0.98, 1.02]) * single_peak_threshold(length, convention="kozyrev"),
            "kozyrev",
        )
        for length in (100, 1000)
    )
    return Check(
        "The error catastrophe is a divergence of the Perron value for large matrices.",
        "Perron value just past the threshold at ν = 100, over that at ν = 1,000",
        short.mean_fitness[1].item() / long.mean_fitness[1].item(),
        0.9,
        instead=Check(
            "The Perron value stays bounded, and the vector delocalises at the threshold.",
            "master's frequency 2% past the threshold over that 2% before it, at ν = 1,000",
            long.master_frequency[1].item() / long.master_frequency[0].item(),
            1e-100,
        ),
    )


CLAIMS = (
    Claim("Perron-Frobenius theorem", "", perron_frobenius),
    Claim("Eq. (1)", "", equation_1),
    Claim("Riccati equation", "", riccati),
    Claim("Eq. (2)", "error_threshold_classes", equation_2),
    Claim("Eq. (3)", "relaxation_course", equation_3),
    Claim("Eq. (4)", "perturbation_accuracy", equation_4),
    Claim("Eq. (5)", "perturbation_accuracy", equation_5),
    Claim("Error catastrophe", "error_threshold_sharpening", error_catastrophe),
)
