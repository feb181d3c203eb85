"""The error that users are meant to read."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from types import UnionType


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy.

    Examples
    --------
    >>> from eigensweep.quasispecies import ClassLandscape, scan
    >>> scan(ClassLandscape.single_peak(10), mutation_rate=2)
    Traceback (most recent call last):
    eigensweep.errors.InputError: mutation_rate: 2.0 is outside [0, 1): ...
    """


def check_kind(given: object, kind: type | UnionType, name: str, wanted: str) -> None:
    if not isinstance(given, kind):
        raise InputError(f"{name}: is of type {type(given).__name__}: give {wanted}.")


def check_choice(given: object, known: Collection[str], name: str) -> None:
    if str(given) not in known:
        raise InputError(f"{name}: {given!r} is not known: {suggest(given, known)}")


def suggest(given: object, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    names = list(known)
    close = get_close_matches(str(given).lower(), names, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(names)}."
