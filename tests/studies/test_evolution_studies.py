import math
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from rendering import rendered

from eigensweep.errors import InputError
from eigensweep.evolution import PathOutcome
from eigensweep.evolution.orthologs import variant_frequencies
from eigensweep.studies.learning import Learning
from eigensweep.studies.mutation_transition import MutationTransition
from eigensweep.studies.orthologs import Orthologs
from eigensweep.studies.paralogs import Paralogs

SMALL = {"alpha": 4, "beta": 10, "generations": 3, "replicates": 1, "test_size": 50, "most": 2}


def test_the_transition_meets_its_closed_forms():
    grid = {"cut_off": [30, 5], "alpha": [9, 1], "peak_alpha": [1, 6], "beta": 2}
    result = rendered(MutationTransition(alphabet="ACG", ancestor="CAG", weight=0.7, **grid))
    points, appending = (result.sel(model=name) for name in ("point_mutation", "appending"))
    np.testing.assert_allclose(points.critical_alpha, np.log([60, 10]) / 0.7, rtol=1e-11)
    np.testing.assert_allclose(appending.growth_alpha, math.log(3) / 0.7, rtol=1e-11)
    rate = math.exp(-6.3)
    expected = 1 / (1 - rate * np.array([60, 10]))
    np.testing.assert_allclose(points.statistical_sum.sel(alpha=9), expected, rtol=1e-11)
    assert appending.statistical_sum[0, 0] == pytest.approx(1 / (1 - 3 * rate), rel=1e-11)
    assert result.peak_outcome.values.ravel().tolist() == [
        PathOutcome.DIVERGES,
        PathOutcome.CONVERGED,
    ]


def test_a_phase_diagram_without_cycles_renders_from_single_values():
    operations = {"duplication": 1, "insertion": 2}
    grid = {"cut_off": 2, "alpha": 0, "peak_alpha": 0, "beta": 0}
    study = MutationTransition(ancestor="A", max_length=2, operations=operations, **grid)
    assert rendered(study).peak_statistical_sum == 6


def test_rare_substitutions_follow_the_first_order_estimate():
    (boltzmann, first_order, perron), _ = variant_frequencies(np.array([1.0, 1.2, 1.5]), 14, 50)
    np.testing.assert_allclose(first_order / boltzmann, [1, 1, 1, 2, 2, 2, 6], rtol=1e-9)
    # Each mutant on the way breeds as well, so d substitutions are 2^(d - 1) times commoner.
    np.testing.assert_allclose(perron / first_order, [1, 1, 1, 2, 2, 2, 4], rtol=1e-5)


def test_equal_efforts_give_binomial_log_frequencies():
    result = rendered(Orthologs(sites=5, replicates=1, effort=(1, 1), alpha=4))
    substitutions = np.array([variant.bit_count() for variant in range(1, 32)])
    cell = result.sel(estimate="boltzmann").squeeze()
    assert cell.log_mean == pytest.approx(-4 * substitutions.mean())
    assert cell.log_spread == pytest.approx(4 * substitutions.std())
    assert cell.p_value < 0.05


def test_single_duplications_are_geometric_and_doublings_a_power_law():
    result = rendered(Paralogs(alpha=1.5, effort=0.8, beta=3)).squeeze()
    decay = np.array([1.2, 1.2 - math.log(1 + 1 / (1 - math.exp(-3)))])
    for mechanism, law, unit in [
        ("single", "geometric", 1),
        ("doubling", "power_law", math.log(2)),
    ]:
        fits = result.sel(mechanism=mechanism)
        np.testing.assert_allclose(fits.decay.sel(law=law), decay / unit, rtol=1e-9)
        assert (fits.divergence.sel(law=law) < 1e-12).all()
        assert (fits.divergence.drop_sel(law=law) > 1e-3).all()


@pytest.mark.parametrize("problem", ["classification", "regression", "conserved"])
def test_a_learning_cell_does_not_depend_on_its_grid(problem):
    options = SMALL | {"problem": problem}
    alone = Learning(**options, sample_size=20).run()
    among = rendered(
        Learning(**options | {"alpha": [9, 4, 0], "replicates": 2}, sample_size=[30, 20])
    )
    assert among.sel(alpha=[4], replicate=[0], sample_size=[20]).identical(alone)


def test_learning_reports_a_grid_that_only_diverges():
    study = Learning(**SMALL | {"alpha": 0}, problem="regression", sample_size=9)
    text = import_module(study.table()).write(rendered(study))
    assert "| β = 10, Perron vector, α = 0 | – |" in text


def test_the_conserved_quantity_of_predators_is_learnt():
    options = SMALL | {"most": 4, "alpha": 9, "beta": 200}
    result = Learning(**options, problem="conserved", noise=0.01, sample_size=4).run()
    assert result.test_risk.sel(generations=np.inf) < 1e-3


@pytest.mark.parametrize(
    "options",
    [
        {"problem": "classification", "target": "SIDE"},
        {"problem": "regression", "target": "v"},
        {"problem": "conserved", "terms": ["u", "v", "u**2"], "beta": 100},
    ],
)
def test_learning_from_a_users_table(tmp_path, options):
    u = np.random.default_rng(0).normal(size=81)
    frame = pd.DataFrame(
        {"u": u, "v": 2 * u + 0.01 * np.sin(99 * u), "side": np.where(u > 0, "r", "l")}
    )
    frame.loc[3, "u"] = np.nan
    frame.to_csv(tmp_path / "own.csv", sep=";", decimal=",", index=False)
    options = SMALL | {"data": tmp_path / "own.csv", "alpha": 9} | options
    result = Learning(**options, sample_size=50).run()
    assert (result.rows_used, result.rows_with_gaps) == (80, 1)
    assert result.vote_test_risk.sel(generations=np.inf) < 0.15
    with pytest.raises(InputError, match="sample_size: 80 leaves none"):
        Learning(**options, sample_size=80).run()


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        (MutationTransition, {"ancestor": "AX"}, "not in the alphabet"),
        (MutationTransition, {"operations": {"insertion": 1}, "max_length": 40}, "the limit"),
        (MutationTransition, {"operations": {"deletion": 0}}, "a positive number"),
        (Orthologs, {"alpha": 2}, "may diverge"),
        (Paralogs, {"alpha": 0.1, "max_size": 9999}, "pile up"),
        (Learning, {"target": "y"}, "give the table as data"),
        (Learning, {"data": __file__}, "target: is missing"),
    ],
)
def test_bad_specs_are_refused(study, options, message):
    with pytest.raises(ValidationError, match=message):
        study(**options)
