"""Where the table stands in a text file: its separator, its header and its first row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise, zip_longest

from eigensweep.errors import InputError
from eigensweep.io.cells import GAPS, SHEET_ERRORS, is_number, is_value, tidy

SPACES = " "
SEPARATORS = ("\t", ";", "|", ",", SPACES)  # those that text and numbers rarely hold come first
SAMPLE_LINES = 300
MIN_SAMPLE_LINES = 30
SAMPLE_CHARACTERS = 200_000
MAX_LOWER_HEADERS = 4

_NOT_AN_ERROR = "".join(f"(?!{re.escape(error)})" for error in SHEET_ERRORS)
_COMMENT = re.compile(rf'\n *(?:{_NOT_AN_ERROR}#|"# .*"[,;\t]*$|```|%[ %]|//).*', re.M)
_SUMMARY = re.compile(
    r"\W*((?i:(?:grand )?totals?|sum|average|median|st(?:an)?d(?:ard)?\.? ?dev\w*)"
    r"|[Mm](?:ean|in|ax)(?:imum)?|[Ss]td|(?P<genotype>SD|SEM?|[Nn]))[.:]?\"?(?:[,;|\t]| +[-\d])"
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|:?-+:?|[1#]|\S*[%°]\S*|\S+/\S+|.* per .*|pH|OD\d*"
    r"|(?:(?:[kcmµμunpMG]?(?:[msglLMVAWJNKSTFCΩ]|mol|Hz|Pa|bar|[Oo]hm)|h|d|in)"
    r"(?:\^?-?\d|⁻?[¹²³])?(?:[ ·*](?=\w)|$))+"
    r"|(?i:(?:milli|micro|centi|kilo)?(?:sec(?:ond)?|min(?:ute)?|hr|hour|day|year|unit|count|cell"
    r"|met(?:re|er)|gram|volt|amp(?:ere)?|watt|newton|kelvin|celsius|deg(?:ree)? ?[CF]?|rad(?:ian)?"
    r"|percent|pixel|px|lux|pp[mb]|rpm|psi|atm|dB|[ar]\.?f?u\.?|no\.)s?)"
)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Layout:
    """`names` is empty without a header. `rows` are the first rows of data."""

    separator: str
    names: list[str]
    rows: list[Row]
    set_aside: list[Row]
    header_line: int

    @property
    def width(self) -> int:
        return len(self.names) or _usual_width(self.rows)


def without_comments(text: str) -> tuple[str, list[int]]:
    """The text with its comment lines emptied, and the numbers of those lines."""
    if not any(sign in text for sign in "#`%/"):  # spares a large file the copies
        return text, []
    parts = _COMMENT.split("\n" + text)
    lines = accumulate(part.count("\n") + 1 for part in parts[:-1])
    return "\n".join(parts)[1:], list(lines)


def without_summaries(text: str) -> tuple[str, list[int]]:
    """The text up to any closing rows of totals, means and the like, and the lines of those."""
    end, cut, starts = len(text), len(text), {}
    while end > 0:
        start = text.rfind("\n", 0, end) + 1
        if label := start and _SUMMARY.match(text, start, end):
            if label[1] in starts:  # a group of rows has that name
                return text, []
            starts[label[1]] = start
            cut = cut if label["genotype"] else start
        elif text[start:end].strip(' \t,;|"'):
            break
        end = start - 1
    lines = [text.count("\n", 0, start) + 1 for start in starts.values() if start >= cut]
    return text[:cut], lines[::-1]


def first_lines(text: str) -> list[str]:
    """Enough lines to see the table's shape in, however many empty ones come first."""
    end = 0
    for count, line in enumerate(islice(re.finditer(r"^.*\w.*", text, re.M), SAMPLE_LINES)):
        if count >= MIN_SAMPLE_LINES and end > SAMPLE_CHARACTERS:
            break
        end = line.end()
    return text[:end].split("\n")


