"""The terms that a law may hold, in tiers from simple to rich."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, symbol, variables_of
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.errors import InputError

MAX_TIER = 160
ROWS_PER_TERM = 3
FAR_FROM_ZERO = 25
"""A variable whose mean is this many spreads from zero has its powers taken about the mean."""
ROWS_FOR_LOGARITHMS = 200


@dataclass(frozen=True)
class Library:
    """All terms, and the members of each tier."""

    features: Features
    weights: Floats
    """What each term adds to a formula's complexity: about one for each variable in it."""
    implied: NDArray[np.bool_]
    """(term, term): a power about an origin brings its lower powers into the formula."""
    tiers: dict[str, Integers]
    own: frozenset[Formula]

    @property
    def terms(self) -> tuple[Formula, ...]:
        return self.features.formulas

    @cached_property
    def holds(self) -> NDArray[np.bool_]:
        """(term, variable): whether the term depends on the variable."""
        names = self.features.names
        return np.array([np.isin(names, list(variables_of([term]))) for term in self.terms])

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        """SymPy's name for each term's outermost operation, such as "Symbol" or "log"."""
        return np.array([type(term).__name__ for term in self.terms])

    def complexity(self, subsets: ArrayLike) -> Floats:
        """For a subset of the terms, or for each row of several."""
        return self.implied[np.asarray(subsets)].any(axis=-2) @ self.weights


