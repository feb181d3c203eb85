"""Variants as lists of mutations: K164N,F173L, T25A:E27A, T29S V622M, or p.[Asn1Ala;Ile2Val]."""

import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
lazy from mavehgvs import MaveHgvsParseError, Variant

from eigensweep.errors import InputError
from eigensweep.io.landscapes.alphabets import ONE_LETTER, one_letter
from eigensweep.io.landscapes.columns import (
    SEQUENCE,
    is_called,
    named_loci,
    number_columns,
    with_word,
)
from eigensweep.io.landscapes.libraries import (
    VariantLibrary,
    as_positions,
    changes_table,
    wildtype_letters,
)
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.rows import one_row_each, with_values
from eigensweep.io.landscapes.wildtype import aligned
from eigensweep.io.tables import Table

SHORT = re.compile(r"([A-Z*])(-?\d+[a-z]?)([A-Z*_.-]|STOP)", re.I)
OTHER_EDIT = re.compile(
    r"[A-Z*]\d+(_[A-Z]\d+)?([A-Z]?fs|del|ins|dup).*|-\d+[a-z]?[A-Z]|.*(\?|Xaa)", re.I
)
SYNONYMOUS = re.compile(r"_sy|syn(onymous)?|[A-Z*]\d+=", re.I)
NO_MUTATION = re.compile(
    r"(_?wt|wild\W?_?type|parent|ref(erence)?|none|na|nan|([cgnp]\.)?\(?=\)?)?", re.I
)
PREFIX = re.compile(r"(^[\w.]+:)?\b[cgnp]\.|[][()'\"]", re.I)
SEPARATOR = re.compile(r"[\s,;:/|]+|(?<=[A-Za-z*])[+_-](?=[A-Za-z]+\d)")
CODE = re.compile("|".join(ONE_LETTER.keys() - {"STOP", "DEL"}), re.I)
CODONS = with_word("codons?|nt|dna|nuc(leotide)?s?|splice")


class Substitution(NamedTuple):
    position: str
    wildtype: str
    letter: str


class OtherEditError(Exception):
    """A valid mutation that is no substitution: an insertion or a frameshift, say."""


def read_mutation_lists(
    table: Table, options: LandscapeOptions, notes: list[str]
) -> VariantLibrary | None:
    """The variants, if a column lists mutations."""
    if (column := column_of_lists(table.frame, options)) is None:
        return None
    numbers = number_columns(table, [column], options)
    notes.insert(0, f"Mutations are read from {column}, and fitness from {numbers[0]}.")
    frame = with_values(table.frame, numbers)
    cells = frame[column].fillna("").astype(str)
    if cells.iloc[:1000].str.contains(r"\b[cgnp]\.").mean() > 0.5:
        cells = cells.replace(["", "NA"], "p.?")  # HGVS says nothing of an intron's protein
    parsed = _parsed(cells, notes)
    frame, lists = frame.loc[list(parsed)], list(parsed.values())
    first_lines = {change: line for line in reversed(parsed) for change in parsed[line]}
    stated = pd.DataFrame(
        list(first_lines), list(first_lines.values()), Substitution._fields
    ).sort_index()
    if (stated.letter == stated.wildtype).all():
        raise InputError(f"{column}: has no substitution with a score: name another column.")
    positions = _positions(stated.position)
    stated = stated.assign(position=stated.position.map(positions), letter=stated.wildtype)
    wildtype = wildtype_letters(stated[["position", "letter"]], frame.drop(columns=column))

    keys = [frozenset(each for each in row if each.letter != each.wildtype) for row in lists]
    plain = cells[frame.index].str.fullmatch(NO_MUTATION).to_numpy()
    # Synonymous variants stand for the wild type only if it has no row of its own.
    kept = plain | np.fromiter(map(bool, keys), bool) | ~plain.any()
    variant, distinct = pd.factorize(pd.Series(keys)[kept])
    unchanged = distinct.get_indexer([frozenset()]).item()
    values, _ = one_row_each(frame[kept], variant, numbers, [column], options, notes, unchanged)
    rows = [
        (row, positions[each.position], each.letter)
        for row, key in enumerate(distinct)
        for each in key
    ]
    ordered = {position: wildtype[position] for position in positions.values()}
    variants = VariantLibrary(values, changes_table(*zip(*sorted(rows), strict=True)), ordered)
    return _with_flanks(variants, frame).placed(options)


def mutations(cell: str) -> list[Substitution]:
    """The substitutions in a cell. Raises ValueError if it is no list of mutations."""
    if NO_MUTATION.fullmatch(cell):
        return []
    gene, changes, cell = "", [], PREFIX.sub("", cell)
    for token in filter(None, SEPARATOR.split(cell)):
        if _could_be_gene(token) and f"{token}:" in cell:
            gene = token
        elif change := _change(token):
            changes.append(
                change._replace(position=f"{gene}:{change.position}") if gene else change
            )
    if len({change.position for change in changes}) < len(set(changes)):
        raise ValueError("a site changes twice")
    return changes


