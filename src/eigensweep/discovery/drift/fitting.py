"""The coefficients of a drifting formula, by IRAS on its errors of prediction."""

from collections.abc import Sequence

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Formula
from eigensweep.discovery.proposers.terms.fitting import Fit, folds_of, iterate, plain_fits


def fit_errors(rows: Series, terms: Sequence[Formula], data: Floats, surrogates: Floats) -> Fit:
    """From the terms' errors (term, row) on the `rows`, and on any number of surrogates."""
    size = surrogates.std(axis=1)
    data, surrogates, folds = data / size[:, None], surrogates / size[:, None], folds_of(rows)
    copies = np.arange(max(surrogates.shape[1] // len(rows), 1) * len(rows))
    by_row = surrogates.take(copies, axis=1, mode="wrap").reshape(len(terms), -1, len(rows))
    plain, *refits = plain_fits(data, by_row, folds)
    theta, adversary = iterate(data, surrogates, plain)

    lead = int(np.abs(plain).argmax())
    vectors = np.array([theta, plain, *refits])
    vectors /= vectors[:, lead, None]
    (theta, plain), shifts = vectors[:2], vectors[2:] - vectors[1]
    errors = np.sqrt((len(shifts) - 1) * shifts.var(axis=0) + (theta - plain) ** 2)

    def tightness(vector: Floats) -> float:
        return float(np.vecdot(vector + shifts[folds], data.T).std() / (vector @ surrogates).std())

    units = size[lead] / size
    return Fit(
        terms=tuple(terms),
        coefficients=theta * units,
        errors=errors * units,
        tightness=tightness(theta),
        plain_coefficients=plain * units,
        plain_tightness=tightness(plain),
        held_out=True,
        adversary=adversary,
    )
