"""The standard errors that come with a table's variables."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.tables import Table
from eigensweep.names import find_column
from eigensweep.spelling import option

Errors = Mapping[str, str | float] | str | None

_SUFFIX = re.compile(r"[ _.]+(?:err|error|unc|uncertainty)$", re.I)


def error_sources(frame: pd.DataFrame, given: Errors) -> dict[str, str | float]:
    """For each variable, a column or a number. By default x has those of a column like x_err."""
    if given is None:
        sizes = frame.select_dtypes("number")
        stems = {_SUFFIX.sub("", name): name for name in sizes if _SUFFIX.search(name)}
        return {x: name for x, name in stems.items() if x in sizes and sizes[name].min() > 0}
    place = option("errors")
    if isinstance(given, str):
        pairs = [part.split("=") for part in given.split(",") if part.strip()]
        given = dict(pairs) if all(len(pair) == 2 for pair in pairs) else None
    if not isinstance(given, Mapping):
        raise InputError(f"{place}: give each variable its errors, as in x=x_err,v=0.05.")

    def source(typed: str | float) -> str | float:
        number = float(pd.to_numeric(typed, errors="coerce"))
        is_column = typed in frame.columns or np.isnan(number)
        return find_column(frame.columns, typed, place) if is_column else number

    return {find_column(frame.columns, name, place): source(of) for name, of in given.items()}


def errors_from(table: Table, name: str, source: str | float) -> Floats:
    """An error for each row. A gap counts as the largest, and 0 as the smallest that is not."""
    if isinstance(source, str):
        errors = numbers_in(table.column(source))
    else:
        errors = np.full(len(table.frame), source)
    positive = errors[(errors > 0) & np.isfinite(errors)]
    if (errors < 0).any() or not positive.size:
        row = table.frame.index[np.argmax(errors < 0)]
        place = f"{table.frame.index.name or 'row'} {row}, column " * isinstance(source, str)
        raise InputError(
            f"{option('errors')}: {place}{source}: is no standard error of {name}: "
            "give positive numbers."
        )
    return np.fmin(np.maximum(errors, positive.min()), positive.max())
