"""Formulas for networks, where the search for terms offers some with the same level sets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigensweep.discovery.expressions.formulas import Features, Formula, gradient, variables_of
from eigensweep.discovery.expressions.network import rank_agreement
from eigensweep.discovery.known import Known
from eigensweep.discovery.proposers.neural.proposer import is_new
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.residuals import Residuals
from eigensweep.streams import stream

ASKEW = 0.05
"""The share of a formula's squared gradient that may lie across those of the networks."""
LOOSER = 1.15
"""How much further than from the networks' level sets the data may lie from a formula's."""
OWN_LEVELS = 3
"""How many times its scatter a network's levels must differ, beyond what other laws explain."""
UNFOLLOWED = 0.1
"""The share of a smooth function of other laws that a quadratic in them may fail to follow."""


def distilled(
    networks: Sequence[Relation], formulas: Sequence[Relation], known: Sequence[Formula]
) -> list[Relation]:
    """The laws among networks and formulas. A formula carries along a network that says the same.

    Several networks may be mixtures of the laws, so a formula need only be a function of them all.
    A network that is in turn a function of the formulas is left out.
    """
    result = list(networks)
    if not networks:
        return list(formulas)
    series = networks[0].residuals.series.thinned(2000, stream(0, "distillation"))
    span = Known([*known, *(network.formula for network in networks)], series, series.spread)
    free = list(range(len(networks)))
    for formula in formulas:
        g = formula.formula
        if not free or not variables_of([g]) <= set(series.names):
            continue
        values = np.nan_to_num(
            Features([g, *(n.formula for n in networks)], series.names)(series.values)
        )
        at = max(free, key=lambda at: rank_agreement(values[0], values[at + 1]))
        slopes = np.nan_to_num(gradient(g, series.names, series.values, series.spread))
        distances = [network.residuals.distance for network in networks]
        if len(networks) > 1 and not formula.drift:
            # Noise differs by direction, and the formula's normal may lie between the networks'.
            implied = Residuals(series, span.explained(slopes), slopes, series.spread)
            distances.append(implied.distance)
        is_close = formula.drift or formula.residuals.distance <= LOOSER * max(distances)
        if is_close and not formula.reason and span.independence(slopes) < ASKEW:
            result[at] = replace(formula, network=networks[at].network)
            free.remove(at)
    laws = [law for at, law in enumerate(result) if at not in free]
    exact = [formula for formula in formulas if not formula.reason]
    stand_ins = [*(networks[at] for at in free), *formulas]
    for law in [*exact, *sorted(stand_ins, key=lambda law: law.residuals.distance)]:
        stated = [*known, *(other.formula for other in laws)]
        if not law.kind.is_law or law.formula in stated:
            continue
        inside = [g for g in stated if variables_of([g]) <= set(series.names)]
        if not variables_of([law.formula]) <= set(series.names) or (
            is_new(law.formula, inside, series) and _has_own_levels(law, inside)
        ):
            laws.append(law)
    return laws


def _has_own_levels(law: Relation, stated: Sequence[Formula]) -> bool:
    """Whether a network tells runs apart that the stated laws do not.

    If not, it adds only a relation with one level, such as a slow manifold, which is no law.
    """
    if not law.network or law.drift or not stated:
        return True
    residuals = law.residuals
    rows = residuals.series
    given = rows.means(np.nan_to_num(Features(stated, rows.names)(rows.values)))
    terms = np.vstack([np.ones(given.shape[1]), given - given.mean(axis=1, keepdims=True)])
    first, second = np.triu_indices(len(terms))
    if 2 * first.size <= given.shape[1]:
        terms = terms[first] * terms[second]
    if (freedom := given.shape[1] - len(terms)) < 1:
        return True
    terms /= np.abs(terms).max(axis=1, keepdims=True) + 1e-300
    rest = residuals.levels - np.linalg.lstsq(terms.T, residuals.levels)[0] @ terms
    least = max(OWN_LEVELS * residuals.scatter, UNFOLLOWED * residuals.levels.std())
    return bool(rest @ rest / freedom > least**2)
