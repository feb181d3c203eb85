"""Finding the genotypes and their fitness among a table's columns."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigensweep.arrays import Integers
from eigensweep.errors import InputError
from eigensweep.io.columns import find_column, folded

MAX_ALLELES = 64
SEQUENCE_NAME = re.compile(r"(^|[\W_])(seq(uence)?|geno(type)?|haplotype|variant|mutant)s?$")
FITNESS_NAME = re.compile(r"((log|ln)\w*\W*|(relative|mean)[\W_]*)?fitness\W*")
# Columns of small whole numbers or labels that often stand beside loci.
NO_LOCUS = re.compile(
    r"(^|[\W_])(id|rep(licate)?|batch|counts?|reads|n_?mut\w*|mutations|distance|hamming|notes?)"
    r"($|[\W_])"
)
MUTATION_LIST = re.compile(r"[A-Za-z*]\d+[A-Za-z*]([\s,;:+/]+[A-Za-z*]\d+[A-Za-z*])*")


def named_column(frame: pd.DataFrame, typed: str, place: str) -> str:
    """The column with this name, or else at this position."""
    typed = str(typed)
    if typed.isdecimal() and typed not in frame and 1 <= int(typed) <= frame.shape[1]:
        return frame.columns[int(typed) - 1]
    return find_column(frame.columns, typed, place)


def fitness_column(
    frame: pd.DataFrame, typed: str | None, genotype: str | Sequence[str] | None
) -> str:
    """The one that is named, or called fitness, or else the only column of measurements."""
    if typed:
        return named_column(frame, typed, "fitness")
    if called := [name for name in frame if folded(name) == "fitness"]:
        return called[0]
    for name in frame:
        _refuse_mutation_lists(frame[name])
    taken = _named_columns(frame, genotype) if genotype else _called_sequences(frame)[:1]
    numeric = [name for name in frame if name not in taken and _mostly_numbers(frame[name])]
    called = [name for name in frame if FITNESS_NAME.fullmatch(folded(name))]
    fractional = [name for name in numeric if (pd.to_numeric(frame[name], "coerce") % 1 > 0).any()]
    varied = [name for name in numeric if frame[name].nunique() > 2]
    choice = called or fractional or varied or numeric
    if len(choice) != 1:
        listed = "; ".join(choice or frame.columns)
        raise InputError(f"no one column is clearly the fitness: name it with --fitness: {listed}.")
    return choice[0]


def genotype_columns(frame: pd.DataFrame, typed: str | Sequence[str] | None) -> list[str]:
    """Those that are named, or a column of sequences, or a run of loci. `frame` has no fitness."""
    if typed:
        return _named_columns(frame, typed)
    if frame.shape[1] == 1:
        return list(frame.columns)
    called = _called_sequences(frame)
    spelt = [name for name in frame if _holds_sequences(frame[name])]
    if both := [name for name in called if name in spelt]:
        return both[:1]
    loci = [name for name in frame if _holds_alleles(frame[name]) and name not in called]
    if len(loci) > 1 and not (called and frame.duplicated(loci).any()):
        _check_loci(frame[loci].dropna())
        return loci
    if len(called or spelt) == 1:
        return called or spelt
    raise InputError(
        "no column clearly holds the genotypes: name it, or those of the loci, with --genotype: "
        f"{', '.join(frame.columns[:30])}."
    )


def letters_by_site(
    columns: pd.DataFrame, alphabet: str | None
) -> tuple[list[list[str]], list[Integers]]:
    """Each site's letters in order, and for each site the rows' places among them."""
    if columns.shape[1] == 1:
        found = [pd.factorize(site) for site in _characters(columns.iloc[:, 0]).T]
        spelt = [[chr(point) for point in points] for _, points in found]
    else:
        found = [pd.factorize(columns[name]) for name in columns]
        spelt = [[_allele(value) for value in values] for _, values in found]
    # In a/A notation, case is all that tells alleles apart. Elsewhere it means nothing.
    if not all(len({letter.upper() for letter in site}) == 1 for site in spelt):
        spelt = [[each.upper() if len(each) == 1 else each for each in site] for site in spelt]
        alphabet = alphabet and alphabet.upper()
    alphabets, codes = [], []
    for (rows, _), site in zip(found, spelt, strict=True):
        letters = list(dict.fromkeys(alphabet)) if alphabet else sorted(set(site))
        if strange := [letter for letter in site if letter not in letters]:
            line = columns.index[(rows == site.index(strange[0])).argmax()]
            raise InputError(f"line {line}: {strange[0]!r} is not in the alphabet: add it there.")
        alphabets.append(letters)
        codes.append(np.array([letters.index(letter) for letter in site])[rows])
    return alphabets, codes


def _named_columns(frame: pd.DataFrame, typed: str | Sequence[str]) -> list[str]:
    if isinstance(typed, str):
        typed = [typed] if typed in frame else typed.split(",")
    return list(dict.fromkeys(named_column(frame, name.strip(), "genotype") for name in typed))


def _called_sequences(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if SEQUENCE_NAME.search(folded(name))]


def _mostly_numbers(column: pd.Series) -> bool:
    """Also where a bad cell made the column text, so that the reader can name that cell."""
    if column.dtype.kind in "if":
        return True
    numbers = pd.to_numeric(column.iloc[:1000], "coerce")
    return bool(numbers.notna().mean() > 0.5 and (numbers % 1 > 0).any())


def _holds_sequences(column: pd.Series) -> bool:
    """Words that are mostly of one length and, unlike labels, not numbered."""
    words = column.dropna().iloc[:1000].map(_allele)
    if words.empty or words.nunique() < len(words) / 4:
        return False
    regular = words.str.fullmatch(r"[A-Za-z*.-]{2,}|\d{2,}|[+-]{2,}")
    return regular.mean() > 0.9 and words.str.len().value_counts().iloc[0] > 0.7 * len(words)


def _holds_alleles(column: pd.Series) -> bool:
    values = column.dropna()
    if NO_LOCUS.search(folded(column.name)) or len(values) <= len(column) / 2:
        return False
    if values.nunique() == 1 and len(_allele(values.iloc[0])) > 1:
        return False  # a remark, or the name of the experiment
    whole = values.dtype.kind not in "if" or not (values % 1).any()
    return whole and values.nunique() <= min(MAX_ALLELES, len(values) - 1)


def _check_loci(loci: pd.DataFrame) -> None:
    """Refuse a column that has values of its own and that the others determine, as a count has."""
    values = {name: set(map(_allele, loci[name].unique())) for name in loci}
    for name, own in values.items():
        others = [other for other in values if other != name]
        foreign = len(own) > 1 and own - set().union(*(values[other] for other in others))
        if foreign and loci.duplicated(others).sum() == loci.duplicated().sum():
            raise InputError(
                f"{name}: may or may not be a locus: name the loci with --genotype, as in "
                f"--genotype {','.join(others)}."
            )


def _allele(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _refuse_mutation_lists(column: pd.Series) -> None:
    cells = [str(cell) for cell in column.dropna().iloc[:200].tolist()]
    listed = [cell for cell in cells if MUTATION_LIST.fullmatch(cell)]
    if len(listed) > len(cells) / 2:
        raise InputError(
            f"{column.name}: lists mutations, such as {listed[0]}, and not whole sequences. Single "
            "and double mutants leave almost all of a far too large sequence space unmeasured: "
            "give the sequences of a combinatorial library over a few sites."
        )


def _characters(column: pd.Series) -> np.ndarray:
    """The code points of the sequences, one row each."""
    _refuse_mutation_lists(column)
    words = list(map(_allele, column.tolist()))
    lengths = np.fromiter(map(len, words), int)
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        row = int((lengths != usual).argmax())
        remedy = "align them, or remove the row"
        if all(map(str.isdigit, words[:1000])):
            remedy = "if leading zeros were lost, save the column as text"
        raise InputError(
            f"line {column.index[row]}: the sequence {words[row][:40]!r} has length "
            f"{lengths[row]}, and most have {usual}: {remedy}."
        )
    return np.array(words).view(np.int32).reshape(len(words), usual)