def with_gaps_kept(text: str) -> str:
    """With tabs for spaces, if every space parts two cells and some are empty, as R writes them."""
    header, *rows = [line for line in first_lines(text) if line] or [""]
    is_even = all(row.count(" ") == header.count(" ") == len(header.split()) - 1 for row in rows)
    has_gaps = any(len(row.split()) <= header.count(" ") for row in rows)
    is_plain = not any(sign in header for sign in '\t;|,"')
    return text.replace(" ", "\t") if is_plain and is_even and has_gaps else text


def numbers_in_last_row(text: str) -> int:
    """A quick count, by the first separator that gives any."""
    end = len(text) - len(tail := text[-1000:]) + len(tail.rstrip())
    row = text[text.rfind("\n", 0, end) + 1 : end]
    counts = (sum(is_number(cell.strip(' "')) for cell in row.split(each)) for each in SEPARATORS)
    return next(filter(None, counts), 0)


def find_layout(lines: list[str], original: list[str], separator: str | None = None) -> Layout:
    """The layout of `lines`. A header may also stand in a comment among the `original` ones."""
    readings = [_read_as(lines, candidate) for candidate in separator or SEPARATORS]
    layout = next(filter(_header_fits, readings), None) or max(readings, key=_digits_read)
    if not layout.rows:
        raise InputError("has no rows of data: give a table with a header and rows below it.")
    if layout.names:
        return layout
    above = [line for line in original[: layout.rows[0].line - 1] if line.strip()]
    if above and above[-1].lstrip()[0] in "#%":
        for candidate in (layout.separator, ",", SPACES):
            names = [row.cells for row in _split([above[-1].lstrip("#% \t")], candidate)]
            if names and len(names[0]) == _usual_width(layout.rows):
                return replace(layout, names=names[0])
    return layout


