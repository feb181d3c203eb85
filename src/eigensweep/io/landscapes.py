"""Users' fitness landscapes: tables of sequences, or of one column per locus."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError
from eigensweep.io.genotypes import fitness_column, genotype_columns, letters_by_site, named_column
from eigensweep.io.tables import read_table
from eigensweep.quasispecies.sequences import SequenceLandscape, transition_bias
from eigensweep.quasispecies.space import SITES, check_space

BASES = {"e": math.e, "2": 2.0, "10": 10.0}


@dataclass(frozen=True)
class MeasuredLandscape:
    landscape: SequenceLandscape
    notes: list[str]
    """Which columns were used, and what was left out or filled in."""


def read_landscape(path: str | Path, **options: Any) -> SequenceLandscape:
    """The landscape in a table. `read_measured` lists the options, and also gives the notes."""
    return read_measured(path, **options).landscape


def read_measured(
    path: str | Path,
    *,
    genotype: str | Sequence[str] | None = None,
    fitness: str | None = None,
    mortality: str | None = None,
    log_fitness: str | int | None = None,
    growth_rates: bool = False,
    missing: float | None = None,
    alphabet: str | None = None,
    site_rates: float | Sequence[float] = 1.0,
    transitions: float | None = None,
    sheet: str | None = None,
) -> MeasuredLandscape:
    """Read a table with one row per genotype.

    `genotype` names the column of sequences, or those of the loci; columns may also be given by
    position, from 1. `log_fitness` is the base, "e", 2 or 10, if the values are logarithms.
    `growth_rates` may be negative, for "crow-kimura". Genotypes without a value are lethal, or
    get the fitness `missing`. Each site has the letters that occur at it, or else `alphabet`.
    `transitions` is the bias of `transition_bias`.
    """
    if log_fitness is not None and str(log_fitness).lower() not in BASES:
        raise InputError(f"log_fitness: is {log_fitness!r}: give the base: e, 2 or 10.")
    frame = read_table(path, keep_digits=True, needed=(), sheet=sheet)
    notes = list(frame.attrs["notes"])
    with _naming(path):
        deaths = [named_column(frame, mortality, "mortality")] if mortality else []
        values = fitness_column(frame, fitness, genotype)
        loci = genotype_columns(frame.drop(columns=[values, *deaths]), genotype)
    numbers = [values, *deaths]
    if frame[loci].isna().any(axis=None) or any(frame[n].dtype.kind not in "if" for n in numbers):
        # A genotype such as NA is no gap, and the reader explains a cell that is no number.
        frame = read_table(path, text_columns=loci, needed=numbers, sheet=sheet)
    with _naming(path):
        frame = _measured_rows(frame, loci, numbers, notes)
        alphabets, codes = letters_by_site(frame[loci], alphabet)
        alphabets, codes = _without_long_flanks(alphabets, codes, notes)
        shape = tuple(map(len, alphabets))
        check_space(shape, "genotypes")
        index = np.ravel_multi_index(codes, shape)
        _check_duplicates(frame, index, numbers)
        measured = _as_fitness(frame[values], log_fitness, growth_rates)
        landscape = SequenceLandscape(
            _spread(measured, index, shape, missing or 0.0),
            _spread(frame[deaths[0]], index, shape, frame[deaths[0]].max()) if deaths else 0.0,
            site_rates=site_rates,
            substitution=None if transitions is None else _biased(transitions, alphabets),
            alphabets=alphabets,
        )
    absent = _spread(False, index, shape, True)
    if absent.any():
        landscape.missing = absent if missing is None else None
        fate = "are lethal" if missing is None else f"have fitness {missing:g}"
        notes.append(f"{absent.sum():,} of {absent.size:,} genotypes are missing, and {fate}.")
    notes.insert(0, f"Genotypes are read from {', '.join(loci)}, and fitness from {values}.")
    return MeasuredLandscape(landscape, notes)


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _measured_rows(
    frame: pd.DataFrame, loci: list[str], numbers: list[str], notes: list[str]
) -> pd.DataFrame:
    frame = frame[frame[numbers[0]].notna()]
    nameless = frame[loci].isna().all(axis=1)
    if len(loci) > 1 and nameless.any():
        notes.append(f"Line {nameless.idxmax()} names no genotype, and was set aside.")
        frame = frame[~nameless]
    if frame.empty:
        raise InputError(f"{numbers[0]}: holds no value: name the column of fitness.")
    for name in numbers:
        if frame[name].dtype.kind not in "if":
            raise InputError(f"{name}: holds no numbers: name a column that does.")
    for name in [*loci, *numbers]:
        if frame[name].isna().any():
            line = frame[name].isna().idxmax()
            raise InputError(f"line {line}: {name} is empty: fill it in, or remove the row.")
    return frame


def _without_long_flanks(
    alphabets: list[list[str]], codes: list[Integers], notes: list[str]
) -> tuple[list[list[str]], list[Integers]]:
    """Sites that never vary stay in the names, unless the sequences are very long."""
    varying = [site for site, letters in enumerate(alphabets) if len(letters) > 1]
    if not varying:
        raise InputError("holds one genotype: give at least two.")
    if len(alphabets) in SITES:
        return alphabets, codes
    positions = ", ".join(str(site + 1) for site in varying)
    notes.append(f"Genotypes are named by the sites that vary: {positions}.")
    return [alphabets[site] for site in varying], [codes[site] for site in varying]


def _check_duplicates(frame: pd.DataFrame, index: Integers, numbers: list[str]) -> None:
    if not pd.Index(index).has_duplicates:
        return
    for name in numbers:
        first = frame[name].groupby(index).transform("first")
        if (differs := frame[name] != first).any():
            row = int(differs.argmax())
            earlier = frame.index[(index == index[row]).argmax()]
            raise InputError(
                f"lines {earlier} and {frame.index[row]}: are duplicates of one genotype with "
                f"conflicting values of {name}, {first.iloc[row]:g} and "
                f"{frame[name].iloc[row]:g}: keep one, or their mean."
            )


def _as_fitness(column: pd.Series, base: str | int | None, growth_rates: bool) -> Floats:
    values = column.to_numpy(dtype=float)
    if base is not None:
        with np.errstate(over="ignore"):
            values = BASES[str(base).lower()] ** values
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        remedy = "give a finite number" if base is None else "check that these are logarithms"
        raise InputError(
            f"line {column.index[row]}: fitness {column.iloc[row]:g} is out of range: {remedy}."
        )
    if values.min() < 0 and not growth_rates:
        row = int((values < 0).argmax())
        raise InputError(
            f"line {column.index[row]}: fitness {values[row]:g} is negative: if the values are "
            "logarithms, give their base with --log-fitness e, 2 or 10 (log_fitness in Python "
            "or a config)."
        )
    return values


def _spread(values: Any, index: Integers, shape: tuple[int, ...], fill: float) -> Any:
    array = np.full(shape, fill, dtype=bool if isinstance(fill, bool) else float)
    array.ravel()[index] = values
    return array


def _biased(ratio: float, alphabets: list[list[str]]) -> Floats:
    letters = {"".join(site) for site in alphabets if len(site) > 1}
    if len(letters) > 1:
        raise InputError("the sites differ in their letters: give the alphabet, such as ACGT.")
    return transition_bias(ratio, letters.pop())
