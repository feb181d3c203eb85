"""The one reader of users' tables: CSV, TSV, whitespace and Excel."""

import io
import re
from collections.abc import Collection, Hashable, Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io import cells
from eigensweep.io.layout import (
    SPACES,
    Layout,
    find_layout,
    first_lines,
    without_comments,
    without_summaries,
)
from eigensweep.io.sheets import sheet_text
from eigensweep.names import find_column, folded, unique_names

__all__ = ["as_labels", "find_column", "read_table"]

MAX_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_COLUMNS = 20_000
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


def read_table(
    path: str | Path,
    *,
    text_columns: Collection[str] | Literal[True] = (),
    keep_digits: bool = False,
    needed: Collection[str] | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a table into columns of numbers, dates, durations or text, with NaN for gaps.

    The index holds each row's line in the file. In `attrs`, "notes" says which lines were set
    aside, "has_header" whether the names are the file's own, "place" how to name the table, and
    "source" its path and sheet.

    `text_columns` stay text (`True`: all do). With `keep_digits`, so does any column of digits
    that a number would not give back, such as the genotype 0010. A cell that does not fit its
    column is an error; if the caller names the columns that are `needed`, any other column with
    such a cell stays text, and its error is kept in `attrs["faults"]`. Names match in any letter
    case, and those that are absent are ignored.
    """
    place = str(path)
    try:
        text, separator, chosen = _read_text(Path(path), sheet)
        place += f", {chosen}" * bool(chosen)
        body, layout, notes = _locate(text, separator)
        del text
        names = _column_names(layout)
        as_text = set(names) if text_columns is True else _among(names, text_columns)
        frame, faults = _read_columns(body, layout, names, as_text, keep_digits)
        strict = set(names) if needed is None else _among(names, needed)
        if fault := next((faults[name] for name in faults if name in strict), None):
            raise InputError(fault)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}): check the path.") from None
    notes = [f"Read {chosen}."] * bool(chosen) + notes
    has_header = bool(layout.names)
    frame.attrs = {"notes": notes, "has_header": has_header, "place": place, "faults": faults}
    frame.attrs["source"] = (str(Path(path).absolute()), sheet)
    return frame


def as_labels(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """These columns, with decimals as the file spells them, since run 1.10 is not run 1.1."""
    labels = frame[names]
    decimals = [name for name in labels.select_dtypes(float) if (labels[name] % 1 > 0).any()]
    if not decimals or "source" not in frame.attrs:
        return labels
    path, sheet = frame.attrs["source"]
    typed = read_table(path, text_columns=decimals, needed=(), sheet=sheet).reindex(frame.index)
    for name in set(decimals) & set(typed):
        numbers = pd.to_numeric(typed[name].str.replace(",", "."), errors="coerce")
        spelt = typed[name].where(numbers.notna())
        # The caller may have edited the table since it was read.
        if numbers.equals(labels[name]) and spelt.nunique() > numbers.nunique():
            labels = labels.assign(**{name: spelt})
    return labels


def _among(names: list[str], wanted: Iterable[str]) -> set[str]:
    keys = {folded(name) for name in ([wanted] if isinstance(wanted, str) else wanted)}
    return {name for name in names if folded(name) in keys}


def _read_text(path: Path, sheet: str | None) -> tuple[str, str | None, str]:
    """The file's text, its separator if that is known, and any choice of sheet."""
    suffix = path.suffix.lower()
    limit = MAX_WORKBOOK_BYTES if suffix in WORKBOOKS else MAX_BYTES
    if path.stat().st_size > limit:
        remedy = "save it as CSV" if suffix in WORKBOOKS else "keep fewer rows or columns"
        raise InputError(f"is larger than {limit // 10**6:,} MB: {remedy}.")
    if suffix in OTHER_SPREADSHEETS:
        raise InputError(f"{suffix} files are not read: save it as .xlsx or CSV.")
    if suffix in WORKBOOKS:
        text, chosen = sheet_text(path, sheet)
        return text, ",", chosen
    if sheet is not None:
        raise InputError("is no workbook, so it has no sheets: leave out the sheet.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise InputError(f"line {line}: is not UTF-8 text: save the file as CSV UTF-8.") from None
    if "\0" in text:  # pandas would cut the cell short there
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"line {line}: holds a NUL byte: remove it, or save the file as CSV UTF-8."
        )
    if declared := re.match(r'"?sep=(.)"?\n', text):
        return text[declared.end() - 1 :], declared[1], ""
    return text, None, ""


def _locate(original: str, separator: str | None) -> tuple[bytes, Layout, list[str]]:
    """The text from the first row of data on, its layout, and notes on what was left out."""
    text, comments = without_comments(original)
    text, totals = without_summaries(text)
    lines = first_lines(text)
    layout = find_layout(lines, original.split("\n", len(lines))[:-1], separator)
    notes = [
        f"Line {row.line} is not data, and was set aside: {' '.join(row.filled)[:60]}"
        for row in layout.set_aside
    ]
    notes += [f"Line {line} sums up the rows, and was set aside." for line in totals]
    if among_rows := [line for line in comments if line > layout.header_line]:
        notes.append(
            f"Comment lines below the header were set aside: {len(among_rows):,}, "
            f"from line {among_rows[0]}."
        )
    if not layout.names:
        notes.append("There is no header, so the columns are named by position.")
    start = sum(len(line) + 1 for line in lines[: layout.rows[0].line - 1])
    body = text[start:].encode()
    if layout.names and layout.header_line < layout.rows[0].line:  # as files that were joined do
        headers = [layout.header_line, *(row.line for row in layout.set_aside)]
        repeated = [f"\n{lines[line - 1]}\n".encode() for line in headers]
        if repeats := body.count(repeated[0]):
            notes.append(f"Repeats of the header were set aside: {repeats:,}.")
            for line in repeated:
                body = body.replace(line, b"\n\n")
    return body, layout, notes


def _column_names(layout: Layout) -> list[str]:
    width = max(len(layout.names), *(len(row.cells) for row in layout.rows))
    if width > MAX_COLUMNS:
        raise InputError(f"has {width:,} columns: keep at most {MAX_COLUMNS:,}.")
    return unique_names(layout.names + [""] * (width - len(layout.names)))


def _read_columns(
    body: bytes,
    layout: Layout,
    names: list[str],
    as_text: set[str],
    keep_digits: bool,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table, and why any column that is mostly values had to stay text."""
    sample = {
        name: [row.cells[at] for row in layout.rows if at < len(row.cells)]
        for at, name in enumerate(names)
    }
    mark = cells.decimal_mark(
        cell for name in names if name not in as_text for cell in sample[name]
    )
    usual_mark = "," if layout.separator == ";" else "."
    textual = as_text | {name for name in names if _starts_as_text(sample[name], keep_digits)}
    frame = _parse(body, layout, names, textual, mark or usual_mark)
    _check_widths(frame, layout, body)
    faults = {}
    for name in names:
        column = frame[name]
        if column.dtype.kind in "if" or name in as_text or (keep_digits and _is_code(column)):
            continue
        try:
            frame[name] = cells.interpret(column, mark, usual_mark)
        except InputError as error:
            faults[name] = str(error)
    named = layout.names + [""] * len(names)
    kept = [n for n, own in zip(names, named, strict=False) if own or frame[n].notna().any()]
    return frame[kept], faults


def _starts_as_text(sample: list[str], keep_digits: bool) -> bool:
    filled = [cell for cell in sample if cell not in cells.GAPS]
    if keep_digits and all(map(str.isdigit, filled)):
        return any(len(cell) > 1 for cell in filled)
    return not all(map(cells.is_number, filled[:20]))


def _is_code(column: pd.Series) -> bool:
    spellings = [cell for cell in column.dropna().unique().tolist() if cell not in cells.GAPS]
    return all(map(str.isdigit, spellings)) and any(
        len(cell) > 15 or (len(cell) > 1 and cell[0] == "0") for cell in spellings
    )


def _parse(
    body: bytes, layout: Layout, names: list[str], textual: set[str], mark: str
) -> pd.DataFrame:
    """The rows that are not empty: plain numbers as such, and every other column as tidy text."""
    first_line = layout.rows[0].line
    if mark == layout.separator:
        mark = "."
        textual = set(names)

    def read(text: Collection[str]) -> pd.DataFrame:
        gaps: dict[Hashable, Any] = {name: [""] if name in text else cells.GAPS for name in names}
        try:
            return pd.read_csv(
                io.BytesIO(body),
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                header=None,
                names=names,
                dtype=dict.fromkeys(text, object),
                decimal=mark,
                na_values=gaps,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            raise _explained(error, first_line, layout) from None

    frame = read(textual)
    text = [name for name in names if name in textual or frame[name].dtype.kind not in "if"]
    if any(
        pd.api.types.infer_dtype(frame[name]) not in ("string", "empty")
        for name in set(text) - textual
    ):
        frame = read(text)  # pandas made booleans or huge integers of them
    lines = first_line + np.arange(len(frame))
    if b'"' in body and body.count(b"\n", 0, -1) >= len(frame):
        for name in text:
            breaks = np.array([str(cell).count("\n") for cell in frame[name].tolist()])
            lines += np.cumsum(breaks) - breaks
            for at in np.flatnonzero(breaks):
                _check_quotation(frame[name].iloc[at], lines[at], layout)
    frame.index = pd.Index(lines, name="line")
    for name in text:
        frame[name] = cells.as_text(frame[name])
    return frame.dropna(how="all")


def _check_quotation(cell: str, line: int, layout: Layout) -> None:
    """Two stray marks, as for inches or for ditto, would make one cell of the rows between."""
    below = cell.split("\n")[1].split(layout.separator)
    if len(below) >= layout.width and any(cells.is_value(part.strip()) for part in below):
        raise InputError(f"line {line}: a quotation mark takes in the next rows: remove it.")


def _explained(error: Exception, first_line: int, layout: Layout) -> InputError:
    if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
        return _too_wide(first_line + int(found[1]) - 1, int(found[2]), layout)
    if found := re.search(r"EOF inside string starting at row (\d+)", str(error)):
        line = first_line + int(found[1])
        return InputError(f"line {line}: a quotation mark is never closed: close or remove it.")
    return InputError(f"is not a table ({str(error).strip()}): save it as CSV.")


def _too_wide(line: int, cells: int, layout: Layout) -> InputError:
    return InputError(
        f"line {line}: has {cells} cells, but the table has {layout.width} columns: name every "
        "column, and put quotes around any cell that holds the separator."
    )


def _check_widths(frame: pd.DataFrame, layout: Layout, body: bytes) -> None:
    """Refuse cells without a column and, between spaces, rows whose cells may have shifted."""
    beyond = frame.iloc[:, layout.width :].notna().to_numpy()
    if beyond.any():
        row = int(beyond.any(axis=1).argmax())
        raise _too_wide(frame.index[row], layout.width + 1 + beyond[row].nonzero()[0][-1], layout)
    if layout.separator != SPACES:
        return
    open_ended = frame.index[frame.iloc[:, layout.width - 1].isna()]
    lines = body.split(b"\n") if len(open_ended) else []
    for line in open_ended:
        if (cells := len(lines[line - layout.rows[0].line].split())) < layout.width:
            raise InputError(
                f"line {line}: has {cells} cells, but the table has {layout.width} columns: "
                "write NA in each gap and no spaces in names, or separate the cells with commas."
            )
