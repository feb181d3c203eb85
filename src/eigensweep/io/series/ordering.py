"""The trajectory and the time of each row, from the columns that are named or evident."""

import re
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError
from eigensweep.io.cells import is_number, is_value
from eigensweep.io.series.numbers import numbers_in
from eigensweep.io.tables import Table, names_a_run
from eigensweep.names import folded
from eigensweep.records import Ordering
from eigensweep.spelling import option

Time = str | Literal[False] | None
"""A column, or False if the rows have no order."""

_UNIT = r"(?:[mµμu]?s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|years?)"
_TIME = re.compile(
    r"t(?: .*)?|(?i:(?:times?|time_?point|timestamp|date|datetime|year|month|day|step)(?: \(.*)?)"
)
"""A capital T is more often a temperature."""
_PERHAPS_TIME = re.compile(
    rf"(?:t|(?i:(?:elapsed[ _]?)?time|elapsed|zeit|temps|tiempo|tempo|tijd))[\W_]*{_UNIT}\W*"
    r"|(?i:elapsed(?:[ _]?time)?|zeit|tiempo|tijd|(?:second|minute|hour)s?|days|years|frame"
    r"|julian[ _]?(?:day|date)|[mbh]?jd(?:[ _]?(?:tdb|utc))?|(?:date_?time|timestamp)[ _]\w+)"
)
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d)? ?(?:[AP]M)?", re.I)
REPEATED = 0.6
"""With a smaller share of distinct times than this, they are those of several trajectories."""


def order_rows(
    table: Table, clock: Time, ids: list[str], taken: set[str]
) -> tuple[Ordering, dict[str, str]]:
    """The ordering, and the other columns that tell the time, each with its reason.

    Unless they are named, the clock and the ids are found among the columns not `taken`.
    """
    frame, taken = table.frame, {*taken, *ids, clock or ""}
    free = [name for name in frame.columns if name not in taken and frame[name].notna().any()]
    is_given = bool(ids)
    ids = ids or list(filter(names_a_run, free))
    ids = list(dict.fromkeys([*filter(None, [table.file]), *ids]))
    clocks = [name for name in free if name not in ids and _is_clock(table, name)]
    for name in [*ids, *filter(None, [clock])]:
        if len(frame) and frame[name].isna().all():
            raise InputError(f"column {name}: is empty, so it cannot order the rows: fill it in.")
    codes, labels = _trajectories(table, ids)
    clocks = [name for name in clocks if not _are_scattered_dates(frame[name], codes)]
    clock = _best_clock(frame, clocks, codes) if clock is None else clock
    if not clock:
        rows = np.arange(len(frame), dtype=float)
        return Ordering(rows, codes, labels, tuple(ids), is_sequence=clock is None), {}
    others = {name: "dates or times" for name in clocks if name != clock and _advances(frame[name])}
    clock, times, hour = _with_time_of_day(table, clock)
    others |= {hour: f"added to {clock}, as the time of day"} if hour else {}
    if not is_given:
        # A parameter that a formula needs may be all that tells the runs apart.
        rest = frame[[name for name in frame if name not in (clock, hour, *ids)]]
        found = _further_ids(rest, times, codes) if _repeats(times, codes) else []
        if found := found or _id_of_blocks(rest, times, codes):
            ids = ids + found
            codes, labels = _trajectories(table, ids)
        _check_restarts(times, codes, clock)
    kind = frame[clock].dtype.kind
    times = _through_midnight(times, codes) if kind == "m" else times
    return Ordering(times, codes, labels, tuple(ids), clock, is_dated=kind in "Mm"), others


def _check_restarts(times: Floats, codes: Integers, clock: str) -> None:
    if _repeats(times, codes) and (restarts := _restarts(times, codes).size):
        raise InputError(
            f"{clock} starts again {restarts} time{'s' * (restarts > 1)}, so the table holds "
            f"several trajectories: name a column that tells them apart with "
            f"{option('trajectory')}, or add the dates. If the rows have no order, give "
            f"{option('time', False)}."
        )


