"""The claims of Kozyrev's slides on generalised mutations and learning, eqs. (6)-(12)."""

import math

import numpy as np
import pandas as pd
import xarray as xr
from numpy.random import Generator

from eigensweep.arrays import Floats
from eigensweep.evolution.graph import MutationGraph
from eigensweep.evolution.learning.comparison import compare_learners
from eigensweep.evolution.learning.regression import Regression
from eigensweep.evolution.operations import Operation
from eigensweep.evolution.orthologs import ortholog_scan
from eigensweep.evolution.paralogs import paralog_scan
from eigensweep.evolution.strings import point_mutation
from eigensweep.validation.claims.claim import Check, Claim, largest_error
from eigensweep.validation.claims.eigen import dense_perron, integrate_eigen

RING = 6
STEPS = {1: 1.0, -2: 1.5}  # how far an operation moves on the ring, and its weight
ALPHA, BETA = 2.0, 1.5


def _ring() -> tuple[MutationGraph, Floats]:
    """A graph with cycles, and its sums over paths of up to 60 steps, taken step by step."""

    def move(by: int) -> Operation:
        return Operation(lambda state: (state + by) % RING, STEPS[by])

    graph = MutationGraph.explore(0, map(move, STEPS))
    arrived, total = np.eye(RING), np.zeros((RING, RING))
    for _ in range(60):
        moved = [math.exp(-ALPHA * w) * np.roll(arrived, by, axis=0) for by, w in STEPS.items()]
        arrived = np.sum(moved, axis=0)
        total += arrived
    return graph, total[np.ix_(graph.states, graph.states)]


def equation_6(rng: Generator) -> Check:
    graph, paths = _ring()
    return Check(
        "The rate from one state to another sums exp(-αw) over all paths.",
        "largest error against paths followed step by step",
        largest_error(graph.path_sums(ALPHA)[1:], paths[1:, 0]),
        1e-12,
    )


def _with_selection(rng: Generator) -> tuple[MutationGraph, Floats, Floats]:
    graph, matrix = _ring()
    risk = rng.random(RING)
    np.fill_diagonal(matrix, np.exp(-BETA * risk))
    return graph, risk, matrix


def equations_7_10(rng: Generator) -> Check:
    graph, risk, matrix = _with_selection(rng)
    found, (value, vector) = graph.quasispecies(ALPHA, BETA, risk), dense_perron(matrix)
    return Check(
        "With exp(-βR) on the diagonal, the path sums define a quasispecies.",
        "largest error of the Perron pair against that matrix written out",
        largest_error([found.eigenvalue, *found.frequency], [value, *vector]),
        1e-10,
    )


def equation_11(rng: Generator) -> Check:
    graph, risk, matrix = _with_selection(rng)
    expected = [integrate_eigen(matrix, np.eye(RING)[0], 2), dense_perron(matrix)[1]]
    return Check(
        "A population that starts from one hypothesis tends to that quasispecies.",
        "largest error against integration, and of the limit",
        largest_error(graph.evolve(ALPHA, BETA, risk, [2, 500]).frequency, expected),
        1e-9,
    )


def equation_12(rng: Generator) -> Check:
    graph = MutationGraph.explore("AAAA", [point_mutation("ACG")])
    critical = math.log(8)
    sides = [graph.statistical_sum(factor * critical) for factor in (0.99, 1.01)]
    return Check(
        "The sum Z turns from convergent to divergent as α falls.",
        "Z above the critical α over Z below it",
        sides[1] / sides[0],
        0,
        sharper=Check(
            "For point mutations it does so at ln(ν(k − 1))/w, as Z = 1/(1 − ν(k − 1)exp(−αw)).",
            "largest error of the critical α and of Z",
            largest_error([graph.critical_alpha(), sides[1]], [critical, 1 / (1 - 8**-0.01)]),
            1e-9,
        ),
    )


