"""Each method as a function from measurements to the formulas that it claims are laws."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from eigensweep.arrays import Floats
from eigensweep.discovery.api import discover
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import Formula, combine
from eigensweep.discovery.proposers.terms.library import build_library
from eigensweep.discovery.request import Request
from eigensweep.iras.limits import Step
from eigensweep.iras.sampled import SampledIras
from eigensweep.iras.steps import paper_step, whitener
from eigensweep.streams import stream

SURROGATE_ROWS = 20_000
NEGLIGIBLE = 0.05
"""Without selection, a term counts if it moves g by this share of what the largest does."""

Claimed = tuple[Formula, set[Formula]]
"""A g, and the terms that count in it."""


def claims(method: str, data: xr.Dataset, terms: Sequence[str], seed: int) -> list[Claimed]:
    """All get the columns alone. The four without a search or a test always claim one law."""
    if method == "discover":
        laws = discover(data, terms=terms, rates=False, seed=seed).laws
        return [(law.expression, set(law.terms)) for law in laws]
    if method == "neural":
        laws = discover(data, model="neural", rates=False, seed=seed).laws
        return [(law.network.term, set(law.terms)) for law in laws if law.network]
    return [_without_selection(method, data, terms, seed)]


def _without_selection(method: str, data: xr.Dataset, terms: Sequence[str], seed: int) -> Claimed:
    """One fit in all the terms that `discover` chooses from."""
    request = Request(data, None)
    own = request.formulas(terms, "terms")
    series = request.select(None, None, own).series
    features = build_library(series, own).features
    series = series.take(~np.isnan(features(series.values).sum(axis=0)))
    values = features(series.values)
    levels, size = series.per_row(series.means(values)), series.centred(values).std(axis=1)
    copies = max(SURROGATE_ROWS // len(series), 2)
    drawn = features(Surrogates().draw(series, copies, stream(seed, "comparison")))
    drawn = (drawn - np.tile(levels, copies)).T / size
    theta = _solve(method, (values - levels).T / size, drawn[~np.isnan(drawn.sum(axis=1))])
    counts = np.abs(theta) > NEGLIGIBLE * np.abs(theta).max()
    formulas = features.formulas
    return combine(theta / size, formulas), {formulas[at] for at in np.flatnonzero(counts)}


def _solve(method: str, data: Floats, surrogates: Floats) -> Floats:
    """Both of IRAS's steps start from the ratio without the adversary."""
    if method == "pca":
        return np.linalg.eigh(np.cov(data.T))[1][:, 0]
    plain = paper_step(whitener(np.cov(data.T)), np.cov(surrogates.T))
    if method == "ratio":
        return plain
    iras = SampledIras(data, surrogates)
    step: Step = "paper" if method == "paper" else "power"
    return iras.fit(plain, step=step, max_iterations=20, tolerance=1e-3).theta
