"""Scores without a search: of the user's own formulas, and of any subset of terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.nulls import Spectra
from eigensweep.discovery.evidence.surrogates import Surrogates, tightness
from eigensweep.discovery.expressions.formulas import Features, Formula, variables_of, written
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.terms.library import build_library
from eigensweep.discovery.proposers.terms.moments import Geometry, Moments
from eigensweep.discovery.request import Formulas, Reading, Request, Time
from eigensweep.discovery.residuals import residuals_of
from eigensweep.errors import InputError
from eigensweep.names import Names
from eigensweep.streams import stream

SCORED_ROWS = 20_000


def score_formulas(
    data: Any,
    formulas: Formulas,
    *,
    time: Time = None,
    trajectory: Names = None,
    surrogates: Any = "shuffle",
    groups: Sequence[Names] = (),
    seed: int = 0,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """How well each formula is conserved as it stands, best first.

    Parameters
    ----------
    data
        The measurements, in any form that `discover` takes.
    formulas
        One or more, as text, SymPy expressions or laws.
    time, trajectory, surrogates, groups, seed
        As for `discover`.
    **reading
        The options of `discover` for reading a table, such as `errors` and `encoding`.

    Returns
    -------
    pandas.DataFrame
        A row for each formula. `distance` is the Sampson distance from the data to its level sets,
        in units of the variables' spreads. It ranks g ahead of (g − c)², which `tightness` does
        not. `p_value` is for that formula alone. `rows_used` and `broken_rows` count rows.

    Examples
    --------
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> score_formulas(orbits, ["x**2 + v**2", "4*x**2 + v**2"]).index[0]
    'v**2 + 4*x**2'
    """
    request = Request(data, time, **reading)
    parsed = request.formulas(formulas, "formulas")
    if not parsed:
        raise InputError("formulas: none is given: give one or more, such as x**2 + y**2.")
    series = request.select(trajectory, None, parsed).series
    drawn = request.surrogates(surrogates, groups)
    rows = {written(g): _score(g, series, drawn, seed) for g in parsed}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("formula")
    return table.sort_values("distance", kind="stable")


def _score(g: Formula, series: Series, surrogates: Surrogates, seed: int) -> dict[str, float]:
    residuals = residuals_of(g, series)
    features = Features([g], residuals.series.names)
    options, rows = Options(surrogates=surrogates, seed=seed), residuals.series
    chance = Spectra(rows, options).chance([g], np.ones(1), broken=residuals.broken.mean())
    rows = residuals.sound.thinned(SCORED_ROWS, rng := stream(seed, "score"))
    drawn = surrogates.draw(rows, max(SCORED_ROWS // len(rows), 1), rng)
    moments = _moments(residuals.sound, features, seed)
    return {
        "distance": float(np.sqrt(SubsetScore((str(g),), moments)([0]))),
        "tightness": tightness(rows, features(rows.values)[0], features(drawn)[0]),
        "p_value": options.budget.corrected(chance) if len(rows.names) > 1 else 1.0,
        "rows_used": len(residuals.series),
        "broken_rows": int(residuals.broken.sum()),
    }


@dataclass(frozen=True)
class SubsetScore:
    """Called with positions in `terms`, it gives the score that `discover` searches by.

    That is the mean squared distance from the data to the level sets of the best g in those
    terms, in units of the variables' spreads: near 1 without a law, and the squared relative
    noise with one. The empty subset scores 1. `subset_score` makes one.

    Attributes
    ----------
    terms
        The terms that a subset chooses from.

    Examples
    --------
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> score = subset_score(orbits, ["x", "x**2", "v**2"])
    >>> best = score.coefficients([1, 2])
    >>> round(best["x**2"] / best["v**2"])
    4
    """

    terms: tuple[str, ...]
    moments: Moments

    def __call__(self, subset: Iterable[int]) -> float:
        chosen = np.array([sorted(subset)], dtype=np.int64)
        if not chosen.size:
            return 1.0
        score, theta = self.moments.solve(chosen)
        return float(self.moments.unfolded(chosen, theta, score)[0])

    def coefficients(self, subset: Iterable[int]) -> dict[str, float]:
        """The best g in those terms, scaled so that the term that varies most has 1."""
        chosen = np.array(sorted(subset), dtype=np.int64)
        theta = self.moments.solve(chosen[None])[1][0]
        values = theta / self.moments.scale[chosen]
        values /= values[np.abs(theta).argmax()]
        return {self.terms[at]: float(value) for at, value in zip(chosen, values, strict=True)}


def subset_score(
    data: Any,
    terms: Formulas = (),
    *,
    time: Time = None,
    trajectory: Names = None,
    columns: Names = None,
    seed: int = 0,
) -> SubsetScore:
    """The score that `discover` searches by, as a function of a subset of terms.

    Parameters
    ----------
    data
        The measurements, in any form that `discover` takes.
    terms
        By default the fixed terms that `discover` offers.
    time, trajectory, columns, seed
        As for `discover`.

    Returns
    -------
    SubsetScore
        Call it with positions in its `terms`.

    Examples
    --------
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> score = subset_score(orbits, ["x", "x**2", "v**2"])
    >>> score([1, 2]) < 0.001 < score([0, 2])
    True
    """
    request = Request(data, time)
    parsed = request.formulas(terms, "terms")
    series = request.select(trajectory, columns, parsed).series
    series = series.complete(variables_of(parsed) or series.names)
    features = Features(parsed, series.names) if parsed else build_library(series).features
    return SubsetScore(tuple(map(str, features.formulas)), _moments(series, features, seed))


def _moments(series: Series, features: Features, seed: int) -> Moments:
    rng = stream(seed, "score")
    return Geometry(series.thinned(SCORED_ROWS, rng), features, rng).moments()
