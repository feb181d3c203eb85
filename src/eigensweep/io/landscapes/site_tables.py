"""Site tables: a row for each letter at each site, with its score."""

import re
from dataclasses import replace

import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io.landscapes.alphabets import MARKS, holds_letters, one_letter, real_alphabet
from eigensweep.io.landscapes.columns import (
    NO_LOCUS,
    POSITION,
    is_called,
    named_loci,
    number_columns,
)
from eigensweep.io.landscapes.genotypes import allele
from eigensweep.io.landscapes.libraries import (
    VariantLibrary,
    as_positions,
    changes_table,
    wildtype_letters,
)
from eigensweep.io.landscapes.matrices import as_site_table
from eigensweep.io.landscapes.mutation_lists import column_of_lists
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.rows import check_filled, one_row_each, with_values
from eigensweep.io.tables import Table
from eigensweep.names import folded
from eigensweep.spelling import option

WILD_TYPE = re.compile(r"(^|[\W_])(wt|wild|ref|from|parent|orig|native|founder)")
MUTANT = re.compile(r"(^|[\W_])(mut\w*|mt|alt|to|sub\w*|var\w*|new)($|[\W_])")


def read_site_table(
    table: Table, options: LandscapeOptions, notes: list[str]
) -> VariantLibrary | None:
    """The single mutants, if the table gives scores by position and letter."""
    if options.fitness is None and (matrix := as_site_table(table)) is not None:
        frame, columns, numbers = matrix, ["site", "letter", "wildtype"], ["score"]
        notes.insert(0, "The table is read as a matrix of scores, by site and letter.")
    elif columns := _columns(table.frame, options):
        frame, numbers = table.frame, number_columns(table, columns, options)
        source = f"letters from {columns[1]}, and fitness from {numbers[0]}"
        notes.insert(0, f"Sites are read from {columns[0]}, {source}.")
    else:
        return None
    position, mutant, *wild = columns
    frame = with_values(frame, numbers)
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
    variants = VariantLibrary(values, changes, wildtype).placed(options)
    if "" in variants.wildtype.values():
        variants = _with_evident_wildtype(variants, options, notes)
    return _with_one_wildtype_row(variants)


def _columns(frame: pd.DataFrame, options: LandscapeOptions) -> list[str]:
    """Those of the position, the letter and any wild type. None unless the table has this form."""
    named = list(frame) if options.genotype is None else named_loci(frame, options.genotype)
    lettered = [name for name in frame if holds_letters(frame[name])]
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


def _could_be_positions(column: pd.Series, letters: pd.DataFrame) -> bool:
    """Whole numbers that tell apart the rows which the letters alone do not."""
    if column.dtype.kind != "i" or is_called(str(column.name), NO_LOCUS):
        return False
    has_wildtype = letters.groupby(column).nunique().mean().min() < 1.1
    is_repeated = 4 < column.nunique() <= len(column) / 2 and letters.duplicated().mean() > 0.3
    return bool(is_repeated and (has_wildtype or letters.shape[1] == 1))


def _letters(column: pd.Series) -> pd.Series:
    return column.map({cell: one_letter(str(cell)) for cell in column.unique()})


def _positions(column: pd.Series) -> pd.Series:
    cells = column.unique().tolist()
    return column.map(dict(zip(cells, as_positions(list(map(allele, cells))), strict=True)))


def _with_evident_wildtype(
    variants: VariantLibrary, options: LandscapeOptions, notes: list[str]
) -> VariantLibrary:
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


def _with_one_wildtype_row(variants: VariantLibrary) -> VariantLibrary:
    """Rows for the wild type's letters give its score if they agree. Else sites keep their own."""
    changes, values = variants.changes, variants.values
    own = (changes.letter == changes.position.map(variants.wildtype)).to_numpy()
    if values.iloc[own, 0].nunique() != 1:
        return variants
    values = pd.concat([values[~own], values[own].iloc[:1]])
    return replace(
        variants, values=values, changes=changes[~own].assign(row=range(len(values) - 1))
    )
