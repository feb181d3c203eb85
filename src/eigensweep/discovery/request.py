"""A user's arguments, checked against their table."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.measurements import Measurements, check_size, measurements_in
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    parse,
    symbol,
    variables_of,
    written,
)
from eigensweep.discovery.limits import MAX_MAGNITUDE, MAX_OWN_TERMS, MAX_VARIABLES
from eigensweep.discovery.results.law import Law
from eigensweep.errors import InputError, suggest
from eigensweep.io.series.sources import as_table
from eigensweep.io.series.variables import records_of
from eigensweep.names import Names, find_column, find_columns
from eigensweep.spelling import option

Formulas: TypeAlias = str | Formula | Law | Sequence[str | Formula | Law]

SURROGATES = ("shuffle", "gaussian")
WIDE = 10 * MAX_VARIABLES
"""So many columns of numbers are refused before each is looked at."""


class Request:
    """The table, and the meaning of the names and formulas that come with it."""

    def __init__(self, data: Any, time: str | None = None, *, sheet: str | None = None) -> None:
        self._table, self._time = as_table(data, time=time, sheet=sheet), time
        self.frame = self._table.frame

    def formulas(self, given: Formulas, place: str) -> list[Formula]:
        place = option(place)
        items = [given] if isinstance(given, str | sympy.Expr | Law) else list(given or ())
        if len(items) > MAX_OWN_TERMS:
            raise InputError(f"{place}: {len(items)} are too many: give {MAX_OWN_TERMS} at most.")
        return list(dict.fromkeys(self._formula(item, place) for item in items))

    def select(
        self, trajectory: Names, columns: Names, formulas: Sequence[Formula]
    ) -> Measurements:
        """The series, which holds the variables of the formulas too."""
        needed, frame = variables_of(formulas), self.frame
        try:
            if not columns and (width := frame.select_dtypes("number").count().gt(0).sum()) > WIDE:
                check_size(width, len(frame))
            records = records_of(
                self._table, time=self._time, trajectory=trajectory, columns=columns, needed=needed
            )
            selection = measurements_in(records, needed)
        except InputError as error:
            if self._table.place:
                raise InputError(f"{self._table.place}: {error}") from None
            raise
        for formula in formulas:
            part = selection.series.complete(variables_of([formula]))
            _check_values(written(formula), Features([formula], part.names)(part.values)[0])
        return selection

    def surrogates(self, source: Any, groups: Sequence[Names]) -> Surrogates:
        listed = [groups] if isinstance(groups, str) else groups
        members = [find_columns(self.frame, group, option("groups")) for group in listed]
        names = [name for group in members for name in group]
        if len(names) > len(set(names)) or any(len(group) < 2 for group in members):
            raise InputError("groups: give lists of two or more columns, and no column twice.")
        if isinstance(source, str) and source not in SURROGATES:
            raise InputError(f"surrogates: {source!r} is not known: {suggest(source, SURROGATES)}")
        is_table = not isinstance(source, str) and not callable(source)
        return Surrogates(as_table(source).frame if is_table else source, members)

    def _formula(self, item: Any, place: str) -> Formula:
        if isinstance(item, Law) and item.network and item.expression == item.network.term:
            return item.expression
        item = item.expression if isinstance(item, Law) else item
        if not isinstance(item, sympy.Expr):
            return parse(item, list(self.frame.columns), place)
        names = {s: find_column(self.frame.columns, s.name, place) for s in item.free_symbols}
        renamed = item.xreplace({s: symbol(name) for s, name in names.items()})
        return parse(written(renamed), list(self.frame.columns), place)


def _check_values(formula: str, values: Floats) -> None:
    if 2 * np.isnan(values).sum() >= values.size:
        raise InputError(f"{formula}: is undefined on most rows: correct the formula.")
    if np.nanmax(np.abs(values)) > MAX_MAGNITUDE**2:
        raise InputError(f"{formula}: has values whose squares doubles cannot hold: scale it down.")
