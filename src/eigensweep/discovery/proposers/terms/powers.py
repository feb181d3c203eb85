"""Power laws and exponential laws, scored and fitted between logarithms.

Where a variable spans decades, its scatter tends to be in proportion to it. Distances in units of
its spread would then see only the few largest rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, combine, gradient, symbol
from eigensweep.discovery.limits import SPARE_ROWS
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.proposers.terms.library import Library
from eigensweep.discovery.proposers.terms.moments import Geometry
from eigensweep.discovery.proposers.terms.search import Candidate, candidates
from eigensweep.discovery.relation import Estimate

WIDE = 10
"""The factor between a variable's upper and lower deciles from which it spans decades."""
MOST = 30


class Powers:
    """The series with its positive variables in logarithms. Terms are written as the user's are."""

    def __init__(self, series: Series, rng: np.random.Generator) -> None:
        self._series, self._is_positive = (
            series,
            (series.values.min(axis=1) > 0) & (series.spread > 0),
        )
        variables = np.array(list(map(symbol, series.names)))
        low, high = np.quantile(series.values, [0.1, 0.9], axis=1)
        is_wide = self._is_positive & (high > WIDE * low)
        self._wide = set(map(sympy.log, variables[is_wide]))
        positive, most = variables[self._is_positive], min(series.freedom - SPARE_ROWS, MOST)
        # For each term, what it is in the logarithms.
        self._terms = {sympy.log(x): x for x in positive}
        tiers = {"linear": np.arange(len(positive))}
        exponents = {x: sympy.exp(x) if x in positive else x for x in variables[series.spread > 0]}
        exponents |= {1 / x: sympy.exp(-x) for x in variables[self._is_positive & ~is_wide]}
        if len(self._terms) + len(exponents) <= most:
            self._terms |= exponents
            tiers["exponential"] = np.arange(len(self._terms))
        count, self._geometry = len(self._terms), None
        features, weights = Features(list(self._terms), series.names), np.ones(count)
        self.library = Library(features, weights, np.eye(count) > 0, tiers, frozenset())
        if self._wide and 2 <= count <= most:
            features = Features(list(self._terms.values()), series.names)
            self._geometry = Geometry(self._in_logarithms(series), features, rng)

    def candidates(self, known: Sequence[Formula]) -> Iterator[Candidate]:
        if self._geometry:
            back = {x: sympy.exp(x) for term, x in self._terms.items() if term.func is sympy.log}
            moments = self._geometry.moments([law.xreplace(back) for law in known])
            for candidate in candidates(moments, self.library):
                terms = [self.library.terms[at] for at in candidate.subset]
                is_exponential = sum(term.func is not sympy.log for term in terms) == 1
                if candidate.tier == "linear" or (is_exponential and self._wide & set(terms)):
                    yield candidate

    def suit(self, terms: Sequence[Formula], theta: Floats) -> bool:
        """Whether g's departures are likelier under proportional errors than under even ones."""
        if not (self._wide & set(terms) and self._terms.keys() >= set(terms)):
            return False
        rows = self._series
        departures = np.abs(rows.centred(theta @ Features(terms, rows.names)(rows.values)))

        def cost(own: Sequence[Formula], series: Series) -> float:
            slopes = gradient(combine(theta, own), series.names, series.values, series.spread)
            sizes = np.linalg.norm(slopes, axis=0)
            return float(np.log(np.mean(departures / sizes) + 1e-300) + np.mean(np.log(sizes)))

        return cost([self._terms[t] for t in terms], self._in_logarithms(rows)) < cost(terms, rows)

    def fit(
        self, series: Series, options: Options, terms: Sequence[Formula], start: Floats
    ) -> Estimate:
        fit = linear_fit(self._in_logarithms(series), options)
        return replace(fit([self._terms[term] for term in terms], start), terms=tuple(terms))

    def _in_logarithms(self, series: Series) -> Series:
        values = series.values.copy()
        logged = np.isin(series.names, np.array(self._series.names)[self._is_positive])
        values[logged] = np.log(np.where(values[logged] > 0, values[logged], np.nan))
        return replace(series, values=values, errors={})
