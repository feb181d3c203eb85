"""IRAS's surrogates for a series: shuffles, Gaussian rows, or the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import clipped_variance
from eigensweep.discovery.data.series import Series
from eigensweep.errors import InputError
from eigensweep.iras.surrogates import gaussian_surrogates, shuffled_surrogates

OwnSurrogates = Callable[[pd.DataFrame, np.random.Generator], Any]


@dataclass(frozen=True)
class Surrogates:
    """Where surrogates come from. The variables of a group keep their relations to each other.

    A table offers rows to draw from. A function gets one trajectory and a random generator, and
    returns as many rows.
    """

    source: Literal["shuffle", "gaussian"] | pd.DataFrame | OwnSurrogates = "shuffle"
    groups: Sequence[Sequence[str]] = ()

    def positions(self, names: Sequence[str]) -> list[list[int]]:
        """All the groups among `names`, with a group of its own for each other variable."""
        groups = [[names.index(n) for n in names if n in group] for group in self.groups]
        grouped = {at for group in groups for at in group}
        return [*filter(None, groups), *([at] for at in range(len(names)) if at not in grouped)]

    def draw(self, series: Series, copies: int, rng: np.random.Generator) -> Floats:
        """Values (variable, copy × row). Each copy has a stand-in for every row of the series."""
        if isinstance(self.source, pd.DataFrame):
            rows = _own_values(self.source, series.names)
            return rows[:, rng.integers(rows.shape[1], size=copies * len(series))]
        if callable(self.source):
            return np.hstack([_called(self.source, series, rng) for _ in range(copies)])
        groups = self.positions(series.names)
        if self.source == "gaussian":
            return _gaussian(series, copies, groups, rng)
        return shuffled_surrogates(
            series.values.T, copies=copies, trajectory=series.trajectory, groups=groups, rng=rng
        ).T


def tightness(series: Series, data: Floats, surrogates: Floats) -> float:
    """The spread of a g about its levels on the data, over that on copies of surrogates."""

    def variance(values: Floats) -> float:
        values = values.reshape(-1, len(series))
        defined = ~np.isnan(values)
        return clipped_variance(series.centred(np.nan_to_num(values), defined * 1.0)[defined])

    baseline = variance(surrogates)
    return float(np.sqrt(variance(data) / baseline)) if baseline else 1.0


def _gaussian(
    series: Series, copies: int, groups: list[list[int]], rng: np.random.Generator
) -> Floats:
    """About each trajectory's own means, with its own spreads."""
    centred = series.centred(series.values)
    spread = series.per_row(np.sqrt(series.means(centred**2)))
    standard = np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 0)
    correlation = 1e-12 * np.eye(len(centred))
    for group in groups:
        correlation[np.ix_(group, group)] += standard[group] @ standard[group].T / len(series)
    draws = gaussian_surrogates(standard.T, copies * len(series), covariance=correlation, rng=rng)
    return np.tile(series.values - centred, copies) + np.tile(spread, copies) * draws.T


def _called(function: OwnSurrogates, series: Series, rng: np.random.Generator) -> Floats:
    parts = []
    for values in np.split(series.values, series.starts[1:], axis=1):
        made = function(pd.DataFrame(values.T, columns=list(series.names), copy=True), rng)
        if np.shape(made) != values.T.shape:
            raise InputError(
                f"surrogates: the function made shape {np.shape(made)} from {values.T.shape}: "
                "return the rows and columns that it is given."
            )
        parts.append(_own_values(pd.DataFrame(made, columns=list(series.names)), series.names))
        if parts[-1].shape != values.shape:
            raise InputError("surrogates: the function left gaps: return finite numbers.")
    return np.hstack(parts)


def _own_values(table: pd.DataFrame, names: Sequence[str]) -> Floats:
    for name in names:
        if name not in table or table[name].dtype.kind not in "iuf" or table[name].isna().all():
            raise InputError(f"surrogates: lack a column {name} of numbers only: give one.")
    if (rows := table[list(names)].dropna()).empty:
        raise InputError(f"surrogates: no row holds all of {', '.join(names)}: fill the gaps.")
    return rows.to_numpy(dtype=float).T
