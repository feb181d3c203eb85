"""The rows that count: those of one condition, with one value for each variant."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigensweep.arrays import Integers
from eigensweep.errors import InputError
from eigensweep.io.landscapes.columns import CONDITION, is_called, listed
from eigensweep.io.landscapes.genotypes import allele
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.names import folded
from eigensweep.spelling import option


def in_condition(frame: pd.DataFrame, options: LandscapeOptions, notes: list[str]) -> pd.DataFrame:
    """The rows that meet every `condition`: COLUMN=VALUE, or a value that one column holds."""
    wanted = options.condition
    for typed in wanted if isinstance(wanted, list | tuple) else [wanted] * (wanted is not None):
        name, rows = _meeting(frame, allele(typed))
        chosen = f"{name} {allele(frame[name][rows].iloc[0])}"
        notes.append(f"Of {len(frame):,} rows, the {rows.sum():,} with {chosen} are used.")
        frame = frame[rows].assign(**{name: np.nan})  # it keeps its position, and serves no more
    return frame


def _meeting(frame: pd.DataFrame, condition: str) -> tuple[str, pd.Series]:
    """The column that the condition is about, and the rows that meet it."""
    column, _, value = map(folded, condition.partition("="))
    named = [name for name in frame if folded(name) == column and value]
    likely, value = (named, value) if named else (_conditions(frame), folded(condition))
    for names in (likely, named or _labels(frame)):
        found = [name for name in names if _holds(frame[name], value).any()]
        if len(found) > 1:
            example = option("condition", f"{found[0]}={condition}")
            raise InputError(f"{condition!r} is in {listed(found)}: name the column: {example}.")
        if found:
            return found[0], _holds(frame[found[0]], value)
    known = [f"{name}={allele(each)}" for name in likely for each in frame[name].dropna().unique()]
    remedy = f"choose from {listed(known)}" if known else "give COLUMN=VALUE"
    if folded(condition) in map(folded, frame):
        remedy = f"for a column of scores, give {option('fitness', condition)}"
    raise InputError(f"{option('condition')}: no row has {condition!r}: {remedy}.")


def with_values(frame: pd.DataFrame, numbers: list[str]) -> pd.DataFrame:
    """The rows that have a score, the first of the columns `numbers`."""
    measured = frame[frame[numbers[0]].notna()]
    if measured.empty:
        raise InputError(f"{numbers[0]}: holds no value: name the column of fitness.")
    for name in numbers:
        if measured[name].dtype.kind not in "if":
            raise InputError(
                f"line {measured.index[0]}: {name} is {str(measured[name].iloc[0])[:40]!r}: give "
                "plain numbers, without units or errors, or name another column."
            )
    return measured


def check_filled(frame: pd.DataFrame, names: list[str]) -> None:
    for name in names:
        if (empty := frame[name].isna()).any():
            raise InputError(
                f"line {empty.idxmax()}: {name} is empty: fill it in, or remove the row."
            )


def one_row_each(
    frame: pd.DataFrame,
    variant: Integers,
    numbers: list[str],
    used: Collection[str],
    options: LandscapeOptions,
    notes: list[str],
    wildtype: int = -1,
) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
    """The `numbers` of each variant, and which rows are the first of theirs.

    Rows that differ need `replicates`, unless they are the variant `wildtype`.
    """
    first = ~pd.Index(variant).duplicated()
    if first.all():
        return frame[numbers], first
    groups, others = frame.groupby(variant, sort=False), frame.drop(columns=[*used, *numbers])
    for name in _conditions(others) if options.replicates else numbers:
        differs = frame[name].notna() & (frame[name] != groups[name].transform("first"))
        if (differs := differs & (variant != wildtype)).any():
            row = int(differs.argmax())
            pair = [int((variant == variant[row]).argmax()), row]
            values = " and ".join(map(allele, frame[name].iloc[pair]))
            remedy = f"if they are replicates, give {option('replicates', 'mean')}"
            raise InputError(
                f"lines {frame.index[pair[0]]} and {frame.index[row]}: are duplicates of one "
                f"genotype with conflicting values of {name}, {values}: "
                + choose_between(others, others.iloc[pair], remedy)
            )
    notes.append(
        f"{len(frame):,} rows hold {first.sum():,} variants: each has the mean of its rows."
    )
    return groups[numbers].mean().set_axis(frame.index[first]), first


def choose_between(frame: pd.DataFrame, pair: pd.DataFrame, remedy: str) -> str:
    """The remedy for two rows that contradict each other, by the columns that tell them apart."""
    apart = [name for name in pair if pair[name].nunique() > 1 and not _is_identifier(frame[name])]
    conditions = _conditions(pair[apart])
    if not (labels := conditions or _labels(pair[apart])[:3]):
        return f"{remedy}."
    value = allele(pair[labels[0]].iloc[0])
    example = option("condition", value if labels[0] == "condition" else f"{labels[0]}={value}")
    choice = f"differ in {', '.join(labels)}: choose one, as with {example}"
    if conditions:
        return f"they {choice}."
    return f"{remedy}. They {choice}, or name any that is a locus with {option('genotype')}."


def _conditions(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if is_called(name, CONDITION)]


def _labels(frame: pd.DataFrame) -> list[str]:
    return list(frame.select_dtypes(exclude=float))


def _is_identifier(column: pd.Series) -> bool:
    return column.nunique() > max(len(column) / 2, 20)


def _holds(column: pd.Series, value: str) -> pd.Series:
    return column.isin([each for each in column.dropna().unique() if folded(allele(each)) == value])
