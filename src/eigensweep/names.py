"""Names of columns: made unique on reading, and looked up as users type them."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches

from eigensweep.errors import InputError

Names = str | Sequence[str] | None
LISTED_NAMES = 30


def folded(name: object) -> str:
    """The name without what typing changes: letter case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find_column[Name: Hashable](
    columns: Iterable[Name], typed: object, place: str = "column"
) -> Name:
    """The column that a user means. `place` starts the message if there is none."""
    names = list(columns)
    exact = [name for name in names if str(name) == str(typed)]
    matches = exact[:1] or [name for name in names if folded(name) == folded(typed)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        options = " or ".join(map(str, matches))
        raise InputError(f"{place}: {typed!r} could be {options}: give the exact name.")
    spelt = {folded(name): str(name) for name in names}
    if close := get_close_matches(folded(typed), spelt, n=1):
        raise InputError(f"{place}: there is no column {typed!r}: did you mean {spelt[close[0]]}?")
    listed = ", ".join(map(str, names[:LISTED_NAMES])) + ", …" * (len(names) > LISTED_NAMES)
    raise InputError(f"{place}: there is no column {typed!r}: choose from {listed}.")


def find_columns(columns: Iterable[str], typed: Names, place: str) -> list[str]:
    """Columns from a list of names or from "a,b". A name with a comma in it stays whole."""
    names = list(columns)
    if isinstance(typed, str):
        typed = [typed] if typed in names else [name for name in typed.split(",") if name.strip()]
    listed = typed if isinstance(typed, Iterable) else [] if typed is None else [typed]
    return list(dict.fromkeys(find_column(names, name, place) for name in listed))


def unique_names(header: list[str]) -> list[str]:
    """A missing name becomes `column_3`, by its position, and a second `x` becomes `x_2`."""
    given = [" ".join(name.split()) for name in header]
    reserved, names = set(given), {}
    for position, own in enumerate(given, start=1):
        name = stem = own or f"column_{position}"
        copy = 1
        while name in names or (name != own and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = position
    return list(names)
