"""Users' fitness landscapes: tables of sequences, or of one column per locus."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError, check_kind
from eigensweep.intervals import FINITE, Interval
from eigensweep.io.landscapes.columns import LOGARITHM, Column, choose_columns, is_called
from eigensweep.io.landscapes.genotypes import Site, allele, read_sites
from eigensweep.io.landscapes.measured import MeasuredLandscape
from eigensweep.io.tables import read_table
from eigensweep.quasispecies.mutation import transition_bias
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.sequences.space import SITES, check_space
from eigensweep.spelling import option

BASES = {"e": math.e, "2": 2.0, "10": 10.0}
MISSING = Interval(0, math.inf, "[)", "give a fitness, and not its logarithm")


def read_landscape(path: str | Path, **options: Any) -> SequenceLandscape:
    """The landscape in a table. `read_measured` lists the options, and also gives the notes."""
    return read_measured(path, **options).landscape


def read_measured(
    path: str | Path,
    *,
    genotype: Column | Sequence[Column] | None = None,
    fitness: Column | None = None,
    mortality: Column | None = None,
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
    _check_options(path, log_fitness, missing, growth_rates)
    check_kind(alphabet, str | Sequence | None, "alphabet", "its letters, as in 'ACGT'")
    frame = read_table(path, keep_digits=True, needed=(), sheet=sheet)
    notes = list(frame.attrs["notes"])
    with _naming(path):
        loci, numbers = choose_columns(frame, genotype, fitness, mortality)
    if "f" in _kinds(frame, loci) or not _kinds(frame, numbers) <= {"i", "f"}:
        # Genotypes such as NA and 1E3 are text, and the reader explains a cell that is no number.
        frame = read_table(path, text_columns=loci, needed=numbers, sheet=sheet)
    values, *deaths = numbers
    with _naming(path):
        frame = _genotype_rows(frame, loci, numbers, notes)
        sites = _without_long_flanks(read_sites(frame[loci], alphabet, notes), notes)
        alphabets = [site.letters for site in sites]
        shape = tuple(map(len, alphabets))
        check_space(shape, "genotypes")
        has_value = frame[values].notna().to_numpy()
        index = np.ravel_multi_index([site.codes[has_value] for site in sites], shape)
        frame = frame[has_value]
        _check_duplicates(frame, index, loci, numbers)
        measured = _as_fitness(frame[values], log_fitness, growth_rates)
        if is_called(values, LOGARITHM) and not (fitness or log_fitness or growth_rates):
            raise InputError(
                f"{values}: is called a logarithm: give its base with {option('log_fitness')}, or "
                f"take it as it stands by naming it with {option('fitness')}."
            )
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
    notes.insert(1, _describe(shape))
    return MeasuredLandscape(landscape, notes)


def _check_options(
    path: str | Path, base: str | int | None, missing: float | None, growth_rates: bool
) -> None:
    check_kind(path, str | PathLike, "path", "the name of a file")
    if base is not None and str(base).lower() not in BASES:
        raise InputError(f"log_fitness: is {base!r}: give the base: e, 2 or 10.")
    if missing is not None:
        (FINITE if growth_rates else MISSING).check(missing, "missing")


def _kinds(frame: pd.DataFrame, names: list[str]) -> set[str]:
    return {frame[name].dtype.kind for name in names}


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _genotype_rows(
    frame: pd.DataFrame, loci: list[str], numbers: list[str], notes: list[str]
) -> pd.DataFrame:
    """The rows with a value, and those without one that name a genotype and are no remark."""
    measured = frame[frame[numbers[0]].notna()]
    nameless = measured[loci].isna().all(axis=1)
    if len(loci) > 1 and nameless.any():
        notes.append(f"Line {nameless.idxmax()} names no genotype, and was set aside.")
        measured = measured[~nameless]
    if measured.empty:
        raise InputError(f"{numbers[0]}: holds no value: name the column of fitness.")
    for name in numbers:
        if measured[name].dtype.kind not in "if":
            raise InputError(
                f"line {measured.index[0]}: {name} is {str(measured[name].iloc[0])[:40]!r}: give "
                "plain numbers, without units or errors, or name another column."
            )
    for name in [*loci, *numbers]:
        if measured[name].isna().any():
            line = measured[name].isna().idxmax()
            raise InputError(f"line {line}: {name} is empty: fill it in, or remove the row.")
    valueless = frame[frame[numbers[0]].isna()].dropna(subset=loci)
    if len(loci) == 1 and len(valueless):
        lengths = {len(allele(word)) for word in measured[loci[0]].tolist()}
        valueless = valueless[[len(allele(word)) in lengths for word in valueless[loci[0]]]]
    return pd.concat([measured, valueless])


def _without_long_flanks(sites: list[Site], notes: list[str]) -> list[Site]:
    """Sites that never vary stay in the names, unless the sequences are very long."""
    varying = [place for place, site in enumerate(sites) if len(site.letters) > 1]
    if not varying:
        raise InputError("holds one genotype: give at least two.")
    if len(sites) in SITES:
        return sites
    positions = ", ".join(str(place + 1) for place in varying)
    notes.append(f"Genotypes are named by the sites that vary: {positions}.")
    return [sites[place] for place in varying]


def _describe(shape: tuple[int, ...]) -> str:
    sizes = [size for size in shape if size > 1]
    letters = f"{min(sizes)} to {max(sizes)}" if len(set(sizes)) > 1 else sizes[0]
    sites = "One site varies" if len(sizes) == 1 else f"{len(sizes)} sites vary"
    return f"{sites}, with {letters} letters."


def _check_duplicates(
    frame: pd.DataFrame, index: Integers, loci: list[str], numbers: list[str]
) -> None:
    if not pd.Index(index).has_duplicates:
        return
    for name in numbers:
        differs = frame[name] != frame[name].groupby(index).transform("first")
        if not differs.any():
            continue
        row = int(differs.argmax())
        pair = frame.iloc[[int((index == index[row]).argmax()), row]]
        rest = pair.drop(columns=[*loci, *numbers]).select_dtypes(exclude=float)
        remedy = "keep one, or their mean"
        if labels := [key for key in rest if rest[key].nunique() > 1][:3]:
            remedy += f". They differ in {', '.join(labels)}: add any locus to {option('genotype')}"
        raise InputError(
            f"lines {pair.index[0]} and {pair.index[1]}: are duplicates of one genotype with "
            f"conflicting values of {name}, {pair[name].iloc[0]:g} and {pair[name].iloc[1]:g}: "
            f"{remedy}."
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
            f"logarithms, give their base with {option('log_fitness')}. If they are growth "
            "rates, use the convention crow-kimura, and if it is noise, write 0."
        )
    return values


def _spread(values: Any, index: Integers, shape: tuple[int, ...], fill: float) -> Any:
    array = np.full(shape, fill, dtype=bool if isinstance(fill, bool) else float)
    array.ravel()[index] = values
    return array


def _biased(ratio: float, alphabets: list[list[str]]) -> Floats:
    letters = {"".join(site) for site in alphabets if len(site) > 1}
    if len(letters) > 1 or len(min(letters)) != 4:
        raise InputError(
            "a transition bias needs all four nucleotides at each site: give "
            f"{option('alphabet', 'ACGT')}."
        )
    return transition_bias(ratio, letters.pop())
