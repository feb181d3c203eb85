"""The rows of a table's text as a DataFrame, with the line that each row stands on."""

import io
import re
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io import cells
from eigensweep.io.layout import SPACES, Layout


def parse_rows(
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


def check_widths(frame: pd.DataFrame, layout: Layout, body: bytes) -> None:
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
