"""Formulas for LaTeX's mathematics mode, in which the columns' names stay text."""

import re

import sympy
from sympy.printing.latex import LatexPrinter

from eigensweep.discovery.expressions.formulas import PLAIN_NAME, Formula, PlusFirst, variables_of

_ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}


class _Printer(PlusFirst, LatexPrinter):  # type: ignore[misc]
    pass


def typeset(formula: Formula) -> str:
    names = {sympy.Symbol(name): _typeset_name(name) for name in variables_of([formula])}
    settings = {"symbol_names": names, "ln_notation": True}
    if any(name.startswith((r"\mathrm", r"\text")) for name in names.values()):
        settings["mul_symbol"] = r"\,"  # or vx times y would read as vxy
    return _Printer(settings).doprint(formula)


def _typeset_name(name: str) -> str:
    """The rate dx_dt is x with a dot."""
    if rate := re.fullmatch(r"d([A-Za-z][A-Za-z0-9]*)_dt", name):
        return rf"\dot{{{_typeset_name(rate[1])}}}"
    if name.isascii() and name.isalnum() and name[0].isalpha():
        known = sympy.latex(sympy.Symbol(name))
        return rf"\mathrm{{{name}}}" if known == name and len(name) > 1 else known
    text = rf"\text{{{name.translate(str.maketrans(_ESCAPES))}}}"
    return text if re.fullmatch(PLAIN_NAME, name) else f"({text})"