def _split(lines: list[str], separator: str) -> list[Row]:
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [tidy(cell) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:  # a cell of absurd length: not this separator
        return []
    return [row for row in rows if row.filled]


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _header_fits(layout: Layout) -> bool:
    if not layout.rows:
        return False
    width = _usual_width(layout.rows)
    # Rows may stop short of a last column for remarks.
    is_wider = len(layout.names) > width > 1 and all(layout.names) and layout.separator != SPACES
    if len(layout.names) != width and not is_wider:
        return False
    if any(name.endswith((",", ";")) for name in layout.names):  # the real separator, then a tab
        return False
    if any(re.search(r",-?\d*\.\d", name) for name in layout.names):  # a row: c.[1A>C;2A>G],0.5
        return False
    return len(layout.names) > 1 or (layout.separator == SPACES and _digits_read(layout) > 0)


def _digits_read(layout: Layout) -> int:
    cells = (cell for row in layout.rows[-20:] for cell in row.cells if is_value(cell))
    return sum(map(str.isalnum, "".join(cells)))


def _read_as(lines: list[str], separator: str) -> Layout:
    rows = _split(lines, separator)
    header = _find_header(rows, separator) if rows else None
    if header is None:
        titles = 0
        while len(rows) > titles + 1 and _is_title(rows[titles], rows):
            titles += 1
        return Layout(separator, [], rows[titles:], rows[:titles], rows[titles].line if rows else 0)
    names, above, below = rows[header].cells, rows[:header], rows[header + 1 :]
    for row in _lower_headers(names, below):
        above.append(below.pop(0))
        if _fills_gaps(row, names) and not any(map(_UNIT.fullmatch, row.filled)):
            names = [own or group for own, group in zip_longest(row.cells, names, fillvalue="")]
    quoted = below and all(lines[row.line - 1].startswith('"') for row in below)
    if quoted and _usual_width(below) == len(names) + 1 and below[0].cells[-1]:
        names = ["", *names]  # R gives its column of row names no header
    return Layout(separator, names, below, above, rows[header].line)


def _lower_headers(names: list[str], rows: list[Row]) -> list[Row]:
    """Rows of units, remarks or further names between the header and the data.

    Two words alone prove nothing: they may be the header, below a detail such as `Operator,Kim`.
    """
    numeric = _numeric_columns(rows) if len(rows) > 1 else []
    lower, is_evident = [], False
    for row in rows[: min(MAX_LOWER_HEADERS, len(rows) - 1)]:
        cells = [row.cells[at] for at in numeric if at < len(row.cells) and row.cells[at]]
        units = [cell for cell in cells if _UNIT.fullmatch(cell) and not is_value(cell)]
        is_gaps = all(cell in GAPS for cell in cells) and not (cells and _is_units(row))
        if is_gaps or any(is_value(cell) and not (units and cell == "1") for cell in cells):
            break
        is_evident |= bool(units) or len(set(cells)) + _fills_gaps(row, names) > 2
        lower.append(row)
    return lower if is_evident else []


def _fills_gaps(row: Row, names: list[str]) -> bool:
    """Whether the row names columns that the one above leaves open, as merged cells do."""
    return any(cell and not name for name, cell in zip(names, row.cells, strict=False))


def _is_word(cell: str) -> bool:
    return cell not in GAPS and not is_value(cell)


def _is_title(row: Row, rows: list[Row]) -> bool:
    if row.cells[0].startswith("%") and len(row.cells) < len(rows[-1].filled):
        return True  # a comment, unlike the header "%RH,T"
    return row.filled == row.cells[:1] and _is_word(row.cells[0]) and len(rows[-1].filled) > 1


def _is_units(row: Row) -> bool:
    units = all(_UNIT.fullmatch(cell) for cell in row.filled)
    return units and 2 * sum(map(is_value, row.filled)) < len(row.filled)


def _find_header(rows: list[Row], separator: str) -> int | None:
    """The position of the fullest row of words above the data."""
    width = _usual_width(rows)
    lower = rows[len(rows) // 2 :][-20:]
    numeric = _numeric_columns(rows)
    usual_filled = min(len(row.filled) for row in lower)

    def has_words(row: Row) -> bool:
        cells = [row.cells[column] for column in numeric if column < len(row.cells)]
        return not numeric or any(map(_is_word, cells)) or len(row.cells) == width - 1

    def is_data(row: Row) -> bool:
        return 2 * len(row.filled) > usual_filled and not has_words(row)

    start = next((at for at in range(len(rows)) if all(map(is_data, rows[at : at + 3]))), len(rows))
    blocks = [0]
    for upper, row in pairwise(rows[:start]):
        blocks.append(blocks[-1] + (row.line > upper.line + 1))

    def merit(at: int) -> tuple[int, ...]:
        row = rows[at]
        fits = separator != SPACES or len(row.cells) in (width, width - 1)
        words = [c for c in row.cells[:width] if c and not is_value(c) and not c.endswith(":")]
        follows_names = at > 0 and len(rows[at - 1].filled) > max(1, len(row.filled) - 2)
        if not numeric:
            return fits, len(row.cells) == width, len(row.filled), -at
        units = follows_names and _is_units(row)
        spare = abs(len(row.filled) - width)
        return fits, not units, len(words), len(set(words)), blocks[at], -spare, -at

    candidates = [
        at
        for at, row in enumerate(rows[:start])
        if has_words(row) and any(map(_is_word, row.cells)) and not _is_title(row, rows)
    ]
    return max(candidates, key=merit) if candidates else _numbered_header(rows)


def _numeric_columns(rows: list[Row]) -> list[int]:
    lower = rows[len(rows) // 2 :][-20:]
    return [column for column in range(_usual_width(rows)) if _holds_values(lower, column)]


def _holds_values(rows: list[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if column < len(row.cells)]
    values = sum(map(is_value, cells))
    return values > 0 and values >= sum(map(_is_word, cells))


def _numbered_header(rows: list[Row]) -> int | None:
    """pandas names the columns of an array 0, 1, 2 and so on."""
    names = rows[0].filled
    counts = len(rows) > 1 and len(names) > 1 and names == [str(n) for n in range(len(names))]
    return 0 if counts and not any(map(str.isdigit, rows[1].cells[-len(names) :])) else None
