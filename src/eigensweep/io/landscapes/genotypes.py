"""The letters of each site, from genotypes as people spell them."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Integers
from eigensweep.errors import InputError

WILD_TYPE = re.compile(r"wt|wild\W?_?type", re.I)
THREE_LETTER_CODE = re.compile(
    "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Ter"
)
UNKNOWN = {"?", "NA", "N/A", "#N/A", "NAN", "ND"}
DNA_OR_RNA = set("ACGTU")
NUMBERED = re.compile(r"(?:.*\D)?(\d+)\W?[A-Za-z*-]{1,3}")
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)


@dataclass(frozen=True)
class Locus:
    """Row r of the table has the letter `letters[codes[r]]`."""

    letters: list[str]
    codes: Integers

    def spelt(self, spellings: list[str], letters: list[str] | None = None) -> Locus:
        """With each letter respelt, in the order of `letters` or else sorted."""
        letters = letters or sorted(set(spellings))
        return Locus(letters, np.array([letters.index(each) for each in spellings])[self.codes])

    def first_row(self, letter: str) -> int:
        return int((self.codes == self.letters.index(letter)).argmax())


def read_sites(columns: pd.DataFrame, alphabet: str | None, notes: list[str]) -> list[Locus]:
    """The sites of one column of sequences, or of one column per locus."""
    if columns.shape[1] == 1:
        sites = _of_sequences(columns.iloc[:, 0], notes)
    else:
        sites = [_of_alleles(columns[name]) for name in columns]
    # In a/A notation, case is all that tells alleles apart. Elsewhere it means nothing.
    cased = all(len({letter.upper() for letter in site.letters}) == 1 for site in sites)
    sites = [site.spelt(site.letters if cased else _in_one_case(site.letters)) for site in sites]
    if not alphabet:
        _refuse_unknown_letters(sites, columns.index)
        _refuse_stray_letters(sites, columns.index)
        return sites
    letters = set(alphabet if cased else alphabet.upper())
    for site in sites:
        if strange := [letter for letter in site.letters if letter not in letters]:
            raise InputError(
                f"line {columns.index[site.first_row(strange[0])]}: {strange[0]!r} is not in the "
                f"alphabet {alphabet!r}: list all the letters there."
            )
    return sites


def allele(value: object) -> str:
    """A gap in a column turns its whole numbers into floats, here or before it was saved."""
    return str(value).removesuffix(".0") or "0"


def _of_alleles(cells: Any) -> Locus:
    codes, values = pd.factorize(cells)
    return Locus(list(map(allele, values)), codes)


def _of_sequences(column: pd.Series, notes: list[str]) -> list[Locus]:
    words = list(map(allele, column.tolist()))
    _refuse_wild_type_label(words, column.index)
    _refuse_positions(words, column.index)
    if not any(THREE_LETTER_CODE.sub("", word).strip(" -_") for word in words[:1000]):
        residues = [re.findall(r"[A-Z][a-z]*|[^\s_-]", word) for word in words]
        _check_lengths(np.fromiter(map(len, residues), int), words, column.index)
        return [_of_alleles(site) for site in np.array(residues, dtype=object).T]
    lengths = np.fromiter(map(len, words), int)
    if np.ptp(lengths) and _lost_leading_zeros(words, column.index):
        words = [word.zfill(lengths.max()) for word in words]
        notes.append(f"Leading zeros were restored, to {lengths.max()} digits.")
    else:
        _check_lengths(lengths, words, column.index)
    points = np.array(words).view(np.int32).reshape(len(words), -1)
    return [Locus(list(map(chr, found)), codes) for codes, found in map(pd.factorize, points.T)]


def _refuse_wild_type_label(words: list[str], lines: pd.Index) -> None:
    """WT may also be tryptophan and threonine, among other pairs of amino acids."""
    labels = {word for word in set(words) if word[0] in "Ww" and WILD_TYPE.fullmatch(word)}
    rest = [word.upper() for word in words[:1000] if word not in labels]
    if all(len(word) == 2 for word in rest) and set("".join(rest)) - {*DNA_OR_RNA, *"0123"}:
        labels = {label for label in labels if len(label) > 2}
    if labels:
        raise InputError(
            f"line {lines[words.index(min(labels))]}: {min(labels)!r} is a label and no sequence: "
            "write out the wild type's sequence, or remove the row if it is listed already."
        )


def _refuse_positions(words: list[str], lines: pd.Index) -> None:
    """The digits of a name such as 484K would pass for sites. Codes have the digits 0 to 3."""
    found = [NUMBERED.fullmatch(word) for word in words[:: len(words) // 1000 + 1]]
    numbers = {each[1] for each in found if each}
    if sum(map(bool, found)) > 0.8 * len(found) and set("".join(numbers)) - set("0123"):
        row = next(row for row, word in enumerate(words) if NUMBERED.fullmatch(word))
        raise InputError(
            f"line {lines[row]}: {words[row][:40]!r} seems to name a position, but is no mutation "
            "such as E484K: write it so, or give the position and the letter a column each. If "
            "each character is a locus, give each a column."
        )


def _lost_leading_zeros(words: list[str], lines: pd.Index) -> bool:
    """Whether a spreadsheet took codes such as 0010 for numbers. Row numbers have more digits."""
    if rounded := next(filter(ROUNDED.fullmatch, words), None):
        raise InputError(
            f"line {lines[words.index(rounded)]}: a spreadsheet has rounded the genotype to "
            f"{rounded}: import the original again, with that column as text."
        )
    return "0" in "".join(words) and all(map(re.compile("0|[1-3][0-3]*").fullmatch, words))


def _check_lengths(lengths: Integers, words: list[str], lines: pd.Index) -> None:
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        row = int((lengths != usual).argmax())
        raise InputError(
            f"line {lines[row]}: the sequence {words[row][:40]!r} has length {lengths[row]}, and "
            f"most have {usual}: give one letter for each site, or remove the row."
        )


def _in_one_case(letters: list[str]) -> list[str]:
    """Letters in capitals, and words as first spelt, unless case is all that parts them."""
    first = {word.upper(): word for word in reversed(letters)}
    return [
        word.upper() if len(word) == 1 else word if len(first) == 1 else first[word.upper()]
        for word in letters
    ]


def _refuse_unknown_letters(sites: list[Locus], lines: pd.Index) -> None:
    """Marks of an unread site, and T beside U, would pass for further letters."""
    used = {letter for site in sites for letter in site.letters}
    nucleic = used - UNKNOWN <= {*DNA_OR_RNA, *"N-"} and len(used & DNA_OR_RNA) > 3
    for site in sites:
        known = [letter for letter in site.letters if letter.upper() not in UNKNOWN]
        marks = set(site.letters) - set(known) if len(known) == len("".join(known)) > 1 else set()
        if marks := marks | ({"N"} & set(site.letters) if nucleic else set()):
            raise InputError(
                f"line {lines[site.first_row(min(marks))]}: {min(marks)!r} leaves a site unknown: "
                "give its letter, or remove such rows."
            )
        if nucleic and {"T", "U"} <= set(site.letters):
            rows = sorted(map(site.first_row, "TU"))
            raise InputError(
                f"lines {lines[rows[0]]} and {lines[rows[1]]}: have T and U at one site: "
                "write all sequences as DNA, or all as RNA."
            )


def _refuse_stray_letters(sites: list[Locus], lines: pd.Index) -> None:
    """A slip in one row of a nearly full table would add many lethal genotypes."""
    counts = [np.bincount(site.codes) for site in sites]
    usual = [np.count_nonzero(count > 1) for count in counts]
    space, strays = math.prod(map(int, usual)), sum(map(len, counts)) - sum(usual)
    # In a scan of single mutants, every letter but the wild type's stands in one row.
    if len(lines) < 12 or 3 * space > 4 * len(lines) or space < 4 * strays:
        return
    for place, (site, count) in enumerate(zip(sites, counts, strict=True)):
        if count.min() == 1 and len(lines) >= 6 * usual[place]:
            letter = site.letters[count.argmin()]
            raise InputError(
                f"line {lines[site.first_row(letter)]}: no other row has {letter!r} at site "
                f"{place + 1}: correct or remove the row. If that letter is real, add a second "
                "row with it, whose fitness may be empty."
            )
