"""Many linear laws at once, as among sensors that all read a few quantities.

The engine would search for each given all the others. Here one eigendecomposition proposes them
all, each is judged on its own few columns, and each makes one column redundant.
"""

from dataclasses import replace
from itertools import permutations
from math import comb, log

import numpy as np
from scipy.linalg import qr

from eigensweep.arrays import Floats, Integers
from eigensweep.discovery.data.gaps import views
from eigensweep.discovery.data.outliers import ordinary_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import symbol
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.residuals import residuals_of
from eigensweep.discovery.verdict import TIGHT, Judge
from eigensweep.streams import stream

MANY = 8
GAP = 10
"""The ratio of variances that parts the laws from the directions in which the data move."""
ROWS = 20_000


def linear_laws(series: Series, options: Options) -> tuple[list[Relation], list[str]]:
    """The laws if there are many, and as many columns that follow from the others by them."""
    if len(series.names) <= MANY:
        return [], []
    view = views(series)[0]
    sample = view.thinned(ROWS, stream(options.seed, "search"))
    sample = sample.take(ordinary_rows(sample, sample.values))
    if sample.freedom < 5 * len(view.names) or not sample.spread.all():
        return [], []
    units = sample.units
    covariance = sample.covariance(sample.values / units[:, None])
    judge, fit = Judge(view, options), linear_fit(series, options)
    laws, normals = [], []
    for theta in _sparse_null_space(covariance):
        used, score = np.flatnonzero(theta), float(theta @ covariance @ theta)
        terms = tuple(symbol(view.names[at]) for at in used)
        proposal = Proposal(terms, (theta / units)[used], score, log(comb(theta.size, used.size)))
        case = judge.scrutiny(proposal, [], [])
        case = replace(case, series=case.series.complete(proposal.variables))
        if judge.singles_out(case):
            estimate = fit(terms, proposal.coefficients)
            residuals, path = residuals_of(estimate.formula, series), {used.size: score}
            kind = judge.verdict(case).kind
            laws.append(Relation(estimate, residuals, judge.p_value(case), kind, path=path))
            normals.append(theta)
    return laws, [view.names[at] for at in _pivots(np.array(normals))] if laws else []


def _sparse_null_space(covariance: Floats) -> list[Floats]:
    """Unit vectors with few entries, which span the directions below a gap in the variances."""
    variances, vectors = np.linalg.eigh(covariance)
    variances = np.maximum(variances, 1e-14)
    gaps = variances[1:] / variances[:-1] * (variances[:-1] < (TIGHT / 2) ** 2)
    count = int(gaps.argmax()) + 1
    if count < MANY or gaps.max() < GAP:
        return []
    null = vectors[:, :count].T
    laws = [_pruned(row, covariance) for row in np.linalg.solve(null[:, _pivots(null)], null)]
    is_changed = True
    while is_changed:
        is_changed = False
        for at, other in permutations(range(count), 2):
            if (shorter := _shortened(laws[at], laws[other], covariance)) is not None:
                laws[at], is_changed = shorter, True
    return laws


def _pivots(rows: Floats) -> Integers:
    """The columns for which the rows are best solved."""
    return qr(rows, mode="r", pivoting=True)[1][: len(rows)]


def _pruned(theta: Floats, covariance: Floats) -> Floats:
    """The best unit vector on θ's entries, without those that do not halve its variance."""
    used = np.flatnonzero(np.abs(theta) > 1e-9)
    while True:
        variances, vectors = np.linalg.eigh(covariance[np.ix_(used, used)])
        fewer = np.array([np.delete(used, at) for at in range(used.size)])
        without = np.linalg.eigvalsh(covariance[fewer[:, :, None], fewer[:, None]])[:, 0]
        if used.size == 2 or without.min() > 2 * max(variances[0], 1e-14):
            return np.bincount(used, vectors[:, 0], theta.size).astype(float)
        used = fewer[without.argmin()]


def _shortened(own: Floats, other: Floats, covariance: Floats) -> Floats | None:
    """The first law less a multiple of the other, if that cancels more entries than it adds."""
    shared, variance = np.flatnonzero(own * other), float(own @ covariance @ own) + 1e-14
    if 2 * shared.size <= np.count_nonzero(other):
        return None
    combined = own - (own / np.where(other, other, 1))[shared, None] * other
    combined[np.abs(combined) < 0.02 * np.abs(own)] = 0
    best = combined[np.count_nonzero(combined, axis=1).argmin()]
    if not 1 < np.count_nonzero(best) < np.count_nonzero(own):
        return None
    shorter = _pruned(best, covariance)
    return shorter if shorter @ covariance @ shorter < 2 * variance else None
