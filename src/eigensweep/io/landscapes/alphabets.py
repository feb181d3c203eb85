"""The real alphabet behind the letters that a table happens to hold."""

import re
from collections.abc import Iterable

import pandas as pd
from fqfa.constants.iupac.protein import AA_CODES

from eigensweep.errors import InputError
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.quasispecies.mutation import AMINO_ACIDS, NUCLEOTIDES
from eigensweep.spelling import option

ONE_LETTER = {code.upper(): letter for letter, code in AA_CODES.items()} | {"STOP": "*", "DEL": "-"}
MARKS = frozenset("*-X_.")
"""A stop, a gap or an unread letter: no point mutation among the alphabet's letters makes it."""


def one_letter(spelt: str) -> str:
    """A, a, Ala and ALA are all A."""
    return ONE_LETTER.get(spelt.upper(), spelt.upper())


def holds_letters(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return False
    cells = [one_letter(str(cell)) for cell in column.iloc[:: len(column) // 500 + 1].dropna()]
    return sum(map(bool, map(re.compile("[A-Z*-]").fullmatch, cells))) > 0.8 * len(cells)


def given_letters(options: LandscapeOptions) -> str | None:
    """The letters that `alphabet` lists, unless it is one of the two words."""
    given = re.sub(r"[\s,]", "", "".join(map(str, options.alphabet or "")))
    return None if given.lower() in ("", "seen", "protein") else given


def real_alphabet(sites: Iterable[Iterable[str]], options: LandscapeOptions) -> list[str] | None:
    """The nucleotides or the amino acids, if the letters of the sites are such."""
    sets = [frozenset(site) for site in sites]
    letters = frozenset().union(*sets) - MARKS
    word = str(options.alphabet).lower()
    if word == "seen" or not letters:
        return None
    if word != "protein":
        nucleotides = NUCLEOTIDES.replace("T", "U") if "U" in letters else NUCLEOTIDES
        if letters <= set(nucleotides) and options.codons:
            raise InputError(
                f"{option('codons')}: is for amino acids, and the letters seem to be nucleotides: "
                f"leave it out, or give {option('alphabet', 'protein')}."
            )
        if letters <= set(nucleotides):
            return list(nucleotides)
        # The same two letters at every site are a code, as W and M for wild type and mutant.
        if len(sets) > 1 and len(letters) == 2 and len(set(sets)) == 1 and not options.codons:
            return None
    spellings = ({*AMINO_ACIDS}, {AA_CODES[letter] for letter in AMINO_ACIDS})
    return next((sorted(each) for each in spellings if letters - {"Ter"} <= each), None)