def _is_clock(table: Table, name: str) -> bool:
    """Times that the reader found fault with count too, so that the fault is reported."""
    column = table.frame[name]
    if column.dtype.kind in "iuf":
        return bool(_TIME.fullmatch(name) or (_PERHAPS_TIME.fullmatch(name) and _advances(column)))
    if name in table.faults:
        first = str(column.dropna().iloc[0])
        is_time = _TIME.fullmatch(name) or (is_value(first) and not is_number(first))
        return bool(is_time and column.nunique() > 1)
    return column.dtype.kind in "Mm"


def _are_scattered_dates(column: pd.Series, codes: Integers) -> bool:
    """Dates that repeat in no order, such as those of the last update, are not the time."""
    if column.dtype.kind != "M" or _TIME.fullmatch(str(column.name)):
        return False
    times = _times(column)
    changes = int(np.count_nonzero(np.diff(times)))
    return _repeats(times, codes) and 3 * _restarts(times, codes).size > changes > 30


def _advances(column: pd.Series) -> bool:
    """Whether numbers rise from row to row, as the hours that something lasted do not."""
    if column.dtype.kind not in "iuf":
        return True
    steps = column.dropna().astype(float).diff()
    return bool(max(3 * steps.lt(0).sum(), 1) <= steps.gt(0).sum())


def _best_clock(frame: pd.DataFrame, clocks: list[str], codes: Integers) -> str | None:
    """The finest, but no part of a date that goes round, as months do. Dates settle a tie."""

    def merit(name: str) -> tuple[bool, int, bool]:
        column = frame[name]
        is_part = folded(name) in ("month", "day", "hour", "minute", "second")
        is_fit = column.dtype.kind != "O" and not (
            is_part and _restarts(_times(column), codes).size
        )
        return is_fit and column.nunique() > 1, column.nunique(), column.dtype.kind in "Mm"

    return max(clocks, key=merit) if len(clocks) > 1 else next(iter(clocks), None)


def _with_time_of_day(table: Table, clock: str) -> tuple[str, Floats, str | None]:
    """The clock and its times. If it is half of a date and a time of day, the two halves."""
    frame = table.frame
    for date, hour in pairwise(frame.columns):
        if clock in (date, hour) and (hours := _time_of_day(frame[date], frame[hour])) is not None:
            return date, _times(frame[date]) + hours, hour
    return clock, _times(table.column(clock)), None


