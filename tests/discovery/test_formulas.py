import numpy as np
import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st

from eigensweep import InputError
from eigensweep.discovery.expressions.formulas import Features, gradient, parse, symbol, written

NAMES = ("x", "a.pin", "lambda", "T (K)", "a-b")
VALUES = np.random.default_rng(0).uniform(1, 2, (5, 4))
X, PIN, LAMBDA, KELVIN, DASHED = VALUES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/sqrt(x**2 + a.pin^2)", 1 / np.hypot(X, PIN)),
        ("-lambda * ln(T (K))", -LAMBDA * np.log(KELVIN)),
        ("abs(exp(x)) + abs(2**x)", np.exp(X) + 2**X),
        ("`a-b` - 2e-1*X", DASHED - 0.2 * X),
        ("log10(x) + abs(cos(pi*x))", np.log10(X) + np.abs(np.cos(np.pi * X))),
    ],
)
def test_formulas_mean_what_numpy_computes(text, expected):
    assert Features([parse(text, NAMES, "terms")], NAMES)(VALUES)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "open('f')",
        "x.real",
        "x[0]",
        "x +",
        "'x'",
        "x*9**9**9",
        "x/0",
        "3",
        "y",
        "sin(x, x)",
        "x*tan(exp(1e150))",
        "x/cos(exp(99**99))",
        "x*asin(2)",
        "x + sin(1e999)",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="terms: "):
        parse(text, NAMES, "terms")


@given(st.text("x1.+-*/^() `,elog", max_size=12))
def test_any_text_is_a_formula_or_a_clear_error(text):
    try:
        formula = parse(text, NAMES, "terms")
    except InputError as error:
        formula = str(error)
    assert str(formula).startswith("terms: ") or Features([formula], NAMES)(VALUES).shape == (1, 4)


@given(st.text(min_size=1))
@example("¼")
@example("_a.b")
def test_a_formula_in_any_name_is_written_so_that_it_parses_back(name):
    formula = sympy.E * symbol(name) ** 2 - 1 / symbol("x")
    assert parse(written(formula), [name, "x"], "terms") == formula


def test_gradients_are_per_unit_of_spread():
    slopes = gradient(parse("x**3*log(lambda)", NAMES, ""), NAMES, VALUES, np.full(5, 2.0))
    zero = 0 * X
    assert slopes == pytest.approx(
        2 * np.array([3 * X**2 * np.log(LAMBDA), zero, X**3 / LAMBDA, zero, zero])
    )


def test_a_variable_that_moves_only_in_its_last_digits_has_a_gradient():
    assert gradient(symbol("x"), ["x"], np.array([[1e9]]), np.array([1e-5])) == pytest.approx(1e-5)
