"""Matrices of scores, with a row for each site and a column for each letter."""

import re

import pandas as pd

from eigensweep.io.landscapes.alphabets import MARKS, holds_letters, one_letter
from eigensweep.io.landscapes.columns import POSITION
from eigensweep.io.tables import Table
from eigensweep.names import folded
from eigensweep.quasispecies.mutation import AMINO_ACIDS

LEAST_AMINO_ACIDS = 18


def as_site_table(table: Table) -> pd.DataFrame | None:
    """The columns site, wildtype, letter and score, before any others. None for no matrix."""
    letters = {name: one_letter(re.sub(r"^\w+_(?=.)", "", name)) for name in table.frame}  # PI_A
    letters = {name: each for name, each in letters.items() if each in {*AMINO_ACIDS, *"U*-"}}
    found, rest = set(letters.values()), table.frame.drop(columns=list(letters))
    is_alphabet = found - MARKS in (set("ACGT"), set("ACGU")) or len(found) >= LEAST_AMINO_ACIDS
    if not is_alphabet or len(found) < len(letters) or "fitness" in map(folded, rest):
        return None
    sites = _sites(rest)
    rest = rest.drop(columns=["site", "wildtype", "letter", "score"], errors="ignore")
    rows = [
        sites.assign(letter=letter, score=table.column(name)).join(rest)
        for name, letter in letters.items()
    ]
    return pd.concat(rows).sort_index(kind="stable")


def _sites(rest: pd.DataFrame) -> pd.DataFrame:
    """Each row's site and wild type, from two columns, from labels such as M1, or by counting."""
    wild = [name for name in rest if holds_letters(rest[name])]
    places = [name for name in rest if POSITION.fullmatch(folded(name))]
    places += [name for name in rest.select_dtypes(exclude=float) if rest[name].is_unique]
    counted = pd.Series(range(1, len(rest) + 1), rest.index)
    site = next((rest[name] for name in places if name not in wild), counted)
    parts = site.astype(str).str.extract(r"^([A-Za-z]+)(\d+)$")
    if not wild and parts.notna().all(axis=None) and holds_letters(parts[0]):
        return pd.DataFrame({"site": parts[1], "wildtype": parts[0]})
    return pd.DataFrame({"site": site, "wildtype": rest[wild[0]] if wild else "?"})
