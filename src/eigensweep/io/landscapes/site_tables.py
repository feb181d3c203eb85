"""A score for each letter at each site: one to a row, or as a matrix of sites by letters."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io.landscapes.alphabets import MARKS, one_letter, real_alphabet
from eigensweep.io.landscapes.columns import NO_LOCUS, is_called, named_loci, number_columns
from eigensweep.io.landscapes.genotypes import allele
from eigensweep.io.landscapes.libraries import Variants, changes_table, wildtype_letters
from eigensweep.io.landscapes.mutation_lists import column_of_lists
from eigensweep.io.landscapes.options import Options
from eigensweep.io.landscapes.rows import check_filled, one_row_each, with_values
from eigensweep.io.tables import Table
from eigensweep.names import folded
from eigensweep.quasispecies.mutation import AMINO_ACIDS
from eigensweep.spelling import option

POSITION = re.compile(
    r"(\w+[\W_])?(aa)?(pos(ition)?|site|resi(due)?|resnum)([\W_]?(num(ber)?|id|aa|nt))?"
)
WILD_TYPE = re.compile(r"(^|[\W_])(wt|wild|ref|from|parent|orig|native|founder)")
MUTANT = re.compile(r"(^|[\W_])(mut\w*|mt|alt|to|sub\w*|var\w*|new)($|[\W_])")


def read_site_table(table: Table, options: Options, notes: list[str]) -> Variants | None:
    """The single mutants, if the table gives scores by position and letter."""
    table, columns = _melted(table, options) or (table, _columns(table.frame, options))
    if not columns:
        return None
    position, mutant, *wild = columns
    numbers = number_columns(table, columns, options) if mutant else ["score"]
    source = f"letters from {mutant}, and fitness from {numbers[0]}"
    notes.insert(0, f"Sites are read from {position}, {source if mutant else 'as a matrix'}.")
    frame = with_values(table.frame, numbers)
    check_filled(frame, columns)
    sites, letters = _positions(frame[position]), _letters(frame[mutant])
    stated = pd.DataFrame(
        {"position": sites, "letter": _letters(frame[wild[0]]).replace("?", "") if wild else ""}
    )
    wildtype = wildtype_letters(stated, frame.drop(columns=columns))
    if sites.dtype.kind == "i":
        wildtype = dict(sorted(wildtype.items()))
    variant = frame.groupby([sites.to_numpy(), letters.to_numpy()], sort=False).ngroup().to_numpy()
    values, first = one_row_each(frame, variant, numbers, columns, options, notes)
    changes = changes_table(range(len(values)), sites.to_numpy()[first], letters.to_numpy()[first])
    variants = Variants(values, changes, wildtype).placed(options)
    if "" in variants.wildtype.values():
        variants = _with_evident_wildtype(variants, options, notes)
    return _with_one_wildtype_row(variants)


def _columns(frame: pd.DataFrame, options: Options) -> list[str]:
    """Those of the position, the letter and any wild type. None unless the table has this form."""
    named = list(frame) if options.genotype is None else named_loci(frame, options.genotype)
    lettered = [name for name in frame if _holds_letters(frame[name])]
    choice = [name for name in named if name not in lettered]
    places = [name for name in choice if POSITION.fullmatch(folded(name))]
    if not places and 0 < len(lettered) <= 2:
        places = [name for name in choice if _could_be_positions(frame[name], frame[lettered])]
    places = [name for name in places if frame[name].notna().mean() > 0.5]
    mutants = [name for name in lettered if name in named and not is_called(name, WILD_TYPE)]
    if not (places and mutants):
        return []
    # The mutant's letter varies most within a site, and the wild type's only between sites.
    variety = frame.groupby(places[0])[lettered].nunique().mean()
    mutant = max(reversed(mutants), key=lambda name: (variety[name], is_called(name, MUTANT)))
    wild = [name for name in lettered if is_called(name, WILD_TYPE)] or [
        name for name in lettered if name != mutant and variety[name] < 2 <= frame[name].nunique()
    ]
    is_tidy = frame[places[0]].notna().all() and _letters(frame[mutant]).str.len().max() == 1
    return [places[0], mutant, *wild[:1]] if is_tidy or not column_of_lists(frame, options) else []


def _holds_letters(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return False
    cells = [one_letter(str(cell)) for cell in column.iloc[:: len(column) // 500 + 1].dropna()]
    return sum(map(bool, map(re.compile("[A-Z*-]").fullmatch, cells))) > 0.8 * len(cells)


def _could_be_positions(column: pd.Series, letters: pd.DataFrame) -> bool:
    """Whole numbers that tell apart the rows which the letters alone do not."""
    if column.dtype.kind != "i" or is_called(str(column.name), NO_LOCUS):
        return False
    has_wildtype = letters.groupby(column).nunique().mean().min() < 1.1
    is_repeated = 4 < column.nunique() <= len(column) / 2 and letters.duplicated().mean() > 0.3
    return bool(is_repeated and (has_wildtype or letters.shape[1] == 1))


def _melted(table: Table, options: Options) -> tuple[Table, list[str]] | None:
    """A matrix with a column for each letter, as rows. Their letters are in the column ""."""
    frame = table.frame
    letters = {name: one_letter(re.sub(r"^\w+_(?=.)", "", name)) for name in frame}
    letters = {name: each for name, each in letters.items() if each in {*AMINO_ACIDS, *"U*-"}}
    found = set(letters.values())
    nucleic = found - MARKS in (set("ACGT"), set("ACGU"))
    is_matrix = len(found) == len(letters) and (nucleic or len(found) >= 18)
    if not is_matrix or options.fitness is not None:
        return None
    rest = frame.drop(columns=list(letters))
    if any(folded(name) == "fitness" for name in rest):
        return None
    wild = [name for name in rest if _holds_letters(rest[name])][:1]
    places = [name for name in rest if POSITION.fullmatch(folded(name)) and name not in wild]
    places += [
        name
        for name in rest.select_dtypes(exclude=float)
        if rest[name].is_unique and name not in wild
    ]
    if not places:
        rest, places = (
            rest.assign(**{"the order of the rows": np.arange(len(rest)) + 1}),
            ["the order of the rows"],
        )
    parts = rest[places[0]].astype(str).str.extract(r"^([A-Za-z]|[A-Za-z]{3})(\d+)$")
    if not wild and parts.notna().all(axis=None) and _holds_letters(parts[0]):
        rest, wild = rest.assign(**{places[0]: parts[1].astype(int), " ": parts[0]}), [" "]
    rows = [
        rest.assign(**{"": letter, "score": table.column(name)}) for name, letter in letters.items()
    ]
    return Table(pd.concat(rows).sort_index(kind="stable")), [places[0], "", *wild]


def _letters(column: pd.Series) -> pd.Series:
    return column.map({cell: one_letter(str(cell)) for cell in column.unique()})


def _positions(column: pd.Series) -> pd.Series:
    """Whole numbers if they all are, and else text."""
    labels = {cell: allele(cell) for cell in column.unique().tolist()}
    whole = all(re.fullmatch(r"-?\d+", label) for label in labels.values())
    return column.map({cell: int(label) if whole else label for cell, label in labels.items()})


def _with_evident_wildtype(variants: Variants, options: Options, notes: list[str]) -> Variants:
    """The letters with the neutral score, or those without a row, if each site has one."""
    changes, alphabets = variants.changes, variants.alphabets
    neutral = changes[variants.values.iloc[:, 0].to_numpy() == options.neutral_score]
    if len(neutral) == len(alphabets) and neutral.position.is_unique:
        notes.append(
            f"The wild type is the letter with the score {options.neutral_score:g} at each site."
        )
        found = dict(zip(neutral.position.tolist(), neutral.letter.tolist(), strict=True))
        return replace(variants, wildtype=variants.wildtype | found)
    alphabet = set(real_alphabet(alphabets.values(), options) or set(changes.letter) - MARKS)
    absent = {position: alphabet - letters for position, letters in alphabets.items()}
    if all(len(letters) == 1 for letters in absent.values()):
        notes.append("The wild type is the letter without a score at each site.")
        return replace(variants, wildtype={at: min(letters) for at, letters in absent.items()})
    if all(absent.values()) and neutral.position.nunique() < len(absent):
        raise InputError(
            "the wild type's letters seem to have no scores, and no column names them: give its "
            f"sequence with {option('wildtype')}."
        )
    return variants


def _with_one_wildtype_row(variants: Variants) -> Variants:
    """Rows for the wild type's letters give its score if they agree. Else sites keep their own."""
    changes, values = variants.changes, variants.values
    own = (changes.letter == changes.position.map(variants.wildtype)).to_numpy()
    if values.iloc[own, 0].nunique() != 1:
        return variants
    values = pd.concat([values[~own], values[own].iloc[:1]])
    return replace(
        variants, values=values, changes=changes[~own].assign(row=range(len(values) - 1))
    )
