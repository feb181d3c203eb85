"""Numbers, dates and gaps, as people spell them in the cells of a table."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from eigensweep.errors import InputError

SHEET_ERRORS = ("#N/A", "#NA", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
_GAP_WORDS = ("NA", "N/A", "N.A.", "NaN", "-nan", "NaT", "<NA>", "ND", "n.d.", "null", "None")
_GAP_SIGNS = ("", "missing", "-", "--", "---", "–", "—", ".", "..", "?")
GAPS = frozenset(
    spelling
    for gap in (*SHEET_ERRORS, *_GAP_WORDS, *_GAP_SIGNS)
    for spelling in (gap, gap.lower(), gap.upper(), gap.title())
)


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping} '’][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]+|\.)?|[{mark}][0-9]+)"
    return re.compile(rf"[+-]?(?:{digits}(?:[ed][+-][0-9]+|e[0-9]+)?|inf|infinity)", re.I)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("dD", "ee", ", '’"),
    ",": str.maketrans("dD,", "ee.", ". '’"),
}
_CLOCK = r"(?:[T ,]+\d{1,2}:\d\d[\d:.,]*(?: ?[A-Za-z][A-Za-z.]*)*(?: ?[+-][\d:]+)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = re.compile(
    rf"(\d\d?(?=[/-]|\.\d\d?\.\d{{4}})|\d\d)[./-](\d\d?)[./-](\d{{4}}|\d\d)({_CLOCK})"
)
_DATE = re.compile(
    rf"(?:\d{{4}}[./-]\d\d?[./-]\d\d?|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|\d\d?\.?[ -]{_MONTH}[ -]\d\d(?:\d\d)?|{_MONTH} (?:\d\d?,? )?\d{{4}}){_CLOCK}"
    rf"|{_YEAR_LAST.pattern}",
    re.I,
)
_DURATION = re.compile(r"[0-9]{1,6}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?")
_YEAR_FIRST = "write dates as year-month-day, such as 2024-01-31"
_WITH_UNIT = re.compile(r"(.*\d)(\s?(?:%|°[CF]?)|\s[^\W\d]\S*)")


def tidy(cell: str) -> str:
    """The cell without the spaces around it, and with one spelling for each accent."""
    return unicodedata.normalize("NFC", cell.strip())


def _plain(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")


def is_number(cell: str) -> bool:
    """Whether the cell is a number with one decimal mark or the other."""
    return any(pattern.fullmatch(_plain(cell)) for pattern in _NUMBER.values())


def is_quantity(cell: str) -> bool:
    """Whether the cell is a number, with or without a unit."""
    return is_number(found[1] if (found := _WITH_UNIT.fullmatch(cell)) else cell)


def is_value(cell: str) -> bool:
    return is_number(cell) or bool(_DATE.fullmatch(cell) or _DURATION.fullmatch(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most numbers show. `1,234` and `12` show nothing; `0,234` and `1,2` do."""
    lead = sum(
        bool(_NUMBER["."].fullmatch(cell)) - bool(_NUMBER[","].fullmatch(cell))
        for cell in map(_plain, cells)
    )
    return None if lead == 0 else "." if lead > 0 else ","


def as_text(column: pd.Series) -> pd.Series:
    """Tidy text, in which only empty cells are gaps: `NA` may be a genotype."""
    codes, spellings = pd.factorize(column.to_numpy(dtype=object))
    cells = np.array([tidy(cell) or np.nan for cell in spellings] + [np.nan], dtype=object)
    return pd.Series(cells[codes], column.index, name=column.name)


