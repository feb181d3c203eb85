"""The real alphabet behind the letters that a table happens to hold."""

import re
from collections.abc import Iterable

from fqfa.constants.iupac.protein import AA_CODES

from eigensweep.io.landscapes.options import Options
from eigensweep.quasispecies.mutation import AMINO_ACIDS, NUCLEOTIDES

ONE_LETTER = {code.upper(): letter for letter, code in AA_CODES.items()} | {"STOP": "*", "DEL": "-"}
MARKS = frozenset("*-X_.")
"""A stop, a gap or an unread letter: no point mutation among the alphabet's letters makes it."""


def one_letter(spelt: str) -> str:
    """A, a, Ala and ALA are all A."""
    return ONE_LETTER.get(spelt.upper(), spelt.upper())


def given_letters(options: Options) -> str | None:
    """The letters that `alphabet` lists, unless it is one of the two words."""
    given = re.sub(r"[\s,]", "", "".join(map(str, options.alphabet or "")))
    return None if given.lower() in ("", "seen", "protein") else given


def real_alphabet(sites: Iterable[Iterable[str]], options: Options) -> list[str] | None:
    """The nucleotides or the amino acids, if the letters of the sites are such."""
    sets = [frozenset(site) for site in sites]
    letters = frozenset().union(*sets) - MARKS
    word = str(options.alphabet).lower()
    if word == "seen" or not letters:
        return None
    if word != "protein" and not options.codons:
        for nucleotides in (NUCLEOTIDES, NUCLEOTIDES.replace("T", "U")):
            if letters <= set(nucleotides):
                return list(nucleotides)
        # The same two letters at every site are a code, as W and M for wild type and mutant.
        if len(sets) > 1 and len(letters) == 2 and len(set(sets)) == 1:
            return None
    spellings = ({*AMINO_ACIDS}, {AA_CODES[letter] for letter in AMINO_ACIDS})
    return next((sorted(each) for each in spellings if letters - {"Ter"} <= each), None)
