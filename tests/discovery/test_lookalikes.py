"""What only looks like a law, beside the real ones that come nearest to it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.signal import lfilter

from eigensweep import discover
from eigensweep.discovery.expressions.formulas import parse, symbol
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.request import Request
from eigensweep.discovery.scrutiny import Scrutiny
from eigensweep.validation.suite import CASES, Case, grade, sample_control
from eigensweep.validation.suite.builders import hamilton, orbits
from eigensweep.validation.suite.noise import low_passed

TIME = np.linspace(0, 1, 80)


def measured(*columns, noise=0.02):
    values = np.column_stack(columns)
    errors = np.random.default_rng(0).standard_normal(values.shape)
    return values + noise * values.std(axis=0) * errors


@pytest.mark.parametrize(
    "columns",
    [
        (22 - 2 * np.exp(-4 * TIME), 31 - 5 * np.exp(-4.4 * TIME)),
        (1.0 * (TIME > 0.4), 3.0 * (TIME > 0.45)),
    ],
    ids=["sensors warm up", "switches are thrown"],
)
def test_curves_that_move_one_way_are_no_law(columns):
    assert not discover(measured(*columns)).laws


def test_nor_are_they_on_several_short_runs():
    paces = np.random.default_rng(0).uniform(3, 6, (5, 4, 1))
    assert not discover([measured(*(1 - np.exp(-run * TIME[::8]))) for run in paces]).laws


def test_nor_are_two_decays_that_are_measured_precisely_but_seldom():
    decays = np.exp(-2.5 * TIME[::7]), np.exp(-3.4 * TIME[::7])
    assert not discover(measured(*decays, noise=0.001), rates=False).laws


def test_a_total_or_a_product_is_a_law_on_one_passage():
    left = np.exp(-4 * TIME)
    (total,) = discover(measured(left, 1 - left, noise=0.005)).laws
    (product,) = discover(measured(1 + 4 * TIME, 1 / (1 + 4 * TIME), noise=0.005)).laws
    assert set(total.coefficients) == {"x1", "x2"}
    assert set(product.coefficients) in ({"x1*x2"}, {"log(x1)", "log(x2)"})


@pytest.mark.parametrize("seed", range(3))
def test_over_a_narrow_range_an_exponential_does_not_pass_for_a_power_law(seed):
    heat, scatter = np.random.default_rng(seed).normal([[203], [1]], [[5], [0.003]], (2, 17))
    (law,) = discover({"T": heat, "p": np.exp(0.0206 * heat) * scatter}, time=False).laws
    assert law.empirical or "T" in law.coefficients


def test_the_grid_of_coarse_readings_is_no_identity():
    wave = np.sin(20 * TIME)
    found = discover(np.round(measured(2 * wave + 0.2, 2 * wave + 0.6)))
    assert all(term.is_Symbol for law in found.laws for term in law.terms)


def test_a_limit_cycle_that_is_seldom_sampled_is_no_ellipse():
    def van_der_pol(_, state):
        return state[1], (1 - state[0] ** 2) * state[1] - state[0]

    cycle = solve_ivp(van_der_pol, (0, 40), (2, 0), t_eval=40 * TIME, rtol=1e-6).y
    assert not discover(measured(*cycle, noise=0.01)).laws


def test_gaps_in_one_part_of_a_sum_make_no_law_of_the_rest():
    first, second = np.random.default_rng(1).standard_normal((2, 300))
    values = measured(first + second, first, second)
    values[60:, 1] = np.nan
    assert [len(law.terms) for law in discover(values).laws] == [3]


@pytest.mark.parametrize("seed", [9, 12, 24, 26])  # each is tight, and beats unrelated series
def test_prices_that_rise_together_are_a_trend(seed):
    rng = np.random.default_rng(seed)
    returns = rng.normal(size=600) + 0.6 * rng.normal(size=(3, 600))
    prices = np.exp(np.cumsum(rng.uniform(0.001, 0.003, (3, 1)) + 0.014 * returns, axis=1))
    assert not discover(prices.T, rates=False).laws


def test_walks_whose_difference_returns_to_its_level_obey_a_law():
    rng = np.random.default_rng(0)
    walk = np.cumsum(rng.normal(size=1500))
    gap = lfilter([1], [1, -0.7], 0.6 * rng.normal(size=1500))
    (law,) = discover(np.column_stack([walk, 2 * walk + gap]), rates=False).laws
    assert law.coefficients["x1"] / law.coefficients["x2"] == pytest.approx(-2, rel=0.02)


def test_a_product_of_lines_does_not_stand_for_one_of_them():
    case = CASES["one_double_pendulum"]  # at this seed one mode dominates, so u ≈ −0.6 w
    assert grade(case, discover(case.sample(100)).laws, 100).exact


def test_a_form_that_a_shorter_one_matches_is_not_singled_out():
    rng = np.random.default_rng(0)
    x = rng.uniform(-0.4, 0.4, 3000)
    y = 0.35 * x**2 - 0.13 * x**3 - 1.47 + rng.normal(0, 0.0015, x.size)
    for law in discover(np.column_stack([x, y]), time=False).laws:
        assert law.empirical or law.expression.is_polynomial()


@pytest.mark.parametrize("weak", [0.04, 0.15])
def test_the_shape_of_the_stronger_of_two_modes_is_no_law(weak):
    time = np.linspace(0, 60, 800)
    strong, weak = np.sin(time), weak * np.sin(2.37 * time)
    assert not discover(measured(strong + weak, strong - weak, noise=0.01), rates=False).laws


def test_a_curve_through_a_few_resting_states_is_no_law():
    frame = sample_control("steps", 2004)[["x1", "x2"]]  # five constants fit its seven states
    assert not discover(frame, rates=False).laws


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        ("one_rikitake", 403),  # x⁴ + k y⁴ is shorter, and nearly traces the orbit
        ("one_rikitake", 803),  # a grown form comes first, and holds the other law inside a root
        ("one_nambu", 501),  # a form with (x² + y² + z²)² traces it too
    ],
)
def test_the_law_is_preferred_to_a_near_fit(name, seed):
    case = CASES[name]
    assert grade(case, discover(case.sample(seed)).laws, seed).exact


def test_a_product_with_a_loose_law_adds_nothing_to_it():
    x, y, z = map(symbol, "xyz")
    one, two, three = np.random.default_rng(0).normal(size=(3, 301))
    gap = 0.3 * (two - np.median(two))
    series = Request({"x": one + gap, "y": one, "z": three}, None).select(None, None, []).series

    def independence(g):
        case = Scrutiny(Proposal((g,), np.ones(1), 0, 0), [x - y], [], series, 0)
        return case.independence_on_known

    assert independence(z**2 * (x - y)) < 1e-3 < 0.5 < independence(z**2 + x - y)


def test_four_parts_of_a_total_of_seven_are_no_law():
    case = CASES["unequal_double_phosphorylation"]
    known = ["K + S0_K + S1_K", "P + S1_P + S2_P"]
    (law,) = discover(case.sample(402), known=known).laws
    assert not grade(case, [law], 402).false


@pytest.mark.parametrize("name", ["one_nambu", "one_cyclic_three_species"])
def test_a_noisy_variable_is_not_substituted_out_of_a_law_of_one_orbit(name):
    def smooth_and_unequal(values, rng):
        sizes = rng.permutation(np.geomspace(0.5, 4, len(values)))[:, None, None]
        return values + sizes * (low_passed(values, rng) - values)

    case = replace(CASES[name], noise=smooth_and_unequal)
    assert grade(case, discover(case.sample(1)).laws, 1).exact


@pytest.mark.parametrize("seed", range(3))
def test_replicates_do_not_make_a_law_of_unrelated_means(seed):
    rng = np.random.default_rng(seed)
    means = np.repeat(rng.uniform(2, 9, (5, 3)), 6, axis=0)
    table = np.column_stack([np.repeat([1, 2, 5, 10, 20], 6), measured(*means.T)])
    assert not discover(table, time=False).laws


def test_two_states_lie_on_a_line_whatever_they_are():
    is_on = np.arange(300) > 130
    assert not discover(measured(5 + 2 * is_on, 7 + 3.1 * is_on)).laws


@pytest.mark.parametrize("seed", range(3))
def test_round_doses_do_not_make_an_identity_of_a_product_with_a_noisy_sum(seed):
    rng, total = np.random.default_rng(seed), np.repeat([1, 2, 4, 8, 12, 20, 30], 4)
    share = rng.uniform(0.2, 0.8, total.size)
    bound, free = (total * np.array([share, 1 - share]) * rng.normal(1, 0.015, (2, 28))).round(2)
    (law,) = discover({"total": total, "bound": bound, "free": free}, time=False).laws
    assert set(law.coefficients) == {"total", "bound", "free"}


@pytest.mark.parametrize("seed", range(3))
def test_replicates_keep_a_sum_from_giving_way_to_a_curve_through_its_doses(seed):
    rng, total = np.random.default_rng(seed), np.repeat([1, 2, 4, 8, 12, 20, 30], 4)
    bound = (total + 14 - np.sqrt((total + 14) ** 2 - 40 * total)) / 2
    bound, free = (np.array([bound, total - bound]) * rng.normal(1, 0.015, (2, 28))).round(2)
    laws = discover({"total": total, "bound": bound, "free": free}, time=False).laws
    # Off the curve, other splits of a total must move it less than a fifth of what their sum does.
    split = {"total": np.full(3, 10), "bound": np.array([4, 6, 6]), "free": np.array([6, 4, 6])}
    values = np.array([law(split) for law in laws])
    assert (np.abs(values[:, 0] - values[:, 1]) < np.abs(values[:, 1] - values[:, 2]) / 5).any()


@pytest.mark.parametrize("seed", range(4))
def test_a_calibration_keeps_its_slope_and_takes_no_whole_numbers_near_it(seed):
    dose = np.repeat(np.arange(0, 12, 2), 4)
    reading = np.random.default_rng(seed).normal(0.02 + 0.11 * dose, 0.008).round(3)
    (law,) = discover({"dose": dose, "reading": reading}, time=False).laws
    assert 1 in law.coefficients.values()


@pytest.mark.parametrize("seed", range(2))
def test_two_columns_never_hold_two_laws(seed):
    rng = np.random.default_rng(seed)
    tare, solids, water = rng.uniform([[14], [20], [3]], [[22], [60], [14]], (3, 200))
    found = discover({"tare": tare, "dry": tare + solids, "wet": tare + solids + water}, time=False)
    assert sum(law.variables == ["dry", "wet"] for law in found.laws) <= 1


def test_a_factorial_design_gives_its_law_in_logarithms():
    acid, base = np.tile(np.meshgrid(*[[10, 25, 50, 100]] * 2), 2).reshape(2, -1)
    ph = np.random.default_rng(0).normal(4.76 + np.log10(base / acid), 0.015)
    (law,) = discover({"acid": acid, "base": base, "pH": ph}, time=False).laws
    slope = law.coefficients["log(acid)"] / law.coefficients["pH"]
    assert slope == pytest.approx(1 / np.log(10), rel=0.03)


def test_pi_is_not_taken_for_22_sevenths():
    diameter = np.random.default_rng(0).uniform(4, 13, 60).round(2)
    table = {"diameter": diameter, "area": (np.pi / 4 * diameter**2).round(2)}
    (law,) = discover(table, time=False).laws
    ratio = law.coefficients["diameter**2"] / law.coefficients["area"]
    assert ratio == pytest.approx(-np.pi / 4, rel=1e-4)


def test_a_parabola_is_not_singled_out_for_a_bumpy_well():
    rng = np.random.default_rng(306)  # here it has a knee, and is 12% off on fresh runs
    bumps = list(zip(rng.uniform(-0.3, 0.3, 6), rng.uniform(-2, 2, 6), strict=True))

    def energy(x, v):
        return (x**2 + v**2) / 2 + sum(h * np.exp(-6 * (x - at) ** 2) for h, at in bumps)

    runs = orbits(hamilton(energy), (-0.5, 0.5), (1.2, 2.6))
    case = Case("bumpy_well", "", ("x", "v"), runs, (energy,), duration=15)
    (law,) = discover(case.sample(306), rates=False).laws
    assert law.empirical
    assert not grade(case, [law], 306).false


def test_a_function_that_dies_away_is_not_constant():
    orbits = CASES["kepler_positions"].sample(1106)  # exp(−7r) cos y is near 0 on nearly all rows
    assert not discover(orbits, rates=False).laws


@pytest.mark.parametrize(
    ("terms", "is_series"),
    [
        ("x, x**2, x**3", False),
        ("x, x**2, x**3, x**4", True),
        ("x, x**2, cos(x)", True),
        ("x*y, x**2*y, x*y**2, x**2*y**2", False),
        ("x*abs(y), x*cos(y), y, cos(y)", False),
        ("x*abs(y), x*cos(y), x*y", True),
    ],
)
def test_many_functions_of_the_same_variables_are_a_series(terms, is_series):
    parts = tuple(parse(term, ["x", "y"], "terms") for term in terms.split(", "))
    assert Proposal(parts, np.ones(len(parts)), 0, 0).is_series == is_series


def test_angular_momentum_is_no_equation_of_motion_though_its_levels_are_close():
    case = CASES["kepler_positions"]
    assert grade(case, discover(case.sample(1100)).laws, 1100).exact
