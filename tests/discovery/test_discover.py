import numpy as np
import pandas as pd
import pytest

from eigensweep import InputError, discover, score_formulas
from eigensweep.discovery import subset_score


def stiffness(found, x="x", v="v"):
    (law,) = found.laws
    return law.coefficients[f"{x}**2"] / law.coefficients[f"{v}**2"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_law_carries_its_levels_errors_and_plain_fit(energy, spring):
    (law,) = energy.laws
    free = max(law.errors, key=law.errors.get)
    true = {"x**2": 4, "v**2": 0.25}[free]
    assert abs(law.coefficients[free] - true) < 4 * law.errors[free] < 0.02 * true
    assert law.plain_coefficients[free] == pytest.approx(true, rel=0.01)
    means = pd.Series(law(spring)).groupby(spring.trajectory).mean()
    assert list(law.levels.values()) == pytest.approx(means.tolist(), rel=5e-3)
    assert (law.kind, law.adversary, law.held_out) == ("conserved", "converged", True)
    assert law.p_value == 0.005


def test_units_names_and_column_order_change_nothing(energy, spring):
    other = spring.assign(x=spring.x * 1e6, v=spring.v * 1e-3).rename(columns={"x": "z (µm)"})
    found = discover(other[other.columns[::-1]])
    assert stiffness(found, x="z (µm)") * 1e18 == pytest.approx(stiffness(energy), rel=1e-6)


@pytest.mark.parametrize("offset", [3, 1e4])
def test_an_offset_goes_into_lower_terms(spring, offset):
    found = discover(spring.assign(x=spring.x + offset))
    coefficients = {
        str(term): float(value)
        for term, value in found.laws[0].expression.expand().as_coefficients_dict().items()
    }
    assert coefficients["x**2"] / coefficients["v**2"] == pytest.approx(4, rel=2e-3)
    assert coefficients["x"] / coefficients["x**2"] == pytest.approx(-2 * offset, abs=0.01)


def test_outliers_are_named_and_leave_the_coefficients(energy, spring):
    faulty = spring.copy()
    faulty.loc[[7, 150, 151, 333], "x"] = [-900, 4, 4, 30]
    found = discover(faulty)
    assert found.laws[0].broken_rows == (7, 150, 151, 333)
    assert stiffness(found) == pytest.approx(stiffness(energy), rel=2e-3)


def test_gaps_cost_a_law_only_its_own_rows(spring, rng):
    early, late = np.arange(400) < 150, np.arange(400) >= 250
    gappy = spring.assign(a=np.where(early, rng.random(400), np.nan))
    gappy["b"] = np.where(late, 3 * spring.x, np.nan)
    gappy.loc[200:209, "v"] = np.nan
    rows = {law.kind: law.rows_used for law in discover(gappy, columns="x,v,a,b").laws}
    assert rows == {"conserved": 390, "identity": 150}


def test_unused_columns_and_rows_are_accounted_for(spring):
    untidy = spring.assign(note="a", blank=np.nan, one=1, mass=spring.trajectory + 0.5)
    untidy.loc[5, "time"] = np.nan
    found = discover(untidy.sample(frac=1, random_state=0))
    assert found.columns_set_aside == {
        "note": "text",
        "blank": "empty",
        "one": "constant",
        "mass": "constant on each trajectory",
    }
    assert found.rows_set_aside == {"no time": (5,)}
    assert stiffness(found) == pytest.approx(4, rel=0.01)


def test_a_rounded_conversion_is_an_identity_in_whole_numbers(rng):
    celsius = rng.normal(20, 10, 60)
    (law,) = discover({"C": celsius.round(1), "F": (1.8 * celsius + 32).round(1)}).laws
    assert (str(law), law.kind) == ("9*C - 5*F", "identity")


def test_a_shared_trend_is_named_but_is_no_law(rng):
    time = np.linspace(0, 1, 200)[:, None]
    found = discover(time * [30, -20] + rng.standard_normal((200, 2)))
    assert found.laws == ()
    assert [lead.kind for lead in found.leads] == ["trend"]


def test_a_law_is_not_restated_as_a_second_one(rng):
    volume, temperature = rng.uniform(1, 5, 200), rng.uniform(250, 400, 200)
    pressure = 8.3 * temperature / volume * rng.normal(1, 0.01, 200)
    (law,) = discover({"P": pressure, "V": volume, "T": temperature}).laws
    first, second = law({"P": [1000, 1000], "V": [2, 3], "T": [2000 / 8.3, 3000 / 8.3]})
    assert first == pytest.approx(second, abs=law.scatter)


def test_a_power_law_over_decades_is_found_through_proportional_scatter(rng):
    radius, heat, scatter = rng.lognormal(0, [[1.2], [0.4], [0.1]], (3, 200))
    (law,) = discover({"R": radius, "T": heat, "L": radius**2 * heat**4 * scatter}).laws
    first, second = law({"R": [1, 3], "T": [1, 2], "L": [1, 9 * 16]})
    assert (second - first) == pytest.approx(0, abs=law.scatter)


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_a_correlation_is_a_lead_with_its_reason(rng, shape):
    driver, *own = rng.standard_normal((3, 300))
    found = discover(shape(2 * driver + own).T, rates=False)
    assert found.laws == ()
    assert found.leads[0].kind == "correlation"
    assert "It is a correlation" in found.to_dict()["leads"][0]["reason"]
    assert "It is a correlation" in repr(found)


def test_known_laws_and_relations_within_a_group_are_left_out(energy, spring, rng):
    assert discover(spring, known=energy.laws).laws == ()
    copied = spring.assign(w=2 * spring.x + rng.normal(0, 1e-3, 400))
    (law,) = discover(copied, groups=[["x", "w"]]).laws
    assert "v" in law.variables


@pytest.mark.parametrize(
    "surrogates",
    [
        "gaussian",
        lambda rows, rng: rows.apply(rng.permutation),
        pd.DataFrame(np.random.default_rng(1).normal(0, [1, 2], (500, 2)), columns=["x", "v"]),
    ],
)
def test_other_surrogates_find_the_same_law(spring, surrogates):
    assert stiffness(discover(spring, surrogates=surrogates)) == pytest.approx(4, rel=0.01)


def test_own_formulas_are_ranked(spring):
    scores = score_formulas(spring, ["x", "x^2 + v^2", "4*x**2 + v**2"])
    assert scores.index.tolist() == ["v**2 + 4*x**2", "v**2 + x**2", "x"]
    assert scores.distance.iloc[0] == pytest.approx(0.01, rel=0.2)
    assert scores.p_value.iloc[0] < 0.01 < 0.9 < scores.p_value["x"]


def test_a_broken_row_does_not_loosen_a_score(spring):
    faulty = spring.assign(x=np.where(spring.index == 7, 300, spring.x))
    clean, broken = (score_formulas(rows, "4*x**2 + v**2").iloc[0] for rows in (spring, faulty))
    assert broken.tightness == pytest.approx(clean.tightness, rel=0.1)


def test_the_score_of_linear_terms_is_the_least_eigenvalue_of_their_correlations(rng):
    rows = rng.standard_normal((300, 3)) @ rng.standard_normal((3, 3))
    score = subset_score(rows, ["x1", "x2", "x3"])
    assert score([0, 1, 2]) == pytest.approx(np.linalg.eigvalsh(np.corrcoef(rows.T))[0], rel=1e-6)
    assert score([]) == 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f[:4], {}, "4 usable rows are too few for 2 columns: give at least 5"),
        (lambda f: f[:6], {"terms": ["x**2", "v**2", "x*v"]}, "too few for 5 terms"),
        (lambda f: f[["x"]], {"rates": False}, "x is the only one"),
        (lambda f: f.drop(columns="trajectory"), {}, "time starts again 3 times"),
        (lambda f: f.assign(x=["n/k", *f.x[1:]]), {}, "column x, row 0: 'n/k' is not a number"),
        (lambda f: f.assign(x=f.x * 1e200), {}, "change its unit"),
        (lambda f: f.assign(time=np.nan), {"time": "time"}, "column time: is empty"),
        (lambda f: f, {"time": "tme"}, "did you mean time"),
        (lambda f: f, {"terms": "log(x - 50)"}, "undefined on most rows"),
        (lambda f: f, {"surrogates": "gausian"}, "did you mean gaussian"),
        (lambda f: f, {"surrogates": lambda rows, rng: rows[:3]}, "return the rows and columns"),
        (lambda f: f, {"surrogates": {"x": [1, np.nan], "v": [np.nan, 1]}}, "no row holds all"),
        (lambda f: f, {"terms": "exp(200*x)"}, "scale it down"),
        (lambda f: f, {"groups": [["x"]]}, "two or more columns"),
        (lambda f: f, {"significance": 0}, "significance: 0 is outside"),
        (lambda f: np.zeros((3, 200)) + np.arange(3)[:, None] ** 2, {}, "Rows are times"),
    ],
)
def test_refusals(spring, change, options, message):
    with pytest.raises(InputError, match=message):
        discover(change(spring), **options)


