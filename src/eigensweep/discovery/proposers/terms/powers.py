"""Power laws, scored between logarithms.

Where a variable spans decades, its scatter is in proportion to it. Distances in units of its
spread would then see only the few largest rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import sympy

from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, symbol
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.discovery.proposers.terms.library import Library
from eigensweep.discovery.proposers.terms.moments import Geometry
from eigensweep.discovery.proposers.terms.search import Candidate, candidates

WIDE = 10
"""The factor between a variable's upper and lower deciles from which it spans decades."""
MOST = 30


class Powers:
    """The series in logarithms, whose linear laws are power laws."""

    def __init__(self, series: Series, rng: np.random.Generator) -> None:
        is_positive = (series.values.min(axis=1) > 0) & (series.spread > 0)
        low, high = np.quantile(series.values[is_positive], [0.1, 0.9], axis=1)
        self._symbols = [symbol(series.names[at]) for at in np.flatnonzero(is_positive)]
        count, self._geometry = len(self._symbols), None
        features = Features([sympy.log(x) for x in self._symbols], series.names)
        tiers = {"linear": np.arange(count)}
        self.library = Library(features, np.ones(count), np.eye(count) > 0, tiers, frozenset())
        if (high > WIDE * low).any() and 2 <= count <= min(series.freedom - SPARE_ROWS, MOST):
            values = series.values.copy()
            values[is_positive] = np.log(values[is_positive])
            logarithms = replace(series, values=values, errors={})
            self._geometry = Geometry(logarithms, Features(self._symbols, series.names), rng)

    def candidates(self, known: Sequence[Formula]) -> Iterator[Candidate]:
        if self._geometry:
            back = {variable: sympy.exp(variable) for variable in self._symbols}
            moments = self._geometry.moments([law.xreplace(back) for law in known])
            yield from candidates(moments, self.library)
