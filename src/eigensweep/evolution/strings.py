"""Mutations of strings. Each position and letter counts as an operation of its own."""

from eigensweep.errors import InputError
from eigensweep.evolution.operations import Operation
from eigensweep.intervals import POSITIVE


def point_mutation(alphabet: str, weight: float = 1.0) -> Operation:
    """Replace any letter by any other of the alphabet.

    Parameters
    ----------
    alphabet : str
        The letters, each once.
    weight : float
        The effort w of one such change.

    Returns
    -------
    Operation

    Examples
    --------
    >>> from eigensweep.evolution import point_mutation
    >>> point_mutation("AC").apply("AA")
    ['CA', 'AC']
    """
    letters = _letters(alphabet)
    others = {old: [new for new in letters if new != old] for old in letters}

    def apply(text: str) -> list[str]:
        if not others.keys() >= set(text):
            raise ValueError(f"the string has letters outside the alphabet {alphabet!r}")
        return [
            f"{text[:at]}{new}{text[at + 1 :]}"
            for at, old in enumerate(text)
            for new in others[old]
        ]

    return Operation(apply, weight, "point_mutation", many=True)


def insertion(alphabet: str, weight: float = 1.0) -> Operation:
    """Insert any letter of the alphabet at any position.

    Parameters
    ----------
    alphabet : str
        The letters, each once.
    weight : float
        The effort w of one such change.

    Returns
    -------
    Operation

    Examples
    --------
    >>> from eigensweep.evolution import insertion
    >>> insertion("C").apply("AA")
    ['CAA', 'ACA', 'AAC']
    """
    letters = _letters(alphabet)

    def apply(text: str) -> list[str]:
        return [text[:at] + new + text[at:] for at in range(len(text) + 1) for new in letters]

    return Operation(apply, weight, "insertion", many=True)


def deletion(weight: float = 1.0) -> Operation:
    """Delete any letter, down to the empty string.

    Parameters
    ----------
    weight : float
        The effort w of one such change.

    Returns
    -------
    Operation

    Examples
    --------
    >>> from eigensweep.evolution import deletion
    >>> deletion().apply("ACG")
    ['CG', 'AG', 'AC']
    """

    def apply(text: str) -> list[str]:
        return [text[:at] + text[at + 1 :] for at in range(len(text))]

    return Operation(apply, weight, "deletion", many=True)


def duplication(weight: float = 1.0, *, longest: int | None = None) -> Operation:
    """Repeat in place any stretch of up to `longest` letters, by default of any length.

    Parameters
    ----------
    weight : float
        The effort w of one such change.
    longest : int, optional
        The most letters that are repeated at once.

    Returns
    -------
    Operation

    Examples
    --------
    >>> from eigensweep.evolution import duplication
    >>> duplication().apply("AC")
    ['AAC', 'ACAC', 'ACC']
    """
    if longest is not None:
        longest = POSITIVE.whole(longest, "longest")

    def apply(text: str) -> list[str]:
        return [
            text[:end] + text[start:]
            for start in range(len(text))
            for end in range(start + 1, min(start + (longest or len(text)), len(text)) + 1)
        ]

    return Operation(apply, weight, "duplication", many=True)


def _letters(alphabet: str) -> list[str]:
    letters = list(alphabet) if hasattr(alphabet, "__iter__") else []
    single = all(isinstance(letter, str) and len(letter) == 1 for letter in letters)
    if not letters or not single or len(set(letters)) < len(letters):
        raise InputError(f"alphabet: {alphabet!r}: give each letter once, as in 'ACGT'.")
    return letters
