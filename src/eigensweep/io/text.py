"""The text of a table's file."""

import re
from pathlib import Path

from eigensweep.errors import InputError
from eigensweep.io.sheets import sheet_text
from eigensweep.spelling import option

MAX_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
"""Instruments give such names to plain text, too."""


def table_text(path: Path, sheet: str | None, encoding: str | None) -> tuple[str, str | None, str]:
    """The file's text, its separator if that is known, and any choice of sheet."""
    suffix = path.suffix.lower()
    limit = MAX_WORKBOOK_BYTES if suffix in WORKBOOKS else MAX_BYTES
    if path.stat().st_size > limit:
        remedy = "save it as CSV" if suffix in WORKBOOKS else "keep fewer rows or columns"
        raise InputError(f"is larger than {limit // 10**6:,} MB: {remedy}.")
    if suffix in WORKBOOKS:
        text, chosen = sheet_text(path, sheet)
        return text, ",", chosen
    resave = f" If it is a {suffix} workbook, save it as .xlsx." * (suffix in OTHER_SPREADSHEETS)
    if sheet is not None:
        raise InputError(f"is read as text, which has no sheets: leave out the sheet.{resave}")
    try:
        text = path.read_text(encoding=encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise InputError(
            f"{option('encoding')}: {encoding!r} is not known: give one such as cp1252 or utf-16."
        ) from None
    except UnicodeError:
        raise InputError(
            f"is not {encoding or 'UTF-8'} text: save it as CSV UTF-8, or name its encoding, as "
            f"in {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}.{resave}"
        ) from None
    if "\0" in text:  # pandas would cut the cell short there
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"line {line}: holds a NUL byte: remove it, or save the file as CSV UTF-8.{resave}"
        )
    if declared := re.match(r'"?sep=(.)"?\n', text):
        return text[declared.end() - 1 :], declared[1], ""
    return text, None, ""
