"""A search, run over the suite."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from eigensweep.discovery import discover
from eigensweep.errors import InputError
from eigensweep.validation.suite import CASES, CONTROLS, grade, sample_control

Search = Callable[[pd.DataFrame], Sequence[Any]]
"""From a table to its laws. Each can be called on a table, and has a SymPy `expression`."""
Row = dict[str, Any]


def default_search(frame: pd.DataFrame) -> Sequence[Any]:
    try:
        return discover(frame, time="t", trajectory="run").laws
    except InputError:
        return ()


def on_cases(
    chosen: Sequence[str], seeds: Iterable[int], search: Search = default_search
) -> Iterator[Row]:
    """The grade of each run of the `chosen` cases or families, or else of all."""
    for case in CASES.values():
        for seed in seeds if not chosen or {case.name, case.family} & set(chosen) else ():
            frame, start = case.sample(seed), time.process_time()
            laws = search(frame)
            seconds = time.process_time() - start
            marks = {k: v for k, v in asdict(grade(case, laws, seed)).items() if k != "ratios"}
            earned = (mark for mark, holds in marks.items() if holds)
            print(case.name, seed, f"{seconds:.1f} s", *earned, *laws, sep=" | ", flush=True)
            yield {"family": case.family, "seconds": seconds} | marks


def on_controls(
    chosen: Sequence[str], seeds: Iterable[int], search: Search = default_search
) -> Iterator[Row]:
    """Whether each set of the `chosen` controls, or else of all, gives a law."""
    for name in chosen or CONTROLS:
        for seed in seeds:
            frame, start = sample_control(name, seed), time.process_time()
            false = bool(search(frame))
            yield {"family": name, "seconds": time.process_time() - start, "false": false}


def summary(rows: Iterable[Row]) -> pd.DataFrame:
    """The counts for each family and for all, with the median and the most CPU seconds."""
    runs = pd.DataFrame(rows)
    marks = runs.columns.drop(["family", "seconds"])
    groups = pd.concat([runs, runs.assign(family="all")]).groupby("family", sort=False)
    seconds = groups["seconds"].agg(["median", "max"]).round(1)
    return pd.concat([groups.size().rename("runs"), groups[marks].sum(), seconds], axis=1)
