"""The coefficients of a drifting formula, by IRAS on its errors of prediction."""

from collections.abc import Sequence

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import folds_of
from eigensweep.discovery.expressions.formulas import Formula
from eigensweep.discovery.proposers.terms.fitting import iterate, jackknife, plain_fits
from eigensweep.discovery.relation import Estimate


def fit_errors(
    rows: Series, terms: Sequence[Formula], data: Floats, surrogates: Floats
) -> Estimate:
    """From the terms' errors (term, row) on the `rows`, and on any number of surrogates."""
    size = surrogates.std(axis=1)
    data, surrogates, folds = data / size[:, None], surrogates / size[:, None], folds_of(rows)
    copies = np.arange(max(surrogates.shape[1] // len(rows), 1) * len(rows))
    by_row = surrogates.take(copies, axis=1, mode="wrap").reshape(len(terms), -1, len(rows))
    plain, *refits = plain_fits(data, by_row, folds)
    theta, adversary = iterate(data, surrogates, plain)
    fits, lead = np.array([theta, plain, plain, *refits]), int(np.abs(plain).argmax())
    basis = np.diag(1 / size)
    return jackknife(terms, fits, basis, lead, rows, data, surrogates, adversary)
