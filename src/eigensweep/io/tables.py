"""The one reader of users' tables: CSV, TSV, whitespace and Excel."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io import cells
from eigensweep.io.layout import (
    Layout,
    find_layout,
    first_lines,
    numbers_in_last_row,
    with_gaps_kept,
    without_comments,
    without_summaries,
)
from eigensweep.io.missing import MissingValue, as_gaps, codes_in
from eigensweep.io.parsing import check_widths, parse_rows
from eigensweep.io.text import table_text
from eigensweep.names import find_column, folded, unique_names

__all__ = ["Table", "find_column", "load_table", "read_table"]

MAX_COLUMNS = 20_000
_RUN = re.compile(r"(?:trajectory|traj|run|replicate|trial)[\W_]*(?:id|no|nr|number)?\W*")


@dataclass(frozen=True)
class Table:
    """Columns of numbers, dates, durations or text, and what their source says beyond the cells."""

    frame: pd.DataFrame
    place: str = ""
    """How a message names the source."""
    notes: tuple[str, ...] = ()
    has_header: bool = True
    faults: dict[str, str] = field(default_factory=dict)
    """Why a column that is mostly values had to stay text."""
    spellings: dict[str, pd.Series] = field(default_factory=dict)
    """Labels as they were typed, where numbers would lose that run 1.10 is not run 1.1."""
    time: str | None = None
    trajectory: tuple[str, ...] = ()
    """The columns that an index or the dimensions stand for."""
    file: str | None = None
    """The column that says which of several files a row is from."""

    def column(self, name: str) -> pd.Series:
        """The column, unless it has a faulty cell."""
        if name in self.faults:
            raise InputError(self.faults[name])
        return self.frame[name]

    def with_labels(self) -> pd.DataFrame:
        """The frame alone, in which the labels of runs keep their spelling."""
        return self.frame.assign(**{n: s for n, s in self.spellings.items() if names_a_run(n)})


def read_table(
    path: str | Path,
    *,
    text_columns: Collection[str] | Literal[True] = (),
    keep_digits: bool = False,
    needed: Collection[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    missing_value: MissingValue = None,
) -> pd.DataFrame:
    """Read a table as it was saved or typed.

    Parameters
    ----------
    path
        A text file with any usual separator, or an Excel workbook.
    text_columns
        Columns that stay text, or `True` for all. Names match in any letter case, and those that
        are absent are ignored.
    keep_digits
        Whether digits that a number would not give back stay text, such as the genotype 0010.
    needed
        The columns in which a cell that does not fit is an error: by default all. Any other
        column with such a cell stays text.
    sheet
        The sheet of a workbook. By default the first visible one that holds a table.
    encoding
        That of a text file, such as "cp1252". By default UTF-8.
    missing_value
        One or more numbers or words that stand for a gap, such as -9999.

    Returns
    -------
    pandas.DataFrame
        Columns of numbers, dates, durations or text, with NaN for gaps, indexed by line.
        `attrs["notes"]` says what was set aside, and `attrs["faults"]` why a column stayed text.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "growth.csv")
    ...     _ = path.write_text("Flask 2\\nt;OD\\n0;0,05\\n1;0,11\\n")
    ...     read_table(path)["OD"].to_dict()
    {3: 0.05, 4: 0.11}
    """
    table = load_table(
        path,
        text_columns=text_columns,
        keep_digits=keep_digits,
        needed=needed,
        sheet=sheet,
        encoding=encoding,
        missing_value=missing_value,
    )
    frame = table.with_labels()
    frame.attrs = {"notes": list(table.notes), "faults": table.faults}
    return frame


def load_table(
    path: str | Path,
    *,
    text_columns: Collection[str] | Literal[True] = (),
    keep_digits: bool = False,
    needed: Collection[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    missing_value: MissingValue = None,
    check_width: Callable[[int], None] = lambda numbers: None,
) -> Table:
    """As `read_table`, for the readers that build on it.

    `check_width` may refuse a table by the numbers in one row, before all are parsed.
    """
    place, codes = str(path), codes_in(missing_value)
    try:
        text, separator, chosen = table_text(Path(path), sheet, encoding)
        place += f", {chosen}" * bool(chosen)
        check_width(numbers := numbers_in_last_row(text))
        _check_columns(numbers)
        body, layout, notes = _locate(text, separator)
        del text
        names = _column_names(layout)
        as_text = set(names) if text_columns is True else _among(names, text_columns)
        table = _read_columns(body, layout, names, as_text, keep_digits, codes)
        strict = set(names) if needed is None else _among(names, needed)
        if fault := next((fault for name, fault in table.faults.items() if name in strict), None):
            raise InputError(fault)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}): check the path.") from None
    return replace(table, place=place, notes=(*[f"Read {chosen}."] * bool(chosen), *notes))


def names_a_run(name: str) -> bool:
    return bool(_RUN.fullmatch(folded(name)))


def _among(names: list[str], wanted: Iterable[str]) -> set[str]:
    keys = {folded(name) for name in ([wanted] if isinstance(wanted, str) else wanted)}
    return {name for name in names if folded(name) in keys}


def _locate(original: str, separator: str | None) -> tuple[bytes, Layout, list[str]]:
    """The text from the first row of data on, its layout, and notes on what was left out."""
    text, comments = without_comments(original)
    text = with_gaps_kept(text)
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
    _check_columns(width)
    return unique_names(layout.names + [""] * (width - len(layout.names)))


def _check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"has {count:,} columns: keep at most {MAX_COLUMNS:,}.")


def _read_columns(
    body: bytes,
    layout: Layout,
    names: list[str],
    as_text: set[str],
    keep_digits: bool,
    codes: Collection[str],
) -> Table:
    sample = {
        name: [row.cells[at] for row in layout.rows if at < len(row.cells)]
        for at, name in enumerate(names)
    }
    mark = cells.decimal_mark(
        cell for name in names if name not in as_text for cell in sample[name]
    )
    usual_mark = "," if layout.separator == ";" else "."
    textual = as_text | {name for name in names if _starts_as_text(sample[name], keep_digits)}
    frame = parse_rows(body, layout, names, textual, mark or usual_mark)
    check_widths(frame, layout, body)
    faults = {}
    for name in names:
        if codes:
            frame[name] = as_gaps(frame[name], codes)
        column = frame[name]
        if column.dtype.kind in "if" or name in as_text or (keep_digits and _is_code(column)):
            continue
        try:
            frame[name] = as_gaps(cells.interpret(column, mark, usual_mark), codes)
        except InputError as error:
            faults[name] = str(error)
    named = layout.names + [""] * len(names)
    kept = [n for n, own in zip(names, named, strict=False) if own or frame[n].notna().any()]
    spellings: dict[str, pd.Series] = {}
    if labels := [name for name in frame.select_dtypes(float) if _may_be_label(frame[name])]:
        typed = parse_rows(body, layout, names, textual | set(labels), mark or usual_mark)
        for name in labels:
            spelt = typed[name].reindex(frame.index).where(frame[name].notna())
            spellings |= {name: spelt} if spelt.nunique() > frame[name].nunique() else {}
    return Table(frame[kept], has_header=bool(layout.names), faults=faults, spellings=spellings)


def _may_be_label(column: pd.Series) -> bool:
    """Whether it holds decimals, and is named as runs are or keeps its value from row to row."""
    values = column.to_numpy()
    is_steady = 2 * np.count_nonzero(values[1:] == values[:-1]) > len(values)
    return bool((is_steady or names_a_run(str(column.name))) and (np.modf(values)[0] > 0).any())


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
