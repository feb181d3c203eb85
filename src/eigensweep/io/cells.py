"""Numbers, dates and gaps, as people spell them in the cells of a table."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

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
    return re.compile(rf"[+-]?(?:{digits}(?:\.?[ed][+-][0-9]+|e[0-9]+)?|inf|infinity)", re.I)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("dD", "ee", ", '’"),
    ",": str.maketrans("dD,", "ee.", ". '’"),
}
_CLOCK = r"(?:[T ,]+\d{1,2}:\d\d.*)?"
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
_DURATION = re.compile(r"\d+:\d\d:\d\d(?:[.,]\d+)?")


def tidy(cell: str) -> str:
    """The cell without the spaces around it, and with one spelling for each accent."""
    return unicodedata.normalize("NFC", cell.strip())


def _plain(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")


def is_number(cell: str) -> bool:
    """Whether the cell is a number with one decimal mark or the other."""
    return any(pattern.fullmatch(_plain(cell)) for pattern in _NUMBER.values())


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
    elif mostly(_DURATION.fullmatch):
        _refuse(filled, ~filled.str.fullmatch(_DURATION), "is not a time such as 1:30:00")
        values = pd.to_timedelta(filled.str.replace(",", "."))
    else:
        return column
    return values.reindex(column.index)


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
    year_last = cells.str.fullmatch(_YEAR_LAST).to_numpy(dtype=bool)
    spelt = cells.copy()
    if year_last.any():
        spelt[year_last] = _year_first(cells[year_last])
    dates = pd.to_datetime(spelt, format="ISO8601", errors="coerce", utc=True)
    if dates.isna().any():
        rest = pd.to_datetime(spelt[dates.isna()], format="mixed", errors="coerce", utc=True)
        dates = pd.concat([dates.dropna(), rest]).sort_index()
    _refuse(cells, dates.isna(), "is not in the calendar")
    return dates.dt.tz_localize(None)


def _year_first(cells: pd.Series) -> pd.Series:
    """Dates such as 31/01/2024 or 1/31/24, rewritten once the column has shown their order."""
    first, second, year, clock = (part for _, part in cells.str.extract(_YEAR_LAST).items())
    day_first = (first.astype(int) > 12) | cells.str.match(r"\d+\.")
    month_first = second.astype(int) > 12
    remedy = "write dates as year-month-day, such as 2024-01-31"
    if day_first.any():
        _refuse(cells, month_first, "does not have the day first, as others do", remedy)
    elif not month_first.any():
        differ = first.astype(int) != second.astype(int)
        _refuse(cells, differ, "may have the day or the month first", remedy)
    day, month = (first, second) if day_first.any() else (second, first)
    century = np.where(year.str.len() == 4, "", np.where(year.astype(int) < 69, "20", "19"))
    return century.astype(object) + year + "-" + month + "-" + day + clock