def purifying_selection(rng: Generator) -> Check:
    graph = MutationGraph.explore("A" * 10, [point_mutation("AC")])
    risk = np.arange(len(graph)) > 0
    near, far = (graph.quasispecies(alpha, 5.0, risk) for alpha in (2.6, 4.0))
    converges = graph.statistical_sum(2.6) < math.inf
    return Check(
        "Where Z converges, purifying selection is effective.",
        "share of the population off the peak at α = 2.6, where the critical α is 2.3",
        1 - near.frequency[0] if converges else math.nan,
        0.5,
        instead=Check(
            "The population gathers on the peak only where Z − 1 < 1 − exp(−β).",
            "the same at α = 4",
            1 - far.frequency[0],
            0.5,
        ),
    )


def lognormal(rng: Generator) -> Check:
    found = ortholog_scan([12], range(3), 6.0, 1.0, (0.5, 1.5), 200, int(rng.integers(2**32)))
    return Check(
        "Independent substitutions give frequencies that are close to lognormal.",
        "Kolmogorov distance of the Perron vector's logarithms from a normal, at 12 sites",
        found.distance.sel(estimate="perron").max().item(),
        0.05,
    )


def power_law(rng: Generator) -> Check:
    fits = paralog_scan([1.5], 1.0, 1.0, 64).divergence.sel(estimate="perron").squeeze()
    return Check(
        "Single duplications give a power law for the sizes of gene families.",
        "divergence from the best power law, in nats",
        fits.sel(mechanism="single", law="power_law").item(),
        1e-3,
        instead=Check(
            "They give a geometric law. A power law needs doublings of the whole family.",
            "the larger of those two divergences",
            max(
                fits.sel(mechanism="single", law="geometric").item(),
                fits.sel(mechanism="doubling", law="power_law").item(),
            ),
            1e-3,
        ),
    )


def _learners(rng: Generator) -> xr.Dataset:
    """Means over 60 regressions on 12 rows, with 8 inputs of which two matter."""

    def one() -> xr.Dataset:
        rows = pd.DataFrame(rng.standard_normal((512, 8))).add_prefix("x")
        rows["y"] = rows.x0 - rows.x1 + 0.6 * rng.standard_normal(len(rows))
        problem = Regression(rows[:12], target="y")
        return compare_learners(problem, rows[12:], alpha=9, beta=10, generations=[10])

    return xr.concat([one() for _ in range(60)], "draw", data_vars="all").mean("draw").squeeze()


def equations_8_9(rng: Generator) -> Check:
    plain, regularised = _learners(rng).minimiser_test_risk.to_numpy()
    return Check(
        "A penalty on complexity curbs the overfitting of risk minimisation.",
        "test risk with the penalty over that without it, in 60 small regressions",
        regularised / plain,
        1,
    )


def overfitting(rng: Generator) -> Check:
    found = _learners(rng)
    plain = found.minimiser_gap[0].item()
    early, settled = found.gap.to_numpy()
    return Check(
        "Overfitting is the error catastrophe, so a large α, where Z converges, removes it.",
        "gap between test and train risk at α = 9, over that of plain risk minimisation",
        settled / plain,
        0.5,
        instead=Check(
            "The Perron vector overfits as plain minimisation does. Stopping early regularises.",
            "the same after 10 generations from the empty hypothesis",
            early / plain,
            0.5,
        ),
    )


CLAIMS = (
    Claim("Eq. (6)", "", equation_6),
    Claim("Eqs. (7), (10)", "mutation_transition_phases", equations_7_10),
    Claim("Eqs. (8), (9)", "learning_regression_overfitting", equations_8_9),
    Claim("Eq. (11)", "learning_regression_overfitting", equation_11),
    Claim("Eq. (12)", "mutation_transition_sum", equation_12),
    Claim("Purifying selection", "mutation_transition_phases", purifying_selection),
    Claim("Lognormal law", "orthologs_lognormal", lognormal),
    Claim("Power law", "paralogs_sizes", power_law),
    Claim("Overfitting", "learning_regression_overfitting", overfitting),
)
