"""A sheet of an Excel workbook as comma-separated text, one line for each row."""

import csv
import io
import warnings
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from eigensweep.errors import InputError, suggest

MAX_CELLS = 20_000_000


def sheet_text(path: Path, sheet: str | None) -> tuple[str, list[str]]:
    """The text of the named sheet, or of the first with a table, and a note if there are others."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles
            book = load_workbook(file, read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in pages:
                raise InputError(f"has no sheet {sheet!r}: {suggest(sheet, pages)}")
            for title in pages if sheet is None else [sheet]:
                text = _as_text(pages[title])
                if sheet is not None or sum("," in line for line in text.split("\n", 1000)) > 1:
                    chosen = sheet is None and len(pages) > 1
                    return text, [f"Read sheet {title!r}, of {len(pages)}."] if chosen else []
            return _as_text(book.worksheets[0]), []
    except InputError:
        raise
    except (BadZipFile, KeyError, IndexError, SyntaxError, ValueError):
        raise InputError("is not an Excel workbook: save it again as .xlsx or CSV.") from None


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
    return " ".join(str(cell.value).splitlines())
