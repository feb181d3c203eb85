"""A user's arguments, checked against their table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
import sympy

from eigensweep.arrays import Floats
from eigensweep.discovery.data.bursts import in_bursts
from eigensweep.discovery.data.measurements import Measurements, check_size, measurements_in
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    free_in,
    parse,
    rate_name,
    variables_of,
    written,
)
from eigensweep.discovery.limits import MAX_GAP, MAX_MAGNITUDE, MAX_OWN_TERMS, MAX_VARIABLES
from eigensweep.discovery.rates.columns import with_rates
from eigensweep.discovery.results.law import Law
from eigensweep.errors import InputError, suggest
from eigensweep.io.missing import MissingValue
from eigensweep.io.series.long import widened
from eigensweep.io.series.ordering import Time
from eigensweep.io.series.sources import as_table
from eigensweep.io.series.uncertainties import Errors
from eigensweep.io.series.variables import records_of
from eigensweep.names import Names, find_columns
from eigensweep.spelling import option

__all__ = ["Errors", "Formulas", "MissingValue", "Reading", "Request", "Time"]

type Formulas = str | Formula | Law | Sequence[str | Formula | Law]

SURROGATES = ("shuffle", "gaussian")
WIDE = 10 * MAX_VARIABLES
"""So many columns of numbers are refused before each is looked at."""


class Reading(TypedDict, total=False):
    """The options of `discover` that say how its data are laid out."""

    errors: Errors
    long: Names
    max_gap: float | None
    missing_value: MissingValue
    encoding: str | None
    sheet: str | None


class Request:
    """The table, and the meaning of the names and formulas that come with it."""

    def __init__(
        self, data: Any, time: Time = None, *, wide: bool = True, **reading: Unpack[Reading]
    ) -> None:
        """Unless the table may be `wide`, one of far too many columns is refused unread."""
        self._time, self._errors = time, reading.pop("errors", None)
        self._max_gap, long = reading.pop("max_gap", None), reading.pop("long", None)
        if self._max_gap is not None:
            MAX_GAP.check(self._max_gap, option("max_gap"))
        check = (lambda _: None) if wide else _check_width
        self._table = as_table(data, time=time or None, check_width=check, **reading)
        with self._naming_the_file():
            self._table = widened(self._table, long) if long else self._table
        self.frame = self._table.frame
        self._rates = {rate_name(c): c for c in self.frame if rate_name(c) not in self.frame}

    def formulas(self, given: Formulas, place: str) -> list[Formula]:
        """Terms may hold constants to be fitted, and any formula the rate dx_dt of a column x."""
        place, free = option(place), place == "terms"
        items = [given] if isinstance(given, str | sympy.Expr | Law) else list(given or ())
        if len(items) > MAX_OWN_TERMS:
            raise InputError(f"{place}: {len(items)} are too many: give {MAX_OWN_TERMS} at most.")
        return list(dict.fromkeys(self._formula(item, place, free) for item in items))

    def select(
        self, trajectory: Names, columns: Names, formulas: Sequence[Formula]
    ) -> Measurements:
        """The series, which holds the variables of the formulas too."""
        rates = variables_of(formulas) & self._rates.keys()
        needed = variables_of(formulas) - rates | {self._rates[rate] for rate in rates}
        with self._naming_the_file():
            if not columns and self.frame.shape[1] > WIDE:
                _check_width(int(self.frame.select_dtypes("number").count().gt(0).sum()))
            records = records_of(
                self._table,
                time=self._time,
                trajectory=trajectory,
                columns=columns,
                errors=self._errors,
                needed=needed,
            )
            selection = measurements_in(records, needed)
        if trajectory is None or self._max_gap is not None:
            selection = in_bursts(selection, self._max_gap)
        selection = replace(selection, series=with_rates(selection.series, rates, smooth=False))
        for formula in (formula for formula in formulas if not free_in(formula)):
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

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(": ".join(filter(None, [self._table.place, str(error)]))) from None

    def _formula(self, item: Any, place: str, free: bool) -> Formula:
        if isinstance(item, Law) and item.network and item.expression == item.network.term:
            return item.expression
        item = item.expression if isinstance(item, Law) else item
        text = written(item) if isinstance(item, sympy.Expr) else item
        return parse(text, [*self.frame.columns, *self._rates], place, free=free)


def _check_width(numbers: int) -> None:
    if numbers > WIDE:
        check_size(numbers, rows=1)


def _check_values(formula: str, values: Floats) -> None:
    if 2 * np.isnan(values).sum() >= values.size:
        raise InputError(f"{formula}: is undefined on most rows: correct the formula.")
    if np.nanmax(np.abs(values)) > MAX_MAGNITUDE**2:
        raise InputError(f"{formula}: has values whose squares doubles cannot hold: scale it down.")
