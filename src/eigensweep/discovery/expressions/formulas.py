"""Formulas: parsed from users' text without running it, and evaluated on arrays."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy.printing.str import StrPrinter

from eigensweep.arrays import Floats
from eigensweep.discovery.limits import MAX_FORMULA_LENGTH
from eigensweep.errors import InputError, suggest
from eigensweep.names import find_column, folded

type Formula = sympy.Expr

_UFUNCS: dict[Any, Callable[..., Floats]] = {
    sympy.log: np.log,
    sympy.exp: np.exp,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tan: np.tan,
    sympy.asin: np.arcsin,
    sympy.acos: np.arccos,
    sympy.atan: np.arctan,
    sympy.atan2: np.arctan2,
    sympy.sinh: np.sinh,
    sympy.cosh: np.cosh,
    sympy.tanh: np.tanh,
    sympy.Abs: np.abs,
}
FUNCTIONS = {function.__name__.lower(): function for function in _UFUNCS} | {
    "ln": sympy.log,
    "log10": lambda value: sympy.log(value, 10),
    "sqrt": sympy.sqrt,
}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
MAX_EXPONENT = 100
PLAIN_NAME = r"[^\W\d][\w.]*"
"""A name that cannot be taken for a part of a formula."""


class Free(sympy.Symbol):  # type: ignore[misc]
    """A constant that is yet to be fitted."""


def symbol(name: str) -> sympy.Symbol:
    return sympy.Symbol(name)


def variables_of(formulas: Iterable[Formula]) -> set[str]:
    return {
        variable.name
        for formula in formulas
        for variable in formula.free_symbols
        if not isinstance(variable, Free)
    }


def free_in(formula: Formula) -> list[Free]:
    return sorted(formula.atoms(Free), key=str)


def rate_name(name: str) -> str:
    return f"d{name}_dt"


def rates_among(names: Collection[str]) -> dict[str, str]:
    """Each variable that is the rate of another, with that other."""
    return {rate_name(name): name for name in names if rate_name(name) in names}


def rounded(value: float, error: float) -> str:
    """To the second digit of the error, with three to ten significant digits."""
    digits = 2 + np.log10(abs(value) / error) if error > 0 and value else 10
    return f"{value:.{int(np.clip(digits, 3, 10))}g}"


def under_logarithms(formulas: Iterable[Formula]) -> set[str]:
    logarithms = (log for formula in formulas for log in formula.atoms(sympy.log))
    return {log.args[0].name for log in logarithms if log.args[0].is_Symbol}


class PlusFirst:
    """For a printer, to write x2 - x1 and not -x1 + x2."""

    def _as_ordered_terms(self, total: Formula, order: object = None) -> list[Formula]:
        terms = total.as_ordered_terms()
        first = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        return sorted(terms, key=lambda term: term != first)


class _Printer(PlusFirst, StrPrinter):  # type: ignore[misc]
    def _print_Symbol(self, variable: sympy.Symbol) -> str:
        is_plain = re.fullmatch(PLAIN_NAME, variable.name)
        return variable.name if is_plain else f"`{variable.name.replace('`', '``')}`"

    def _print_Exp1(self, _: Formula) -> str:
        return "exp(1)"


def written(formula: Formula) -> str:
    """The formula as `parse` reads it. Unusual names stand in backticks."""
    return _Printer().doprint(formula)


def parse(text: object, names: Sequence[str], place: str, *, free: bool = False) -> Formula:
    """Arithmetic and `FUNCTIONS` of the named columns. Any name may stand in `backticks`.

    With `free`, a name that is no column, nor a slip for one, is a constant to be fitted.
    """
    source = str(text).strip()
    if len(source) > MAX_FORMULA_LENGTH:
        raise InputError(f"{place}: is over {MAX_FORMULA_LENGTH} characters long: shorten it.")
    place = f"{place}: {source}"
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        alias = f"_column_{len(quoted)}_"
        quoted[alias] = match[0][1:-1].replace("``", "`") if match[0][0] == "`" else match[0]
        return f" {alias} "

    def column(name: str) -> Formula:
        if name == "pi" and name not in names:
            return sympy.pi
        if free and name not in quoted and not _resembles(name, names):
            return Free(name)
        return symbol(find_column(names, quoted.get(name, name), place))

    try:
        code = re.sub(_name_pattern(names), stand_in, source).replace("^", "**").strip()
        formula = _in_range(_build(ast.parse(code, mode="eval").body, column, place))
    except ArithmeticError:
        formula = sympy.nan
    except SyntaxError, TypeError, RecursionError:
        raise InputError(
            f"{place}: is not a formula: use columns, numbers, + - * / ** and functions, as in "
            "1/sqrt(x**2 + y**2), and put an unusual name in `backticks`."
        ) from None
    if constants := free_in(formula):
        # A term's factor and offset are fitted anyway, so a name that is only such is a slip.
        variables = list(map(symbol, variables_of([formula])))
        formula = formula.as_independent(*variables, as_Add=True)[1]
        formula = formula.as_independent(*variables, as_Add=False)[1]
        if not variables or not free_in(formula):
            find_column(names, constants[0].name, place)
    if not formula.free_symbols:
        raise InputError(f"{place}: is no real, finite function of the columns: correct it.")
    return formula


def _resembles(name: str, names: Sequence[str]) -> bool:
    likeness = 0.75 if len(name) > 3 else 1
    return bool(get_close_matches(folded(name), list(map(folded, names)), cutoff=likeness))


def _name_pattern(names: Sequence[str]) -> str:
    """Names in backticks, and bare names such as a.pin or lambda, which Python cannot read."""
    bare = [name for name in names if re.match(PLAIN_NAME, name) and not set(name) & set("+-*^")]
    longest_first = "|".join(map(re.escape, sorted(bare, key=len, reverse=True))) or "(?!)"
    return rf"`(?:[^`]|``)+`|(?<![\w.])(?:{longest_first})(?![\w(])"


def _build(node: ast.expr, column: Callable[[str], Formula], place: str) -> Formula:
    def build(child: ast.expr) -> Formula:
        return _in_range(_build(child, column, place))

    match node:
        case ast.Constant(value=int() | float() as number):
            return sympy.Number(number)
        case ast.Name(id=name):
            return column(name)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -build(operand) if isinstance(sign, ast.USub) else build(operand)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return _power(build(left), build(right))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](build(left), build(right))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            if name.lower() not in FUNCTIONS:
                raise InputError(
                    f"{place}: there is no function {name}: {suggest(name, FUNCTIONS)}"
                )
            return FUNCTIONS[name.lower()](*map(build, arguments))
    raise SyntaxError


def _in_range(formula: Formula) -> Formula:
    """With only such numbers as doubles hold, and no parts of complex ones.

    SymPy would go on with asin(2), and work out tan(exp(1e150)) to as many digits as it takes.
    """
    long = (n for n in formula.atoms(sympy.Rational) if max(abs(n.p), n.q) > 2**53)
    formula = formula.xreplace({number: sympy.Float(number, 15) for number in long})
    formula = formula.replace(sympy.re, sympy.Id).replace(sympy.im, lambda _: sympy.S.Zero)
    for part in sympy.postorder_traversal(formula):
        if part.is_number and not (np.isfinite(value := complex(part)) and value.imag == 0):
            raise OverflowError
        if part.is_Function and part.func not in _UFUNCS:
            raise OverflowError
    return formula


def _power(base: Formula, exponent: Formula) -> Formula:
    """SymPy would work out 9**9**9 digit by digit."""
    if exponent.is_number and not abs(exponent) <= MAX_EXPONENT:
        raise OverflowError
    return base**exponent


class Features:
    """φ: formulas as a function from values (variable, row) to features (formula, row).

    Shared parts are computed once. A row outside a formula's domain gives NaN, and so does one
    whose square would overflow.
    """

    def __init__(self, formulas: Sequence[Formula], names: Sequence[str]) -> None:
        self.formulas, self.names = tuple(formulas), tuple(names)
        self._slots = {symbol(name): slot for slot, name in enumerate(names)}
        self._steps: list[tuple[Callable[..., Any], list[int]]] = []
        self._outputs = [self._slot(formula) for formula in formulas]

    def __call__(self, values: Floats | list[Floats]) -> Floats:
        slots = list(values)
        features = np.empty((len(self._outputs), np.shape(values[0] if slots else values)[-1]))
        with np.errstate(all="ignore"):
            for function, arguments in self._steps:
                slots.append(function(*[slots[argument] for argument in arguments]))
        for row, slot in zip(features, self._outputs, strict=True):
            row[:] = slots[slot]
        np.copyto(features, np.nan, where=np.abs(features) > 1e150)
        return features

    def slopes(self, values: Floats, spread: Floats) -> list[tuple[list[int], Floats]]:
        """For each variable, the formulas that hold it and their change per unit of its spread."""
        slopes, held = [], [variables_of([formula]) for formula in self.formulas]
        for variable, name in enumerate(self.names):
            holders = [at for at, names in enumerate(held) if name in names]
            if not holders:
                slopes.append((holders, np.empty((0, values.shape[1]))))
                continue
            is_whole = len(holders) == len(held)
            part = self if is_whole else Features([self.formulas[at] for at in holders], self.names)
            above, below = list(values), list(values)
            step = np.maximum(1e-5 * spread[variable], 1e-15 * np.abs(values[variable]))
            above[variable], below[variable] = values[variable] + step, values[variable] - step
            with np.errstate(all="ignore"):
                per_spread = spread[variable] / (above[variable] - below[variable])
            slopes.append((holders, (part(above) - part(below)) * per_spread))
        return slopes

    def _slot(self, formula: Formula) -> int:
        if formula not in self._slots:
            function, operands = _operation(formula)
            self._steps.append((function, [self._slot(operand) for operand in operands]))
            self._slots[formula] = len(self._slots)
        return self._slots[formula]


@lru_cache(maxsize=4096)
def _operation(formula: Formula) -> tuple[Callable[..., Any], Sequence[Formula]]:
    if formula.is_number:
        value = float(formula)
        return lambda: value, ()
    if formula.is_Add or formula.is_Mul:
        return np.add if formula.is_Add else np.multiply, formula.as_two_terms()
    if formula.is_Pow:
        base, exponent = formula.args
        if exponent.is_Integer and exponent > 1:
            return np.multiply, (base, base ** (exponent - 1))
        if exponent.is_Integer and exponent < 0:  # the general power is many times slower
            return np.divide, (sympy.S.One, base**-exponent)
        return np.power, formula.args
    # A network brings its own implementation.
    return getattr(formula, "_imp_", None) or _UFUNCS[formula.func], formula.args


def gradient(formula: Formula, names: Sequence[str], values: Floats, spread: Floats) -> Floats:
    """∇g (variable, row), per unit of each variable's spread."""
    whole = np.zeros(values.shape)
    for at, (holders, slope) in enumerate(Features([formula], names).slopes(values, spread)):
        if holders:
            whole[at] = slope[0]
    return whole


def combine(coefficients: Iterable[float], terms: Iterable[Formula]) -> Formula:
    """Σ θφ, in which whole coefficients are integers."""
    numbers = [int(c) if c == int(c) and abs(c) < 1e9 else float(c) for c in coefficients]
    return sympy.Add(*(number * term for number, term in zip(numbers, terms, strict=True)))
