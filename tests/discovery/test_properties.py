"""What must hold of the search, whatever the system. Each table is searched once as it comes."""

from functools import cache

import numpy as np
import pytest
import sympy

from eigensweep import discover, score_formulas
from eigensweep.systems import find_system, sample_system
from eigensweep.validation.suite import CASES, grade, sample_control

SYSTEMS = ["pendulum", "enzyme", "low_passed_nambu", "cyclotron"]


@cache
def table(name):
    if name in CASES:
        return CASES[name].sample(0).query("run < 6")
    frame = sample_system(name, trajectories=6).to_dataframe().reset_index()
    return frame.rename(columns={"trajectory": "run", "time": "t"})


def search(frame, **options):
    return discover(frame, time="t", trajectory="run", rates=False, **options)


@cache
def laws(name):
    return search(table(name)).laws


def forms(found):
    return sorted(sorted(law.coefficients) for law in found)


def noisier(frame):
    values = frame.drop(columns=["run", "t"])
    noise = np.random.default_rng(0).normal(0, 0.02 * values.std(), values.shape)
    return frame.assign(**values + noise)


def shuffled(frame):
    return frame.assign(t=np.random.default_rng(0).permutation(len(frame)))


@pytest.mark.parametrize("change", [noisier, shuffled])
@pytest.mark.parametrize("name", ["low_passed_nambu", "cyclotron"])
def test_neither_noise_nor_shuffling_reveals_a_further_law(name, change):
    assert grade(CASES[name], laws(name), 0).exact
    assert len(search(change(table(name))).laws) <= len(laws(name))


@pytest.mark.parametrize("change", [noisier, shuffled])
def test_nor_do_they_make_a_law_of_an_attractor(change):
    assert search(change(sample_control("rossler", 1))).laws == ()


@pytest.mark.parametrize("name", SYSTEMS)
def test_unrelated_columns_lose_no_law(name):
    steps = np.random.default_rng(0).standard_normal((2, len(table(name))))
    found = search(table(name).assign(white=steps[0], walk=steps[1].cumsum())).laws
    assert len(found) == len(laws(name)) > 0
    assert not {"white", "walk"} & {variable for law in found for variable in law.variables}


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_derived_column_adds_one_identity_and_nothing_else(name):
    frame = table(name)
    first, second = frame.columns[2:4]
    identity, *rest = search(frame.assign(derived=frame[first] - 2 * frame[second])).laws
    assert identity.kind == "identity"
    assert list(map(str, rest)) == list(map(str, laws(name)))


@pytest.mark.parametrize("name", ["pendulum", "enzyme"])
def test_offering_the_right_terms_never_hurts(name):
    terms = [term for law in find_system(name).laws for term in law]
    assert forms(search(table(name), terms=terms).laws) == forms(laws(name))


def test_a_formula_that_scores_well_is_found_when_its_terms_are_offered():
    frame, terms = table("hill_predator"), ["log(2.3 + x**2.6)", "log(x)", "y", "log(y)"]
    formula = "0.7308*{} - 0.81*{} + 0.52*{} - 0.77*{}".format(*terms)
    score = score_formulas(frame, formula, time="t", trajectory="run").iloc[0]
    assert max(score.distance, score.p_value) < 0.05
    assert grade(CASES["hill_predator"], search(frame, terms=terms).laws, 0).exact


@pytest.mark.parametrize("seed", range(3))
def test_no_law_is_a_product_with_a_simpler_one(seed):
    """The noise lies where x is small, so that x³ times the plane fits better than the plane."""
    x, y, noise = np.random.default_rng(seed).standard_normal((3, 500))
    z = x + 2 * y + 0.01 * noise / (0.3 + x**2)
    (law,) = discover({"x": x, "y": y, "z": z}).laws
    assert sympy.total_degree(law.expression) == 1
