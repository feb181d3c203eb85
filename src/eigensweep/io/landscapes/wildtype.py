"""The wild type's sequence: from an option, or from the table itself."""

import io
import os
import re
from collections.abc import Hashable, Iterable
from pathlib import Path

import pandas as pd
from fqfa.fasta.fasta import parse_fasta_records
from fqfa.util.translate import translate_dna

from eigensweep.errors import InputError
from eigensweep.io.landscapes.genotypes import WILD_TYPE, allele
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.names import folded
from eigensweep.quasispecies.mutation import NUCLEOTIDES
from eigensweep.spelling import option

FLAG = re.compile(r"(is\W?_?)?(wt|wild\W?_?type)([\W_]?seq(uence)?)?")
TRUE = re.compile(f"true|t|yes|1|{WILD_TYPE.pattern}", re.I)
FLAG_VALUE = re.compile(f"false|no|{TRUE.pattern}", re.I)
DISTANCE = re.compile(r"n(um)?_?(ham|mut(ation)?s?)(_aa|_nt)?|hamming(_distance)?")


def given_wildtype(options: LandscapeOptions, letters: Iterable[str], sites: int) -> str | None:
    """The option's sequence. A gene is translated, for a table whose `letters` are amino acids."""
    if options.wildtype is None:
        return None
    sequence = _spelt_or_read(options.wildtype)
    gene = sequence.upper().replace("U", "T")
    is_gene = set(gene) <= set(NUCLEOTIDES) and len(gene) >= 3 * sites
    if not is_gene or {letter.upper() for letter in letters} <= {*NUCLEOTIDES, *"UN*-", ""}:
        return sequence
    protein, rest = translate_dna(gene)
    if rest:
        raise InputError(
            f"{option('wildtype')}: has {len(gene):,} nucleotides, and the table amino acids: "
            "give the protein, or the whole codons of its gene."
        )
    return protein.removesuffix("*") if len(protein) > sites else protein


def _spelt_or_read(given: str | Path) -> str:
    if not os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises for too long a name)
        if isinstance(given, str) and re.fullmatch(r"[\w\s*+-]+", given):
            return "".join(given.split())
        raise InputError(
            f"{option('wildtype')}: there is no file {given}: give one, or a sequence."
        )
    text = Path(given).read_text(encoding="utf-8-sig", errors="replace").strip()
    records = list(parse_fasta_records(io.StringIO(text if ">" in text else f">\n{text}")))
    if len(records) != 1 or not records[0][1]:
        raise InputError(f"{given}: holds no sequence, or several: keep the wild type's alone.")
    return "".join(records[0][1].split())


def marked_wildtype(frame: pd.DataFrame, sequences: str) -> str | None:
    """The sequence of the row that a column marks, as DiMSum's does, or that a column repeats."""
    for name in frame.columns.drop(sequences):
        column = frame[name].dropna()
        if FLAG.fullmatch(folded(name)):
            words = column.map(allele)
            marked = words.str.fullmatch(TRUE) if len(words) else words.notna()
            is_sequence = words.nunique() == 1 and not FLAG_VALUE.fullmatch(words.iloc[0])
            if is_sequence and len(words.iloc[0]) == len(allele(frame[sequences].iloc[0])):
                return words.iloc[0]
        elif DISTANCE.fullmatch(folded(name)):
            marked = column == 0
        else:
            continue
        if len(found := frame[sequences][marked.index[marked]].unique()) == 1:
            return allele(found[0])
    return None


def aligned(sequence: str, letters: dict[Hashable, str]) -> dict[Hashable, str] | None:
    """The sequence by position, numbered so that it agrees with the `letters` ("" if unknown).

    The numbering starts at 1 if that fits, and else at the one place that does.
    """
    sequence = sequence.upper()
    if len(sequence) == len(letters) and re.fullmatch(_pattern(letters.values()), sequence):
        return dict(zip(letters, sequence, strict=True))
    numbers = [position for position in letters if isinstance(position, int)]
    if len(numbers) < len(letters) or max(numbers) - min(numbers) >= len(sequence):
        return None
    pattern = _pattern(letters.get(at, "") for at in range(min(numbers), max(numbers) + 1))
    starts = [min(numbers) - found.start() for found in re.finditer(f"(?={pattern})", sequence)]
    if 1 not in starts and len(starts) != 1:
        return None
    return dict(enumerate(sequence, start=1 if 1 in starts else starts[0]))


def first_mismatch(sequence: str, letters: dict[Hashable, str]) -> str:
    """For a message: where the two first differ, if positions count from 1."""
    for at, letter in enumerate(sequence.upper(), start=1):
        if letters.get(at, "") not in ("", letter):
            return f" (at {at} it has {letter}, and the table {letters[at]})"
    return ""


def _pattern(letters: Iterable[str]) -> str:
    return "".join(re.escape(letter) or "." for letter in letters)
