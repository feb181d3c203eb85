"""Tables of whole genotypes: a column of sequences, or one column for each locus."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from eigensweep.arrays import Integers
from eigensweep.errors import InputError
from eigensweep.io.landscapes.alphabets import given_letters
from eigensweep.io.landscapes.columns import genotype_columns, named_loci, number_columns
from eigensweep.io.landscapes.genotypes import Locus, allele, read_sites
from eigensweep.io.landscapes.libraries import GenotypeLibrary
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.rows import check_filled, one_row_each, with_values
from eigensweep.io.landscapes.wildtype import given_wildtype, marked_wildtype
from eigensweep.io.tables import Table
from eigensweep.spelling import option


def read_genotypes(
    table: Table, load: Callable[..., Table], options: LandscapeOptions, notes: list[str]
) -> GenotypeLibrary:
    """`load` reads the table again, with further options of `load_table`."""
    frame = table.frame
    loci = [] if options.genotype is None else named_loci(frame, options.genotype)
    numbers = number_columns(table, loci, options)
    loci = loci or genotype_columns(frame.drop(columns=numbers))
    notes.insert(0, f"Genotypes are read from {', '.join(loci)}, and fitness from {numbers[0]}.")
    if any(frame[name].dtype.kind == "f" for name in loci):
        # Genotypes such as NA and 1E3 are text.
        frame = load(text_columns=loci).frame.loc[frame.index, frame.columns]
    measured, valueless = _rows(frame, loci, numbers, notes)
    spelling = ["".join(map(allele, row)) for row in measured[loci].iloc[:1000].to_numpy()]
    wildtype = given_wildtype(options, "".join(spelling), len(spelling[0].rstrip("*"))) or (
        marked_wildtype(pd.concat([measured, valueless]), *loci) if len(loci) == 1 else None
    )
    spelt = [measured[loci], valueless[loci]]
    if wildtype:
        spelt.append(_as_row(wildtype, measured[loci]))
    sites = read_sites(pd.concat(spelt), given_letters(options), notes)
    variant = _variant_numbers([site.codes for site in sites])
    rows, own = slice(len(measured)), variant[-1] if wildtype else -1
    values, first = one_row_each(measured, variant[rows], numbers, loci, options, notes, own)
    numbered = dict(enumerate(sites, start=1))
    return GenotypeLibrary(
        values,
        {at: Locus(site.letters, site.codes[rows][first]) for at, site in numbered.items()},
        {at: site.letters[site.codes[-1]] for at, site in numbered.items()} if wildtype else None,
    )


def _rows(
    frame: pd.DataFrame, loci: list[str], numbers: list[str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with a value, and those without one that name a genotype and are no remark."""
    nameless = frame[loci].isna().all(axis=1) & frame[numbers[0]].notna()
    if len(loci) > 1 and nameless.any():
        notes.append(f"Line {nameless.idxmax()} names no genotype, and was set aside.")
        frame = frame[~nameless]
    measured = with_values(frame, numbers)
    check_filled(measured, [*loci, *numbers])
    valueless = frame[frame[numbers[0]].isna()].dropna(subset=loci)
    if len(loci) == 1 and len(valueless):
        lengths = {len(allele(word)) for word in measured[loci[0]].tolist()}
        valueless = valueless[[len(allele(word)) in lengths for word in valueless[loci[0]]]]
    return measured, valueless


def _as_row(wildtype: str, genotypes: pd.DataFrame) -> pd.DataFrame:
    """The wild type as the table would spell it."""
    first = [allele(cell) for cell in genotypes.iloc[0]]
    if len(first) == 1:
        cells = [wildtype + "*" * (first[0][-1] == "*" != wildtype[-1])]
        fits = len(cells[0]) in genotypes.iloc[:, 0].map(allele).str.len().unique()
    else:
        cells = wildtype.split("-") if len(wildtype) > len(first) else list(wildtype)
        fits = len(cells) == len(first)
    if not fits:
        raise InputError(
            f"{option('wildtype')}: has {len(wildtype):,} letters, unlike the table's genotypes: "
            f"spell it like {'-'.join(first)[:60]}."
        )
    return pd.DataFrame([cells], [0], genotypes.columns)


def _variant_numbers(codes: list[Integers]) -> Integers:
    """Equal for equal rows, however large the space."""
    number = np.zeros(len(codes[0]), np.int64)
    for site in codes:
        if number.max() > 2**40:
            number = pd.factorize(number)[0]
        number = number * (site.max() + 1) + site
    return number