def build_library(series: Series, own: Sequence[Formula] = ()) -> Library:
    """The tiers that the data can support. The user's `own` terms belong to each."""
    own = [term for term in own if variables_of([term]) <= set(series.names)]
    varying = [name for name, spread in zip(series.names, series.spread, strict=True) if spread]
    columns = {symbol(name): series.values[series.names.index(name)] for name in varying}
    cost = dict.fromkeys([*columns, *own], 1.0)
    linear = list(cost)
    if series.freedom < len(linear) + SPARE_ROWS:
        raise InputError(
            f"terms: {len(series)} rows are too few for {len(linear)} terms, columns included: "
            f"give {len(linear) + SPARE_ROWS - series.freedom} more rows, or fewer terms."
        )

    def offer(terms: dict[Formula, float]) -> list[Formula]:
        cost.update(terms | cost)
        return list(terms)

    most = min(MAX_TIER, max(series.freedom // ROWS_PER_TERM, min(series.freedom // 2, 8)))
    logs = offer(_logarithms(series, columns))
    functions = logs + offer(_reciprocals(columns) | _waves(columns))
    pure = {degree: offer(_monomials(columns, degree, most=0)) for degree in (2, 3, 4)}
    mixed = {degree: offer(_monomials(columns, degree, most)) for degree in (2, 3, 4)}
    wanted = {
        "linear": [],
        "logarithms": logs,
        "squares": pure[2],
        "quadratic": mixed[2],
        "quadratic and logarithms": mixed[2] + logs,
        "functions of one variable": pure[2] + pure[3] + pure[4] + functions,
        "cubic": mixed[2] + mixed[3],
        "quartic": mixed[2] + mixed[3] + mixed[4],
    }
    usable = _usable(list(cost), series)
    tiers: dict[str, list[Formula]] = {}
    for name, added in wanted.items():
        members = [term for term in dict.fromkeys(linear + added) if term in usable]
        room = most if name != "quartic" else min(most, MAX_TIER // 2)
        if members not in tiers.values() and (len(members) <= room or not tiers):
            tiers[name] = members
    if "logarithms" not in tiers and 1 < len(logs) <= series.freedom - SPARE_ROWS:
        tiers["powers"] = logs
    terms = list(dict.fromkeys(term for members in tiers.values() for term in members))
    return Library(
        Features(terms, series.names),
        np.array([cost[term] for term in terms]),
        _implied(terms, own),
        {name: np.array([terms.index(t) for t in members]) for name, members in tiers.items()},
        frozenset(own),
    )


def multiplied_out(term: Formula) -> dict[Formula, Formula]:
    """The monomials of a product with their factors: the highest first, and no constant."""
    if not term.is_polynomial() or not term.has(sympy.Add):
        return {term: 1}
    parts = sympy.expand(term).as_coefficients_dict()
    varying = sorted((part for part in parts if part.free_symbols), key=sympy.default_sort_key)
    return {part: parts[part] for part in sorted(varying, key=sympy.total_degree, reverse=True)}


def _implied(terms: list[Formula], own: list[Formula]) -> NDArray[np.bool_]:
    parts = [[term] if term in own else list(multiplied_out(term)) for term in terms]
    return np.array([[other[0] in mine for other in parts] for mine in map(set, parts)])


def _monomials(columns: dict[Formula, Floats], degree: int, most: int) -> dict[Formula, float]:
    """Products of `degree` variables, or only pure powers if there would be more than `most`."""
    bases = {variable: variable - _origin(values) for variable, values in columns.items()}
    distinct = {variable: _distinct(values) for variable, values in columns.items()}
    if sympy.binomial(len(columns) + degree, degree) - 1 <= most:
        products = list(combinations_with_replacement(columns, degree))
    else:
        products = [(variable,) * degree for variable in columns]
    return {
        sympy.Mul(*map(bases.get, factors)): 0.3 + 0.7 * len(set(factors)) + 0.1 * (degree - 1)
        for factors in products
        if all(factors.count(variable) < distinct[variable] - 1 for variable in factors)
    }


def _origin(values: Floats) -> float:
    mean = float(values.mean())
    return mean if abs(mean) > FAR_FROM_ZERO * values.std() else 0


def _distinct(values: Floats) -> int:
    """On a few distinct values, functions of a variable are combinations of each other."""
    return np.unique(values[:: max(values.size // 500, 1)]).size


def _is_curved(values: Floats, levels: int = 8) -> bool:
    """Whether so many values span enough for a logarithm to differ from a straight line."""
    return _distinct(values) >= levels and bool(values.std() > 1e-3 * abs(values.mean()))


def _logarithms(series: Series, columns: dict[Formula, Floats]) -> dict[Formula, float]:
    """Noise may take a positive variable below zero. Such rows are given up, if enough remain.

    Three positive values will do, as in a factorial design.
    """
    clear = {
        variable: series.clear_of_zero(variable.name)
        for variable, values in columns.items()
        if _is_curved(values, 3 if values.min() > 0 else 8) and values.min() > -0.3 * values.std()
    }
    needed = np.clip(ROWS_FOR_LOGARITHMS, 0.3 * len(series), 0.8 * len(series))
    terms, kept = {}, np.ones(len(series), dtype=bool)
    for variable in sorted(clear, key=lambda variable: -clear[variable].sum()):
        if (kept & clear[variable]).sum() >= needed:
            terms[sympy.log(variable)], kept = 1.2, kept & clear[variable]
    return terms


def _reciprocals(columns: dict[Formula, Floats]) -> dict[Formula, float]:
    return {
        1 / variable: 1.5
        for variable, values in columns.items()
        if _is_curved(values)
        and values.min() * values.max() > 0
        and np.abs(values).min() > 0.02 * abs(np.median(values))
    }


def _waves(columns: dict[Formula, Floats]) -> dict[Formula, float]:
    """Sines and cosines of what could be an angle, in radians or in degrees."""
    terms: dict[Formula, float] = {}
    for variable, values in columns.items():
        reach = np.ptp(values)
        angles = [variable] * bool(0.5 < reach < 300)
        angles += [sympy.pi * variable / 180] * bool(reach > 30 and np.abs(values).max() < 400)
        for angle in angles if _distinct(values) > 15 else ():
            terms |= {sympy.cos(angle): 2.0, sympy.sin(angle): 2.0}
    return terms


def _usable(terms: list[Formula], series: Series) -> set[Formula]:
    """The terms whose squares neither overflow nor underflow."""
    probe = series.values[:, :: max(len(series) // 200, 1)]
    sizes = np.nan_to_num(np.abs(Features(terms, series.names)(probe))).max(axis=1)
    fits = (sizes > 1e-120) & (sizes < 1e120)
    return {term for term, fit in zip(terms, fits, strict=True) if fit or term.is_Symbol}