def test_a_single_column_without_a_law_is_differentiated_once(spring):
    assert discover(spring[["x"]]).columns == ("x", "dx_dt")


def test_a_term_without_slope_hides_no_law(spring, energy):
    assert discover(spring, terms="abs(x)/x").laws[0].terms == energy.laws[0].terms


@pytest.mark.parametrize("rows", [14, 60])
def test_arrhenius_is_told_from_a_power_law(rng, rows):
    heat = rng.uniform(280, 480, rows)
    rate = 1e7 * np.exp(-6500 / heat) * rng.lognormal(0, 0.05, rows)
    found = discover({"T": heat, "k": rate}, time=False)
    (law,) = found.laws
    assert law.coefficients["1/T"] / law.coefficients["log(k)"] == pytest.approx(6500, rel=0.02)
    assert "orbit" not in str(found)


def test_an_exponent_is_fitted_to_all_the_decades(rng):
    mass = 10 ** rng.uniform(-2, 3, 200)
    rate = 3 * mass**0.71 * rng.lognormal(0, 0.2, 200)
    (exponent,) = discover({"M": mass, "B": rate}, time=False).laws[0].constants.values()
    assert abs(exponent.value + 1 / 0.71) < 3 * exponent.error < 0.05


def test_a_refusal_names_the_column_that_split_the_rows(rng):
    columns = {name: rng.normal(size=10) for name in "abcd"}
    with pytest.raises(InputError, match="By Run they are 5 trajectories"):
        discover(columns | {"Run": np.arange(10) // 2}, time=False)