def _times(column: pd.Series) -> Floats:
    """Numbers as they are. Dates and durations in days from the first."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "O" and pd.to_numeric(column, errors="coerce").isna().all():
        try:
            column = pd.to_datetime(column, format="ISO8601", utc=True)
        except ValueError, TypeError:
            raise InputError(
                f"{option('time')}: {column.name} holds neither numbers nor times such as "
                "2024-12-31 or 1:30:00: convert it, or name another column."
            ) from None
    return _in_days(column - column.min()) if column.dtype.kind in "Mm" else numbers_in(column)


def _in_days(durations: pd.Series) -> Floats:
    return (durations / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)


def _time_of_day(dates: pd.Series, column: pd.Series) -> Floats | None:
    """The column after the dates, in days, if it holds their time of day."""
    if dates.dtype.kind != "M" or (dates - dates.dt.normalize()).max() > pd.Timedelta(0):
        return None
    if column.dtype.kind == "O" and column.dropna().astype(str).str.fullmatch(_TIME_OF_DAY).all():
        stamps = pd.to_datetime(column.astype(str), format="mixed", errors="coerce")
        column = stamps - stamps.dt.normalize()
    is_time = column.dtype.kind == "m" and column.max() <= pd.Timedelta(days=1)
    return _in_days(column) if is_time else None


def _through_midnight(times: Floats, codes: Integers) -> Floats:
    """A clock without dates falls back by nearly a day where the next day begins."""
    steps = pd.Series(times).groupby(codes).ffill().groupby(codes).diff()
    falls = steps < 0
    if not falls.any() or np.nanmax(times) >= 1 or not (steps[falls] + 1 < 2 * steps.max()).all():
        return times
    return times + falls.groupby(codes).cumsum().to_numpy() if steps.max() < 0.25 else times


def _trajectories(table: Table, ids: list[str]) -> tuple[Integers, tuple[str, ...]]:
    """A code for each row, -1 without an id, and the label of each code."""
    if not ids:
        return np.zeros(len(table.frame), dtype=np.int64), ("all",)
    spelt = {name: table.spellings.get(name, table.frame[name]).array for name in ids}
    keys = pd.DataFrame(spelt).apply(_filled_down)
    groups = keys.groupby(ids, sort=False, observed=True)
    codes = groups.ngroup().fillna(-1).to_numpy(dtype=np.int64)
    found, first = np.unique(codes, return_index=True)
    firsts = keys.iloc[first[found >= 0]].itertuples(index=False)
    return codes, tuple(", ".join(str(part).removesuffix(".0") for part in key) for key in firsts)


def _filled_down(ids: pd.Series) -> pd.Series:
    """An id may stand in the first of its rows alone, as that of merged cells does."""
    given = ids.notna().to_numpy()
    return ids.ffill() if given[:1].all() and not (given[1:] & given[:-1]).any() else ids


def _repeats(times: Floats, codes: Integers) -> bool:
    if ((np.diff(times) > 0) | (np.diff(codes) > 0)).all() and (np.diff(codes) >= 0).all():
        return False  # spares a large table in good order the search
    pairs = (times + 1j * codes)[~np.isnan(times) & (codes >= 0)]
    return pd.unique(pairs).size <= REPEATED * pairs.size


def _restarts(times: Floats, codes: Integers) -> Integers:
    """The rows at which a trajectory's time turns against its usual direction."""
    steps = pd.Series(times).dropna().groupby(codes[~np.isnan(times)]).diff()
    return min(steps.index[steps < 0], steps.index[steps > 0], key=len).to_numpy()


def _id_of_blocks(frame: pd.DataFrame, times: Floats, codes: Integers) -> list[str]:
    """The column that changes wherever time starts again, as that of subjects does."""
    if (
        not (np.diff(times) < 0).any()
        or not 0 < 3 * (edges := _restarts(times, codes)).size < times.size
    ):
        return []
    fitting = {}
    for name, column in frame.items():
        levels = pd.factorize(_filled_down(column))[0]
        changes = np.flatnonzero((np.diff(levels) != 0) & (np.diff(codes) == 0)) + 1
        if np.isin(edges, changes).all() and changes.size < 2 * edges.size:
            fitting[str(name)] = levels.max()
    return [max(fitting, key=fitting.__getitem__)] if fitting else []


def _further_ids(frame: pd.DataFrame, times: Floats, codes: Integers) -> list[str]:
    """Columns that part the rows with equal times: text, or what changes only as time restarts."""
    free = list(frame.columns)
    edges = np.union1d(_restarts(times, codes), np.flatnonzero(np.diff(codes)) + 1)
    levels = {name: pd.factorize(_filled_down(frame[name]))[0] + 1 for name in free}
    ids, distinct = [], pd.unique(times + 1j * codes).size
    for name in sorted(free, key=lambda name: (levels[name].max(), frame[name].dtype.kind != "O")):
        changes = np.flatnonzero(np.diff(levels[name])) + 1
        is_label = frame[name].dtype.kind == "O" and levels[name].all()
        if 3 * levels[name].max() < len(frame) and (is_label or np.isin(changes, edges).all()):
            finer = pd.factorize(codes + 1j * levels[name])[0]
            if (count := pd.unique(times + 1j * finer).size) > 1.1 * distinct:
                ids.append(name)
                codes, distinct = finer, count
    return ids if distinct > 0.95 * len(frame) else []
