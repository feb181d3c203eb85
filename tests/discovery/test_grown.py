"""Laws outside the fixed terms, their constants, and the way that they are written."""

import re

import numpy as np
import pandas as pd
import pytest
import sympy
from matplotlib.text import Text

from eigensweep import discover
from eigensweep.discovery import Discovery
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import parse
from eigensweep.discovery.forms.constants import simplest
from eigensweep.discovery.proposers.grown.atoms import monomials
from eigensweep.discovery.proposers.grown.dictionary import Dictionary
from eigensweep.discovery.proposers.grown.stencil import Stencil
from eigensweep.discovery.proposers.grown.trials import Guide, fitted
from eigensweep.errors import InputError
from eigensweep.validation.suite import CASES, grade, sample_control


def stencil_of(name, known=()):
    frame = CASES[name].sample(0).iloc[::8]
    names = tuple(frame.columns[2:])
    values, rows = frame[list(names)].to_numpy().T, np.arange(len(frame))
    series = Series(names, values, frame.run.to_numpy(), frame.t.to_numpy(), rows)
    laws = [parse(law, names, "known") for law in known]
    return Stencil(series, series.spread, laws, np.random.default_rng(0))


@pytest.fixture(scope="module")
def wall():
    return discover(CASES["exponential_wall"].sample(0))


@pytest.mark.parametrize("name", ["lennard_jones", "double_pendulum", "kepler_unhinted"])
def test_the_true_form_is_grown(name):
    assert grade(CASES[name], discover(CASES[name].sample(0)).laws, 0).exact


def test_precise_data_give_the_true_form_and_not_a_long_one():
    (law,) = discover(CASES["michaelis_predator"].clean(0)).laws
    assert len(law.terms) == 4
    assert law.constants["a"].value == pytest.approx(1.37, rel=1e-4)


def test_a_constant_has_an_error_that_covers_it(wall):
    (constant,) = wall.laws[0].constants.values()
    assert constant.term == "exp(a*x)"
    assert abs(constant.value + 1.73) < 3 * constant.error < 0.05
    assert "in exp(a*x)" in str(wall)


def test_constants_are_stored(wall, tmp_path):
    wall.save(tmp_path / "wall.nc")
    (law,) = Discovery.load(tmp_path / "wall.nc").laws
    assert (law.constants, str(law)) == (wall.laws[0].constants, str(wall.laws[0]))


def test_figures_and_notebooks_typeset_the_law(wall):
    assert any("e^{" in text.get_text() for text in wall.plot().findobj(Text))
    assert rf"\({wall.laws[0].latex()}\)" in wall._repr_html_()


def test_a_users_term_may_hold_a_constant():
    x = np.random.default_rng(0).uniform(0.2, 9, 300)
    y = np.arctan(0.63 * x) + np.random.default_rng(1).normal(0, 0.002, 300)
    (law,) = discover(pd.DataFrame({"x": x, "y": y}), time=False, terms="top*atan(k*x)").laws
    assert law.constants["k"].value == pytest.approx(0.63, abs=4 * law.constants["k"].error)


@pytest.mark.parametrize("term", ["speed*z", "speed + z", "speed*cos(angel)", "exp(a*b)"])
def test_a_slip_of_the_pen_is_no_constant(term):
    with pytest.raises(InputError, match="there is no column"):
        parse(term, ["angle", "speed"], "terms", free=True)


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [(1.99, 0.01, 2), (0.6668, 0.001, sympy.Rational(2, 3)), (1.97, 0.01, 1.97), (2.1, 0.2, 2.1)],
)
def test_a_constant_is_made_simple_only_where_the_data_allow(value, error, shown):
    assert simplest(value, error) == (
        shown if shown in (2, sympy.Rational(2, 3)) else sympy.Float(shown)
    )


def test_logarithms_are_written_as_a_product_of_powers():
    (law,) = discover(CASES["adiabat"].sample(0)).laws
    assert str(law).startswith("P*V**1.")
    assert law.constants["a"].value == pytest.approx(1.4, abs=0.005)


def test_squares_are_completed():
    rng = np.random.default_rng(0)
    turn = np.linspace(0, 40, 600)
    x, y = [[1200], [1220]] + 600 * np.array([np.cos(turn), np.sin(turn)])
    frame = pd.DataFrame({"x": x, "y": y}) + rng.normal(0, 0.1, (600, 2))
    (law,) = discover(frame).laws
    centres = re.fullmatch(r"\(x - (.+)\)\*\*2 \+ \(y - (.+)\)\*\*2", str(law)).groups()
    assert list(map(float, centres)) == pytest.approx([1200, 1220], abs=0.025)  # four errors
    assert np.sqrt(law(frame).mean()) == pytest.approx(600, abs=0.05)


def test_a_function_of_a_known_law_has_neither_slope_nor_bend():
    stencil = stencil_of("kepler_unhinted", known=["x*vy - y*vx"])
    jet = stencil.jet_of(parse("(x*vy - y*vx)**2", stencil.series.names, "g"))
    assert np.abs(stencil.series.centred(jet[0])).max() < 1e-9
    assert np.abs(jet[1:]).max() < 1e-2


def test_screening_agrees_with_fitting_each_term():
    stencil = stencil_of("double_pendulum")
    guide = Guide(
        stencil, stencil.jet_of(parse("u**2 + w**2 + 30*a**2", stencil.series.names, "g"))
    )
    trial = fitted(monomials(range(4), 2), guide, rounds=3)
    (best,) = Dictionary(stencil, range(4)).screen(trial, price=0, most=30, swaps=False)

    def gain(term):
        departures, pulls, _ = trial.guide.system(stencil.jets([*trial.terms, term]))
        return pulls @ np.linalg.solve(departures @ departures.T, pulls)

    gains = np.array(list(map(gain, best)))
    assert (np.diff(gains) < 1e-3 * gains[0]).all()


def test_a_shape_is_reached_however_its_grid_ranks_it():
    case = CASES["plummer_sphere"]
    assert grade(case, discover(case.sample(2)).laws, 2).exact


def test_a_grown_form_that_vanishes_with_its_factor_is_no_law():
    """x1·((x1 - x2)⁴ + 0.13·x1·x3) would pass on this attractor."""
    assert not discover(sample_control("chua", 302), time="t", trajectory="run").laws


@pytest.mark.parametrize("seed", [310, 326])
def test_a_form_that_is_flat_where_it_fits_worst_is_no_law(seed):
    """(x1 - x2)⁴·sin x1 + 0.13·x1²·x3 hides where the attractor's two sheets overlap."""
    assert not discover(sample_control("chua", seed), time="t", trajectory="run", rates=False).laws
