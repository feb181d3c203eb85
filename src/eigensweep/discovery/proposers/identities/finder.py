"""The step before the search: report the identities, and take the derived columns out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.data.outliers import Mask
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient, variables_of
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.identities.derived import Jacobian, derived_columns, solves_for
from eigensweep.discovery.proposers.identities.families import (
    mixed_families,
    plain_families,
    share_family,
)
from eigensweep.discovery.proposers.identities.identity import Identity
from eigensweep.discovery.proposers.identities.search import IdentitySearch
from eigensweep.discovery.relation import Estimate, Kind, Relation
from eigensweep.discovery.residuals import Residuals
from eigensweep.streams import stream

LEAST_P_VALUE = 1e-15
DRAWN_ROWS, PROBED_ROWS = 2000, 20_000


@dataclass(frozen=True)
class Reduction:
    """The identities, and what is left to search."""

    identities: list[Relation]
    derived: list[str]
    series: Series
    known: list[Formula]
    """The known laws and the identities that still bind the columns that are left."""


def find_identities(
    series: Series, known: Sequence[Formula], options: Options, order: Sequence[str]
) -> Reduction:
    """`order` is that of the table's columns, in which derived ones tend to come last."""
    order = [name for name in order if name in series.names]
    search, jacobian = IdentitySearch(series, options.budget), Jacobian(series)
    probe = series.values[:, :: max(len(series) // PROBED_ROWS, 1)]
    counts = {x: np.unique(v[~np.isnan(v)]).size for x, v in zip(series.names, probe, strict=True)}
    levels = {name: counts[name] for name in order}
    found: list[Identity] = []

    def add(new: list[Identity]) -> None:
        formulas = [identity.formula for identity in found]
        is_new = jacobian.independent([identity.formula for identity in new], formulas)
        found.extend(compress(new, is_new) if found else new)

    for terms in plain_families(levels):
        add(search.among(terms))
    derived = derived_columns(found, series, order, ())
    left = {name: levels[name] for name in order if name not in derived}
    sizes = dict(
        zip(series.names, np.quantile(np.abs(np.nan_to_num(probe)), 0.9, axis=1), strict=True)
    )
    for terms in (*mixed_families(left, options.terms), share_family(left, sizes)):
        add([each for each in search.among(terms) if any(solves_for(each, x) for x in order)])

    formulas = [identity.formula for identity in found]
    further = list(compress(known, jacobian.independent(known, formulas)))
    own = compress(
        options.terms, [not any(t in each.terms for each in found) for t in options.terms]
    )
    derived = derived_columns(found, series, order, variables_of([*own, *further]))
    groups = options.surrogates.groups
    is_news = jacobian.independent(formulas, known) if known else [True] * len(found)
    reported = [
        _relation(identity, search.p_value(identity), options, order)
        for identity in compress(found, is_news)
        if not any(set(identity.series.names) <= set(group) for group in groups)
    ]
    binding = [g for g in formulas if variables_of([g]).isdisjoint(derived)]
    return Reduction(reported, derived, series.without(derived), [*further, *binding])


@dataclass(frozen=True)
class _ExactResiduals(Residuals):
    """About one level, and broken wherever rounding does not explain them."""

    identity: Identity

    @cached_property
    def broken(self) -> Mask:
        return self.identity.broken

    @cached_property
    def levels(self) -> Floats:
        return np.full(self.series.starts.size, self.identity.level)


def _relation(identity: Identity, p_value: float, options: Options, order: list[str]) -> Relation:
    identity = replace(identity, coefficients=identity.coefficients * _sign(identity, order))
    series, g, theta = identity.series, identity.formula, identity.coefficients
    spread = np.where(series.spread > 0, series.spread, 1.0)
    slopes = np.nan_to_num(gradient(g, series.names, series.values, spread))
    values = np.where(identity.exact, identity.level, identity.values)
    residuals = _ExactResiduals(series, values, slopes, spread, identity)
    rng = stream(options.seed, "identity")
    sample = residuals.sound.thinned(DRAWN_ROWS, rng)
    drawn = Features([g], series.names)(options.surrogates.draw(sample, 2, rng))[0]
    tightness = residuals.scatter / (np.sqrt(np.nanmean((drawn - identity.level) ** 2)) or 1)
    errors = _standard_errors(identity) if identity.is_fitted else np.zeros(theta.size)
    estimate = Estimate(
        identity.terms,
        theta,
        errors,
        tightness,
        theta,
        tightness,
        not identity.is_fitted,
        "not needed",
    )
    path = {theta.size: max(residuals.distance, np.finfo(float).eps) ** 2}
    return Relation(estimate, residuals, max(p_value, LEAST_P_VALUE), Kind.IDENTITY, path)


def _sign(identity: Identity, order: list[str]) -> float:
    """So that a total stands before its parts. Else the simplest and first term is positive."""
    signs = np.sign(identity.coefficients)

    def precedence(at: int) -> tuple[int, int, int]:
        places = sorted(map(order.index, variables_of([identity.terms[at]])))
        return int(np.sum(signs == signs[at])), len(places), places[0]

    return float(signs[min(range(signs.size), key=precedence)])


def _standard_errors(identity: Identity) -> Floats:
    """Those of least squares, with the first coefficient fixed."""
    sound = ~identity.broken
    terms = identity.features[1:, sound] - identity.features[1:, sound].mean(axis=1, keepdims=True)
    influence = (
        np.linalg.pinv((terms / terms.std(axis=1, keepdims=True)).T) / terms.std(axis=1)[:, None]
    )
    return np.append(
        0, np.linalg.norm(influence * (identity.values[sound] - identity.level), axis=1)
    )
