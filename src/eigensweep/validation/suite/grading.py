"""Grades reported laws on fresh, noise-free runs, however they are spelt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sympy
from scipy.optimize import least_squares

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Features, Formula, variables_of
from eigensweep.validation.suite.case import Case, Quantity, rng_for

FALSE = 0.1
"""The ratio from which a law is false, even if it is marked as empirical."""


@dataclass(frozen=True)
class Stated:
    """A formula from any source, as a law to be graded."""

    expression: Formula

    def __call__(self, frame: pd.DataFrame) -> Floats:
        names = sorted(variables_of([self.expression]))
        return Features([self.expression], names)(frame[names].to_numpy().T)[0]


def within(values: Floats, frame: pd.DataFrame) -> Floats:
    return values - pd.Series(values).groupby(frame["run"].to_numpy()).transform("mean").to_numpy()


def ratio_to_overall(law: Quantity, frame: pd.DataFrame) -> float:
    values = np.asarray(law(frame))
    return float(np.nanstd(within(values, frame)) / np.nanstd(values))


def shuffled(frame: pd.DataFrame) -> pd.DataFrame:
    rng, runs = rng_for("shuffles"), frame["run"].nunique()
    columns = {name: frame[name].to_numpy().reshape(runs, -1) for name in frame.columns[2:]}
    return frame.assign(**{name: rng.permuted(x, axis=1).ravel() for name, x in columns.items()})


def ratio_to_shuffles(law: Quantity, frame: pd.DataFrame) -> float:
    on_data, on_shuffles = (
        np.nanstd(within(np.asarray(law(f)), f)) for f in (frame, shuffled(frame))
    )
    return float(on_data / on_shuffles)


def ratio(case: Case, law: Quantity, frame: pd.DataFrame) -> float:
    """Shuffles are the yardstick where levels cannot differ: on one run, or for a constraint."""
    if case.runs == 1:
        return ratio_to_shuffles(law, frame)
    overall = ratio_to_overall(law, frame)
    is_shared = case.has_constraint and not overall < 0.5
    return ratio_to_shuffles(law, frame) if is_shared else overall


def rank(laws: Sequence[Quantity], frame: pd.DataFrame) -> int:
    """The number of independent gradients, in units of each column's spread."""
    if not laws:
        return 0
    rows, steps = frame.iloc[:: len(frame) // 100], 1e-5 * frame.iloc[:, 2:].std()
    moved = pd.concat([rows] + [rows.assign(**{n: rows[n] + h}) for n, h in steps.items()])
    values = np.array([law(moved) for law in laws]).reshape(len(laws), -1, len(rows))
    slopes = np.nan_to_num(values[:, 1:] - values[:, :1]).transpose(2, 0, 1)
    slopes /= np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-300
    return int(np.sum(np.quantile(np.linalg.svd(slopes, compute_uv=False), 0.75, axis=0) > 0.02))


def has_true_form(expression: sympy.Expr, frame: pd.DataFrame) -> bool:
    """Whether refitting its constants makes the formula exact, and it then needs every term."""
    terms = [
        term.as_coeff_Mul()[1] for term in sympy.Add.make_args(expression) if term.free_symbols
    ]
    if expression.atoms(sympy.core.function.AppliedUndef):
        return False
    numbers = sorted(sympy.Tuple(*terms).atoms(sympy.Float))
    slots = {number: sympy.Dummy() for number in numbers}
    columns = sorted(expression.free_symbols, key=str)
    values = sympy.lambdify(
        [columns, list(slots.values())], [term.xreplace(slots) for term in terms]
    )
    tables = [frame.iloc[::2], shuffled(frame).iloc[::2]]

    def misfit(factors: Floats) -> tuple[Floats, Floats]:
        constants = factors * np.array(numbers, float)
        data, mixed = (
            np.nan_to_num(
                [within(v, f) for v in values([f[str(c)].to_numpy() for c in columns], constants)]
            ).T
            for f in tables
        )
        scale = np.linalg.norm(mixed, axis=0) + 1e-300
        white = np.linalg.pinv(np.linalg.qr(mixed / scale, mode="r"))
        left, ratios, right = np.linalg.svd(data / scale @ white, full_matrices=False)
        needed = np.linalg.norm(white @ right[ratios < 1e-5].T, axis=1) > 1e-4
        weights = white @ right[-1]
        return left[:, -1] * ratios[-1] * np.sign(weights[np.abs(weights).argmax()]), needed

    factors = np.ones(len(numbers))
    with np.errstate(all="ignore"):
        if numbers:
            factors = least_squares(
                lambda f: misfit(f)[0], factors, bounds=(0.7, 1.4), max_nfev=40, gtol=1e-14
            ).x
        return bool(misfit(factors)[1].all())


@dataclass(frozen=True)
class Grade:
    ratios: tuple[float, ...]
    solved: bool
    """As many independent true laws as exist, and no false one."""
    exact: bool
    """Solved, and every formula has the true form."""
    false: bool
    """A law does not hold on fresh runs."""
    unmarked: bool
    """A stand-in for the true form is not marked as empirical."""


def grade(case: Case, laws: Sequence[Any], seed: int) -> Grade:
    fresh = case.clean(seed, fresh=True)
    recorded = [name for name in case.variables if name not in case.hidden]
    fresh = fresh.rename(
        columns={rate: f"d{x}_dt" for x, rate in zip(recorded, case.hidden, strict=False)}
    )
    ratios = tuple(ratio(case, law, fresh) for law in laws)
    forms = [
        r < FALSE and has_true_form(law.expression, fresh)
        for law, r in zip(laws, ratios, strict=True)
    ]
    false = not all(r < FALSE for r in ratios)
    true = [law for law, r in zip(laws, ratios, strict=True) if r < case.tolerance]
    solved = not false and rank(true, fresh) == len(case.invariants)
    unmarked = any(
        not (form or getattr(law, "empirical", False))
        for law, form in zip(laws, forms, strict=True)
    )
    return Grade(ratios, solved, solved and all(forms), false, unmarked)
