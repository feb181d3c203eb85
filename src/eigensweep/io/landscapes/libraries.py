"""The two forms of a library: whole genotypes, or changes to a wild type."""

import math
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from eigensweep.arrays import Integers
from eigensweep.errors import InputError
from eigensweep.io.landscapes.genotypes import Locus
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.rows import choose_between
from eigensweep.io.landscapes.scores import wildtype_score
from eigensweep.io.landscapes.wildtype import aligned, first_mismatch, given_wildtype
from eigensweep.quasispecies.sequences.space import check_space
from eigensweep.spelling import option

SPREAD = 0.75  # of the mutations that a genotype drawn evenly from the space would carry


@dataclass(frozen=True)
class GenotypeLibrary:
    """Row r of `values`, whose first column is the score, has each site's letter `codes[r]`."""

    values: pd.DataFrame
    sites: dict[Hashable, Locus]
    wildtype: dict[Hashable, str] | None = None

    @property
    def space(self) -> int:
        return math.prod(len(site.letters) for site in self.sites.values())

    @property
    def is_combinatorial(self) -> bool:
        """Whether the genotypes stand for their space, and not for a wild type's neighbours."""
        words = any(len(letter) > 1 for site in self.sites.values() for letter in site.letters)
        return words or 2 * len(self.values) >= self.space or self.as_variants().is_combinatorial

    def as_variants(self) -> VariantLibrary:
        """Without a wild type, as changes to the commonest letters."""
        wildtype = self.wildtype or {
            at: site.letters[np.bincount(site.codes).argmax()] for at, site in self.sites.items()
        }
        parts = []
        for position, site in self.sites.items():
            letters = np.array(site.letters, object)
            (rows,) = (letters != wildtype[position])[site.codes].nonzero()
            parts.append(changes_table(rows, position, letters[site.codes[rows]]))
        return VariantLibrary(
            self.values, pd.concat(parts), wildtype, is_consensus=not self.wildtype
        )


@dataclass(frozen=True)
class VariantLibrary:
    """Each row of `changes` gives the variant in a `row` of `values` a `letter` at a `position`."""

    values: pd.DataFrame
    changes: pd.DataFrame
    wildtype: dict[Hashable, str]
    """The letter at each position, in order, or "" where that is not known."""
    is_consensus: bool = False
    """No wild type was named: those are the commonest letters."""

    @property
    def counts(self) -> Integers:
        return np.bincount(self.changes.row, minlength=len(self.values))

    @property
    def alphabets(self) -> dict[Hashable, set[str]]:
        found = {position: {letter} - {""} for position, letter in self.wildtype.items()}
        pairs = self.changes[["position", "letter"]].drop_duplicates()
        for position, letter in zip(pairs.position.tolist(), pairs.letter.tolist(), strict=True):
            found[position].add(letter)
        return found

    @property
    def is_spread(self) -> bool:
        """Whether the variants lie all over their space, as no library of few mutations does."""
        evenly = sum(1 - 1 / len(letters) for letters in self.alphabets.values())
        return bool(self.counts.mean() > SPREAD * evenly)

    @property
    def is_combinatorial(self) -> bool:
        if self.counts.max() <= 1:
            return False
        sizes = [len(letters) for letters in self.alphabets.values()]
        if not self.is_spread:
            return (10 if self.is_consensus else 2) * len(self.values) >= math.prod(sizes)
        too_few_to_fit = self.is_consensus and len(self.values) <= sum(sizes) - len(sizes)
        return too_few_to_fit or 1000 * len(self.values) >= math.prod(sizes)

    def placed(self, options: LandscapeOptions) -> Self:
        """With the wild type that the options give."""
        letters = {*self.changes.letter.unique(), *self.wildtype.values()}
        if (sequence := given_wildtype(options, letters, len(self.wildtype))) is None:
            return self
        if not (wildtype := aligned(sequence, self.wildtype)):
            first, *_, last = [*self.wildtype] * 2
            raise InputError(
                f"{option('wildtype')}: its {len(sequence):,} letters do not match the table's "
                f"sites, {first} to {last}{first_mismatch(sequence, self.wildtype)}: give the "
                "sequence that the positions refer to."
            )
        return replace(self, wildtype=wildtype)

    def with_wildtype_row(self, options: LandscapeOptions, notes: list[str]) -> Self:
        """A wild type is never lethal for want of a row."""
        values, rows = self.values.astype(float), self.counts == 0
        score = options.wildtype_fitness
        if not rows.any():
            score = wildtype_score(values.iloc[:, 0], options, notes) if score is None else score
            values = pd.concat([values, values.median().to_frame(0).T])
            rows = np.append(rows, True)
        if score is not None:
            values.iloc[rows, 0] = score
        return replace(self, values=values)

    def as_genotypes(self) -> GenotypeLibrary:
        if "" in self.wildtype.values():
            raise InputError(
                f"the full space needs a wild type: give it with {option('wildtype')}."
            )
        check_space([len(each) for each in self.alphabets.values() if len(each) > 1], "genotypes")
        unchanged = np.broadcast_to(0, len(self.values))
        sites = {at: Locus([letter], unchanged) for at, letter in self.wildtype.items()}
        for position, changes in self.changes.groupby("position"):
            letters = sorted({*changes.letter, self.wildtype[position]})
            codes = np.full(len(self.values), letters.index(self.wildtype[position]))
            codes[changes.row] = pd.Index(letters).get_indexer(changes.letter)
            sites[position] = Locus(letters, codes)
        return GenotypeLibrary(self.values, sites, self.wildtype)


def as_positions(labels: list[str]) -> list[Hashable]:
    """Whole numbers, unless one is like 214a."""
    whole = all(re.fullmatch(r"-?\d+", label) for label in labels)
    return [int(label) if whole else label for label in labels]


def changes_table(row: Iterable[int], position: Any, letter: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({"row": row, "position": position, "letter": letter}).astype({"row": int})


def wildtype_letters(stated: pd.DataFrame, others: pd.DataFrame) -> dict[Hashable, str]:
    """The `letter` that lines state for each `position`. `others` are the further columns."""
    stated = stated.drop_duplicates()
    if (again := stated.position.duplicated()).any():
        pair = stated[stated.position == stated.position[again].iloc[0]].iloc[:2]
        raise InputError(
            f"lines {pair.index[0]} and {pair.index[1]}: give site {pair.position.iloc[0]} the "
            f"wild types {' and '.join(pair.letter)}: "
            + choose_between(others, others.loc[pair.index], "correct one of them")
        )
    return dict(zip(stated.position.tolist(), stated.letter.tolist(), strict=True))
