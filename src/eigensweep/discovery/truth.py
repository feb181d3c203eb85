"""Laws that were found, against those that a system is known to have."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigensweep.discovery.expressions.formulas import parse
from eigensweep.discovery.results.record import Record


def coefficient_error(found: Record, truth: Sequence[Mapping[str, float]]) -> float:
    """The largest relative error in a ratio of a true law's coefficients.

    Each true law is matched by a combination of those found.

    Parameters
    ----------
    found
        What `discover` returned.
    truth
        The true laws, each as a mapping from terms to coefficients.

    Returns
    -------
    float
        It is infinite if the number of laws or their terms are wrong.

    Examples
    --------
    >>> from eigensweep import discover
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> coefficient_error(discover(orbits), [{"x**2": 4, "v**2": 1}]) < 0.01
    True
    """
    true = [{parse(term, found.columns, "law"): c for term, c in law.items()} for law in truth]
    fitted = [dict(zip(law.terms, law.coefficients.values(), strict=True)) for law in found.laws]
    terms = list(set().union(*true))
    if len(fitted) != len(true) or set().union(*fitted) != set(terms):
        return np.inf
    span = np.array([[law.get(term, 0) for law in fitted] for term in terms])
    errors = [0.0]
    for law in true:
        wanted = np.array([law.get(term, 0) for term in terms])
        size = np.where(wanted, wanted, np.abs(wanted).max())
        matched = span @ np.linalg.lstsq(span / size[:, None], wanted / size)[0] / size
        errors += [np.ptp(matched[wanted != 0]), *np.abs(matched[wanted == 0])]
    return float(max(errors))