@cache
def _could_be_gene(token: str) -> bool:
    """As S in S:N501Y, where the colon does not part two mutations."""
    try:
        _change(token)
    except ValueError:
        return token[0].isalpha()
    except OtherEditError:
        pass
    return False


@cache
def _change(token: str) -> Substitution | None:
    if SYNONYMOUS.fullmatch(token):
        return None
    if found := re.fullmatch(r"([A-Z])(\d+)del", token, re.I):
        return Substitution(found[2], found[1].upper(), "-")
    if OTHER_EDIT.fullmatch(token):
        raise OtherEditError
    if found := SHORT.fullmatch(token):
        return Substitution(found[2].lower(), found[1].upper(), one_letter(found[3]))
    return _hgvs(token)


def _hgvs(token: str) -> Substitution | None:
    if CODE.match(named := token.replace("*", "Ter")):
        spelt = "p." + CODE.sub(lambda code: code[0].title(), named)
    else:
        spelt = "c." + (token.upper().replace("U", "T") if ">" in token else token)
    try:
        variant = Variant(spelt)
    except MaveHgvsParseError as error:
        raise ValueError(token) from error
    if variant.variant_type == "equal":
        return None
    if variant.variant_type != "sub":
        raise OtherEditError
    before, after = cast("tuple[str, str]", variant.sequence)
    return Substitution(
        str(variant.positions).removeprefix(before), one_letter(before), one_letter(after)
    )


def _parsed(cells: pd.Series, notes: list[str]) -> dict[int, list[Substitution]]:
    parsed, others = {}, []
    for line, cell in zip(cells.index.tolist(), cells.tolist(), strict=True):
        try:
            parsed[line] = mutations(cell)
        except OtherEditError:
            others.append(cell)
        except ValueError:
            raise InputError(
                f"line {line}: {cell[:60]!r} is no list of mutations at different sites, such as "
                "K164N,F173L or p.Lys164Asn: correct or remove the row."
            ) from None
    if others:
        notes.append(
            f"{len(others):,} rows that name no plain substitutions, such as "
            f"{others[0][:40]}, were set aside."
        )
    return parsed


def column_of_lists(frame: pd.DataFrame, options: LandscapeOptions) -> str | None:
    """Of several, the one with the most mutations, and one of amino acids before one of codons."""
    names = list(frame) if options.genotype is None else named_loci(frame, options.genotype)
    if options.genotype is not None and len(names) > 1:
        return None
    sample = frame[names].iloc[:: len(frame) // 200 + 1].select_dtypes(["object", "string"])
    found = {name: changes for name in sample if (changes := _changes_in(sample[name].dropna()))}
    if len(found) > 1 and all(len({each.position for each in row}) == 1 for row in found.values()):
        return None  # one column for each locus, with alleles such as A42G
    choice = [name for name in found if len(found[name]) > 1 or len(frame) < 3]
    return min(choice, key=lambda name: (is_called(name, CODONS), -len(found[name])), default=None)


def _changes_in(cells: pd.Series) -> set[Substitution]:
    """The substitutions that a column lists, if that is what it is for."""
    changes, failures = set(), 0
    for cell in map(str, cells.tolist()):
        try:
            changes.update(mutations(cell))
        except OtherEditError:
            pass
        except ValueError:
            failures += 1
    return changes if 2 * failures < len(cells) else set()


def _positions(labels: pd.Series) -> dict[str, Hashable]:
    """The position of each line's label, in order. It keeps its gene, if there are several."""
    parts = labels.drop_duplicates().str.extract(r"(?P<label>(?P<gene>.*:|)(?P<site>(-?\d+).*))")
    genes = parts.gene.drop_duplicates()
    if len(genes) > 1 and (genes == "").any():
        raise InputError(
            f"line {genes.index[genes != ''][0]}: names the gene {genes[genes != ''].iloc[0]!r}, "
            f"and line {genes.index[genes == ''][0]} none: name it before all mutations, or none."
        )
    parts = parts.astype({3: int}).sort_values(["gene", 3, "site"])
    names = parts.label if len(genes) > 1 else parts.site
    return dict(zip(parts.label, as_positions(names.tolist()), strict=True))


def _with_flanks(variants: VariantLibrary, frame: pd.DataFrame) -> VariantLibrary:
    """With the rest of the wild type, if a column spells the variants out, as ProteinGym's does."""
    first = variants.changes[variants.changes.row == 0]
    letters = variants.wildtype | dict(zip(first.position.tolist(), first.letter, strict=True))
    for name, cell in frame.loc[variants.values.index[0]].items():
        is_sequence = (
            is_called(name, SEQUENCE) and isinstance(cell, str) and cell.rstrip("*").isalpha()
        )
        if is_sequence and (whole := aligned(cell, letters)):
            return replace(variants, wildtype=whole | variants.wildtype)
    return variants