def interpret(column: pd.Series, mark: str | None, usual_mark: str) -> pd.Series:
    """Tidy text as numbers, dates or durations, if at least half of its cells are such.

    `mark` is the decimal mark that the file has shown, if any. `usual_mark` is the one that goes
    with its separator.
    """
    filled = column[column.notna() & ~column.isin(GAPS)]
    if filled.empty:
        return pd.Series(np.nan, column.index)
    probe = filled.iloc[:: max(1, len(filled) // 1000)].tolist()

    def mostly(test: Any) -> bool:
        return 2 * sum(bool(test(cell)) for cell in probe) >= len(probe)

    if mostly(is_number):
        values = _numbers(filled, mark, usual_mark)
    elif mostly(_DATE.fullmatch):
        values = _dates(filled)
    elif (unit := _shared_unit(probe)) and filled.str.endswith(unit).all():
        values = _numbers(filled.str.removesuffix(unit), mark, usual_mark)
    elif mostly(_DURATION.fullmatch):
        _refuse(filled, ~filled.str.fullmatch(_DURATION), "is not a time such as 1:30:00")
        values = pd.to_timedelta(filled.str.replace(",", "."))
    else:
        return column
    return values.reindex(column.index)


def _shared_unit(cells: list[str]) -> str | None:
    """What follows the number in each cell, as in 12.5% or 3.1 mm."""
    first = _WITH_UNIT.fullmatch(cells[0])
    return first[2] if first and all(is_number(c.removesuffix(first[2])) for c in cells) else None


def _refuse(
    cells: pd.Series, faulty: Any, cause: str, remedy: str = "correct it, or leave the cell empty"
) -> None:
    found = cells[np.asarray(faulty, dtype=bool)]
    if len(found):
        others = f" (and {len(found) - 1:,} more)" if len(found) > 1 else ""
        raise InputError(
            f"line {found.index[0]}, column {cells.name}: {found.iloc[0][:60]!r}{others} "
            f"{cause}: {remedy}."
        )


def _numbers(cells: pd.Series, mark: str | None, usual_mark: str) -> pd.Series:
    plain = [_plain(cell) for cell in cells.tolist()]
    mark = mark or decimal_mark(plain)
    if mark is None:
        other = "," if usual_mark == "." else "."
        _refuse(
            cells,
            [other in cell and is_number(cell) for cell in plain],
            "may hold decimals or thousands",
            "save the numbers without thousands separators, or with one more decimal",
        )
        mark = usual_mark
    unread = [not _NUMBER[mark].fullmatch(cell) for cell in plain]
    _refuse(
        cells,
        [fails and not is_number(cell) for fails, cell in zip(unread, plain, strict=True)],
        "is not a number, unlike the rest of the column",
    )
    _refuse(cells, unread, f"lacks the file's decimal mark {mark!r}", "use one mark throughout")
    spelt = [cell.translate(_TO_PYTHON[mark]) for cell in plain]
    whole = all(len(cell) < 19 and cell.lstrip("+-").isdigit() for cell in spelt)
    return pd.Series(list(map(int if whole else float, spelt)), cells.index)


def _dates(cells: pd.Series) -> pd.Series:
    _refuse(cells, ~cells.str.fullmatch(_DATE), "is not a date, unlike the rest of the column")
    year_last = cells[cells.str.fullmatch(_YEAR_LAST).to_numpy(dtype=bool)]
    if year_last.empty:
        return _timestamps(cells, cells)
    parts = year_last.str.extract(_YEAR_LAST)
    first, second, year, clock = (part for _, part in parts.items())
    century = np.where(year.str.len() == 4, "", np.where(year.astype(int) < 69, "20", "19"))

    def read(day: pd.Series, month: pd.Series) -> pd.Series:
        spelt = century.astype(object) + year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
        return _timestamps((spelt + clock).combine_first(cells), cells)

    month_first = second.astype(int) > 12
    if (first.astype(int) > 12).any() or year_last.str.match(r"\d+\.").any():
        _refuse(year_last, month_first, "does not have the day first, as others do", _YEAR_FIRST)
        return read(first, second)
    dates, differ = read(second, first), first.astype(int) != second.astype(int)
    if month_first.any() or not differ.any():
        return dates
    if dates.nunique() > 1 and dates.dt.normalize().nunique() == 1:
        return dates - dates.dt.normalize()  # the day is uncertain, but the times are not
    unbroken = [each for each in (dates, read(first, second)) if _is_unbroken(each)]
    _refuse(year_last, differ & (len(unbroken) != 1), "may have day or month first", _YEAR_FIRST)
    return unbroken[0]


def _is_unbroken(dates: pd.Series) -> bool:
    """Whether a record runs on through the night, which shows what the next day is called."""
    return bool(dates.sort_values().diff().max() < pd.Timedelta(hours=20))


def _timestamps(spelt: pd.Series, cells: pd.Series) -> pd.Series:
    parts, rest = [], spelt
    # Cell by cell, as "mixed", is thirty times slower than with a format.
    for form in ("ISO8601", None, None, None, "mixed"):
        if len(rest) and (form := form or guess_datetime_format(rest.iloc[len(rest) // 2])):
            parts.append(pd.to_datetime(rest, format=form, errors="coerce", utc=True).dropna())
            rest = rest.drop(parts[-1].index)
    dates = pd.concat(parts).reindex(cells.index)
    remedy = "correct it, and give any time zone as a number, such as +01:00"
    _refuse(cells, dates.isna(), "is not in the calendar", remedy)
    return dates.dt.tz_localize(None)
