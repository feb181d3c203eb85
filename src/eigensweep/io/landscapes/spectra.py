"""Mutation spectra: the relative rate at which each letter becomes each other."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eigensweep.errors import InputError
from eigensweep.io.landscapes.columns import listed
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.tables import load_table
from eigensweep.names import folded
from eigensweep.quasispecies.mutation import NUCLEOTIDES, transition_bias
from eigensweep.spelling import option

CHANGE = r"(?i)^([A-Z])\s*(?:-?>|→|to|_to_|-)?\s*([A-Z])$"
FROM = re.compile(r"(from|ref|wt|wild|parent|anc|orig|source|old)")
TO = re.compile(r"(to($|[\W_])|alt|mut|child|der|target|new)")
FORMS = "give the columns from, to and rate, or a matrix whose first column is called from or to"


def read_spectrum(path: str | Path) -> pd.DataFrame:
    """Read the relative rates of substitution.

    Parameters
    ----------
    path
        A table with the columns from, to and a rate; or with changes such as C>T or CtoT beside a
        rate; or a matrix with a column for each letter, whose first column is called from or to.

    Returns
    -------
    pandas.DataFrame
        The rate from each column's letter to each row's, as `substitution` takes it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from eigensweep.io.landscapes import read_spectrum
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "spectrum.csv")
    ...     _ = path.write_text("change,rate\\nA>G,1.5\\nG>A,4\\n")
    ...     float(read_spectrum(path).loc["A", "G"])
    4.0
    """
    frame = load_table(path).frame
    try:
        rates = (
            _from_matrix(frame) if sum(len(name) == 1 for name in frame) > 1 else _from_rows(frame)
        )
        rates = rates[rates["from"] != rates["to"]]
        if (wrong := ~(np.isfinite(rates.rate) & (rates.rate >= 0))).any():
            raise InputError(f"line {wrong.idxmax()}: lacks a rate of zero or more: give one.")
        if (again := rates.duplicated(["from", "to"])).any():
            raise InputError(f"line {again.idxmax()}: repeats a change: keep one spectrum.")
        letters = sorted({*rates["from"], *rates["to"]})
        matrix = rates.pivot(index="to", columns="from", values="rate").reindex(
            index=letters, columns=letters
        )
        matrix = matrix.mask(np.eye(len(letters), dtype=bool), 0.0)
        for to, source in np.argwhere(matrix.isna()):
            raise InputError(f"has no rate {letters[source]}>{letters[to]}: add it.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return matrix


def substitution(alphabet: Sequence[str], options: LandscapeOptions) -> ArrayLike | None:
    """The spectrum that the options give, in the order of the alphabet."""
    alphabet = NUCLEOTIDES if options.codons else alphabet
    letters = [letter.upper().replace("U", "T") for letter in alphabet]
    spectrum = options.spectrum
    if options.transitions is not None:
        spectrum = pd.DataFrame(
            transition_bias(options.transitions), [*NUCLEOTIDES], [*NUCLEOTIDES]
        )
    if isinstance(spectrum, str | PathLike):
        spectrum = read_spectrum(Path(spectrum))
    if not isinstance(spectrum, pd.DataFrame):
        return spectrum
    spectrum = spectrum.rename(index={"U": "T"}, columns={"U": "T"})
    if set(spectrum) != set(letters):
        remedy = f"give {option('codons', True)} for amino acids, or " * (len(spectrum) == 4)
        raise InputError(
            f"the spectrum is for {''.join(spectrum)}, and the sites have "
            f"{''.join(alphabet)[:40]}: {remedy}give its letters with {option('alphabet')}."
        )
    return spectrum.loc[letters, letters].to_numpy()


def _from_matrix(frame: pd.DataFrame) -> pd.DataFrame:
    corner = frame.columns[0]
    rows = frame.melt(corner, var_name=" ", value_name="  ", ignore_index=False)
    rates = _rates(rows[corner], rows[" "], pd.to_numeric(rows["  "], "coerce"))
    turned = rates.rename(columns={"from": "to", "to": "from"})
    if TO.match(folded(corner)):
        return turned
    square = frame.iloc[:, 1:].to_numpy()
    if not (FROM.match(folded(corner)) or pd.DataFrame(square).equals(pd.DataFrame(square.T))):
        raise InputError(f"does not say whether a row is the letter before or after: {FORMS}.")
    return rates


def _from_rows(frame: pd.DataFrame) -> pd.DataFrame:
    numbers, text = frame.select_dtypes("number"), frame.select_dtypes(exclude="number")
    named = [name for name in numbers if re.search(r"(^|[\W_])rates?$", folded(name))]
    if len(choice := named or list(numbers)) != 1:
        raise InputError(f"has no one column of rates, among {listed(frame)}: {FORMS}.")
    ends = [[name for name in text if end.match(folded(name))] for end in (FROM, TO)]
    if all(ends):
        return _rates(text[ends[0][0]], text[ends[1][0]], numbers[choice[0]])
    for name in text:
        if (pairs := text[name].astype(str).str.extract(CHANGE)).notna().all(axis=None):
            return _rates(pairs[0], pairs[1], numbers[choice[0]])
    raise InputError(f"names no changes, such as C>T: {FORMS}.")


def _rates(source: pd.Series, to: pd.Series, rate: pd.Series) -> pd.DataFrame:
    letters = {"from": source, "to": to}
    return pd.DataFrame(
        {end: each.astype(str).str.upper() for end, each in letters.items()} | {"rate": rate}
    )
