"""A sheet of an Excel workbook as comma-separated text, one line for each row."""

import csv
import io
import re
import warnings
import zlib
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

lazy from openpyxl import load_workbook
lazy from openpyxl.utils.datetime import to_excel

from eigensweep.errors import InputError, suggest
from eigensweep.io.cells import is_number
from eigensweep.spelling import option

MAX_CELLS = 20_000_000
MAX_ELAPSED = 3650
"""Days. A later time without its year is a date."""

Cell = tuple[int, int]


def sheet_text(path: Path, sheet: str | None) -> tuple[str, str]:
    """The text of the named sheet or the first visible table, and which of several that is."""
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles
            book = load_workbook(file, read_only=True, data_only=True)
            title, text, doubtful = _chosen(book, sheet, _awaits_calculation(path))
            if doubtful:
                _check_formulas(load_workbook(file, read_only=True)[title], doubtful)
            count = len(book.worksheets)
            return text, f"sheet {title!r}, of {count}" * (sheet is None and count > 1)
    except InputError:
        raise
    except BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError, ValueError:
        raise InputError(
            "is damaged, locked or no workbook: save it again as .xlsx or CSV."
        ) from None


def _chosen(book: Any, sheet: str | None, doubts_zero: bool) -> tuple[str, str, set[Cell]]:
    pages = {page.title: page for page in book.worksheets}
    if sheet is not None:
        if sheet not in pages:
            raise InputError(f"has no sheet {sheet!r}: {suggest(sheet, pages)}")
        return sheet, *_as_text(pages[sheet], doubts_zero)
    visible = [title for title, page in pages.items() if page.sheet_state == "visible"]
    for title in [*visible, *(title for title in pages if title not in visible)]:
        text, doubtful = _as_text(pages[title], doubts_zero)
        if not _holds_a_table(text) and len(pages) > 1:
            continue
        if title not in visible:
            raise InputError(
                f"only the hidden sheet {title!r} holds a table of numbers: show it, or name the "
                f"sheet to read, as in {option('sheet', title)}."
            )
        return title, text, doubtful
    return visible[0], *_as_text(pages[visible[0]], doubts_zero)


def _awaits_calculation(path: Path) -> bool:
    """Programs that write formulas without computing them ask for this. Some store 0 meanwhile."""
    with ZipFile(path) as archive:
        parts = (archive.read(name) for name in archive.namelist() if name.endswith("book.xml"))
        return any(re.search(rb'fullCalcOnLoad="(1|true)"', part) for part in parts)


def _check_formulas(page: Any, doubtful: set[Cell]) -> None:
    page.reset_dimensions()
    for row in page.iter_rows():
        for cell in row:
            if cell.data_type == "f" and (cell.row, cell.column) in doubtful:
                raise InputError(
                    f"sheet {page.title!r}, cell {cell.coordinate}: its formula was never "
                    "computed: open the workbook in a spreadsheet program, recalculate and save it."
                )


def _holds_a_table(text: str) -> bool:
    rows = csv.reader(text.split("\n", 1000)[:1000])
    return sum(len(row) > 1 and any(map(is_number, row)) for row in rows) > 1


def _as_text(page: Any, doubts_zero: bool) -> tuple[str, set[Cell]]:
    """The text, and the cells that may be formulas without a value."""
    page.reset_dimensions()  # some programs store wrong ones
    rows, cells, doubtful = [], 0, set()
    unset = (None, 0) if doubts_zero else (None,)
    for row in page.iter_rows():
        rows.append([_shown(cell, page.parent.epoch) for cell in row])
        stored = (cell for cell in row if cell.data_type == "n" and hasattr(cell, "row"))
        doubtful |= {(cell.row, cell.column) for cell in stored if cell.value in unset}
        cells += len(row)
        if cells > MAX_CELLS:
            raise InputError(f"has more than {MAX_CELLS:,} cells: save it as CSV.")
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        row + [""] * (width - len(row)) if any(row) else [] for row in rows
    )
    return text.getvalue(), doubtful


def _shown(cell: Any, epoch: datetime) -> str:
    value = cell.value
    if value is None:
        return ""
    if type(value) is int and set(cell.number_format) == {"0"}:  # 10, shown as 0010
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime) and re.fullmatch("[^y]*:[^y]*", cell.number_format.lower()):
        value = _elapsed(cell, epoch) or value
    if isinstance(value, timedelta):  # 26:00:00, which would print as "1 day, 2:00:00"
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return " ".join(str(value).splitlines())


def _elapsed(cell: Any, epoch: datetime) -> timedelta | None:
    """A time past 24 hours in the format h:mm comes as a date just after the epoch."""
    if cell.value.date() == date(1900, 2, 28):  # Excel's day 59, and its day 60 too
        raise InputError(f"cell {cell.coordinate}: is a long time: give it the format [h]:mm:ss.")
    days = to_excel(cell.value, epoch)
    return timedelta(milliseconds=round(days * 86_400_000)) if days < MAX_ELAPSED else None
