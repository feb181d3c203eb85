"""A sheet of an Excel workbook as comma-separated text, one line for each row."""

import csv
import io
import warnings
import zlib
from datetime import timedelta
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from eigensweep.errors import InputError, suggest
from eigensweep.io.cells import is_number

MAX_CELLS = 20_000_000


def sheet_text(path: Path, sheet: str | None) -> tuple[str, str]:
    """The text of the named sheet, or of the first with a table, and which of several that is."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles
            book = load_workbook(file, read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in pages:
                raise InputError(f"has no sheet {sheet!r}: {suggest(sheet, pages)}")
            for title in pages if sheet is None else [sheet]:
                text = _as_text(pages[title])
                if sheet is not None or len(pages) == 1:
                    return text, ""
                if _holds_a_table(text):
                    return text, f"sheet {title!r}, of {len(pages)}"
            return _as_text(book.worksheets[0]), ""
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError, ValueError):
        raise InputError(
            "is damaged, locked or no workbook: save it again as .xlsx or CSV."
        ) from None


def _holds_a_table(text: str) -> bool:
    rows = csv.reader(text.split("\n", 1000)[:1000])
    return sum(len(row) > 1 and any(map(is_number, row)) for row in rows) > 1


def _as_text(page: Any) -> str:
    page.reset_dimensions()  # some programs store wrong ones
    rows, cells = [], 0
    for row in page.iter_rows():
        rows.append([_shown(cell) for cell in row])
        cells += len(row)
        if cells > MAX_CELLS:
            raise InputError(f"has more than {MAX_CELLS:,} cells: save it as CSV.")
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        row + [""] * (width - len(row)) if any(row) else [] for row in rows
    )
    return text.getvalue()


def _shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:  # 10, shown as 0010
        return str(cell.value).zfill(len(cell.number_format))
    if isinstance(cell.value, timedelta):  # 26:00:00, which would print as "1 day, 2:00:00"
        minutes, seconds = divmod(cell.value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return " ".join(str(cell.value).splitlines())
