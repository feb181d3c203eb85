"""Matrices of scores, with the sites along one side and the letters along the other."""

import re

import pandas as pd

from eigensweep.io.landscapes.alphabets import MARKS, holds_letters, one_letter
from eigensweep.io.landscapes.columns import POSITION
from eigensweep.io.landscapes.genotypes import allele
from eigensweep.io.tables import Table
from eigensweep.names import folded
from eigensweep.quasispecies.mutation import AMINO_ACIDS

LEAST_AMINO_ACIDS = 18
SITE_LABEL = re.compile(r"[A-Z]?-?\d+[a-z]?")


def as_site_table(table: Table) -> pd.DataFrame | None:
    """The columns site, wildtype, letter and score, before any others. None for no matrix."""
    if (turned := _from_heat_map(table)) is not None:
        return turned
    letters = {name: one_letter(re.sub(r"^\w+_(?=.)", "", name)) for name in table.frame}  # PI_A
    letters = {name: each for name, each in letters.items() if each in {*AMINO_ACIDS, *"U*-"}}
    rest = table.frame.drop(columns=list(letters))
    if not _is_alphabet(list(letters.values())) or "fitness" in map(folded, rest):
        return None
    sites = _sites(rest)
    rest = rest.drop(columns=["site", "wildtype", "letter", "score"], errors="ignore")
    rows = [
        sites.assign(letter=letter, score=table.column(name)).join(rest)
        for name, letter in letters.items()
    ]
    return pd.concat(rows).sort_index(kind="stable")


def _is_alphabet(letters: list[str]) -> bool:
    found = set(letters) - MARKS
    is_protein = len(found) >= LEAST_AMINO_ACIDS and found <= {*AMINO_ACIDS, "U"}
    return len(set(letters)) == len(letters) and (is_protein or found in ({*"ACGT"}, {*"ACGU"}))


def _from_heat_map(table: Table) -> pd.DataFrame | None:
    """The same from a row for each letter. A header of bare positions was taken for a row."""
    frame, (corner, *names) = table.frame, table.frame.columns
    if len(names) < 3 or len(frame) > 30:
        return None
    labels = names if table.has_header else list(map(allele, frame[names].iloc[0]))
    letters = frame[corner].iloc[0 if table.has_header else 1 :].map(str).map(one_letter)
    if not (_is_alphabet(letters.tolist()) and all(map(SITE_LABEL.fullmatch, labels))):
        return None
    sites = _sites(pd.DataFrame({"site": labels}))
    columns = [
        pd.DataFrame({**site, "letter": letters, "score": table.column(name)[letters.index]})
        for name, site in zip(names, sites.to_dict("records"), strict=True)
    ]
    return pd.concat(columns)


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
