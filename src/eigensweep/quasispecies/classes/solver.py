"""The equilibrium of a class landscape at one mutation rate."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from eigensweep.arrays import Floats
from eigensweep.linalg.status import SMALLEST_GAP, Status
from eigensweep.quasispecies.classes import band as kernels
from eigensweep.quasispecies.classes.band_perron import (
    BandMatrix,
    Eigenpair,
    Extended,
    check_gap,
    perron,
    within_window,
)
from eigensweep.quasispecies.classes.model import Classes, log_class_sizes
from eigensweep.quasispecies.conventions import split_matrix
from eigensweep.quasispecies.limits import Convention, check_band, check_lethal_tail, usual_reach

# Jumps between classes are left out if they bring less than this share of a class's inflow.
NEGLIGIBLE = 1e-20
# With fewer mutations in a copy, the exact copies are kept apart, as they would swamp the rest.
FEW_MUTATIONS = 1e-3


def solve_classes(landscape: Classes, rate: float, convention: Convention) -> Eigenpair:
    """Mean fitness and class frequencies, which sum to 1."""
    if rate == 0:
        return _without_mutation(landscape.fitness - landscape.mortality)
    if convention == "crow-kimura":
        return _parallel_mutation(landscape, rate)
    exact_copy = math.exp(landscape.length * math.log1p(-rate))
    weight, diagonal = split_matrix(landscape.fitness, landscape.mortality, exact_copy, convention)
    # Classes beyond the last that reproduces feed nothing back, and are filled in at the end.
    viable = np.flatnonzero(weight)[-1] + 1
    check_lethal_tail(weight.size, viable)
    found = _copying_errors(landscape, rate, weight[:viable], diagonal[:viable])
    barren = diagonal[weight == 0]
    if barren.size and found.value - barren.max() <= SMALLEST_GAP * abs(barren.max()):
        # Sterile types outlive the rest, and how they share the population depends on the start.
        return Eigenpair(max(found.value, barren.max()), found.vector, Status.NOT_UNIQUE)
    if viable > landscape.length or found.status != Status.CONVERGED:
        return found
    factor, shift = np.frexp(weight[:viable])
    parents = (found.vector.mantissa * factor, found.vector.exponent + shift)
    born, born_exp = kernels.offspring(landscape.length, landscape.alphabet_size, rate, *parents)
    loss, loss_exp = np.frexp(found.value - diagonal[viable:])
    whole = Extended(
        np.concatenate([found.vector.mantissa, born[viable:] / loss]),
        np.concatenate([found.vector.exponent, born_exp[viable:] - loss_exp]),
    )
    return Eigenpair(found.value, whole.normalised(), found.status)


def _without_mutation(growth: Floats) -> Eigenpair:
    fittest = growth == growth.max()
    status = Status.CONVERGED if fittest.sum() == 1 else Status.NOT_UNIQUE
    return Eigenpair(growth.max(), Extended.from_log(np.where(fittest, 0.0, -np.inf)), status)


def _parallel_mutation(landscape: Classes, rate: float) -> Eigenpair:
    distance = np.arange(landscape.length + 1)
    back = rate * distance / (landscape.alphabet_size - 1)
    onward = rate * (landscape.length - distance)
    band, exponent = np.frexp(np.stack([back, np.zeros_like(back), onward], axis=1))
    exponent = np.where(band > 0, exponent.astype(np.int64), kernels.ZERO)
    growth = landscape.fitness - landscape.mortality
    # The diagonal less its greatest entry, without cancellation.
    top = (own := growth - back - onward).argmax()
    eased = rate * (distance - top) * (1 - 1 / (landscape.alphabet_size - 1))
    pressure = rate * landscape.length
    least_scale = pressure * (pressure / max(np.ptp(growth), pressure))
    diagonal, inner_product = growth - growth[top] + eased, -log_class_sizes(landscape)
    matrix = BandMatrix(band, exponent, 1, diagonal, inner_product, least_scale)
    centre = int((growth - _mutational_loss(landscape, rate)).argmax())
    near = within_window(matrix, 2 * pressure, centre)
    found = check_gap(matrix, perron(matrix, 2 * pressure, near))
    return replace(found, value=found.value + own[top])


def _copying_errors(landscape: Classes, rate: float, weight: Floats, diagonal: Floats) -> Eigenpair:
    """Solve on a band, and widen it until no jump outside can matter to any class."""
    length, letters = landscape.length, landscape.alphabet_size
    with np.errstate(divide="ignore"):
        log_weight = np.log(weight)
    inner_product = log_weight - log_class_sizes(landscape)[: weight.size]
    lower = upper = usual_reach(length, rate)
    found, top, least_scale = None, 0.0, 0.0
    ceiling = (weight + diagonal).max()
    loss = _mutational_loss(landscape, rate)[: weight.size]
    centre = int((weight * np.exp(-loss) + diagonal).argmax())
    if few := length * rate < FEW_MUTATIONS:
        top, diagonal = _own_growth(landscape, rate, weight.size)
        pressure = length * rate * weight.max()
        ceiling, least_scale = 2 * pressure, length * rate * pressure
    while True:
        check_band(weight.size, lower, upper, rate)
        band = kernels.mutation_band(length, letters, rate, weight, lower, upper)
        if few:
            staying = Extended.from_log(
                log_weight + _log_neutral_changes(landscape, rate)[: weight.size]
            )
            band[0][:, upper], band[1][:, upper] = staying.mantissa, staying.exponent
        matrix = BandMatrix(*band, upper, diagonal, inner_product, least_scale)
        found = perron(matrix, ceiling, found or within_window(matrix, ceiling, centre))
        if found.status == Status.NOT_CONVERGED:
            return found
        turnover = np.maximum(found.value - diagonal, least_scale + 1e-300)
        log_frequency = found.vector.log
        births = log_weight + log_frequency
        allowed = np.log(turnover) + math.log(NEGLIGIBLE) + log_frequency
        # Bounds on a jump of n classes: some n of the ν - j intact sites have to mutate, or some
        # n of the j mutant sites have to revert.
        distance = np.arange(weight.size, dtype=float)
        onward = _needed_reach(births, allowed, length - distance, rate, lower)
        back = _needed_reach(
            births[::-1], allowed[::-1], distance[::-1], rate / (letters - 1), upper
        )
        if (onward, back) == (lower, upper):
            return replace(check_gap(matrix, found), value=found.value + top)
        del band, matrix
        # A class that is short of inflow seems to need more distant sources than it does.
        lower = min(onward + onward // 8, 10 * lower, length) if onward > lower else lower
        upper = min(back + back // 8, 10 * upper, length) if back > upper else upper


def _needed_reach(births: Floats, allowed: Floats, sites: Floats, rate: float, known: int) -> int:
    jump = np.arange(sites.size)
    potential = gammaln(sites + 1.0) - jump * math.log(rate)
    return kernels.longest_jump(births + potential, allowed + potential, gammaln(jump + 1.0), known)


def _mutational_loss(landscape: Classes, rate: float) -> Floats:
    """What a population that is held at each class loses to mutation, as a rate."""
    distance = np.arange(landscape.length + 1)
    back = distance / (landscape.alphabet_size - 1)
    return rate * (np.sqrt(landscape.length - distance) - np.sqrt(back)) ** 2


def _own_growth(landscape: Classes, rate: float, size: int) -> tuple[float, Floats]:
    """The greatest growth by exact copies, and each class's less that, without cancellation."""
    fitness, mortality = landscape.fitness[:size], landscape.mortality[:size]
    exact_copy = math.exp(landscape.length * math.log1p(-rate))
    top = (own := fitness * exact_copy - mortality).argmax()
    return own[top], (fitness - fitness[top]) * exact_copy - (mortality - mortality[top])


def _log_neutral_changes(landscape: Classes, rate: float) -> Floats:
    """The chance of a copy that differs from its parent, and is in its class. Mutations are few."""
    length, back = landscape.length, rate / (landscape.alphabet_size - 1)
    distance = np.arange(length + 1.0)
    # Mutant sites take other wrong letters, and up to three revert while as many others mutate.
    log_odds = distance * (math.log1p(-back) - math.log1p(-rate))
    term, swaps = np.exp(log_odds), np.zeros(length + 1)
    for count in range(3):
        ways = (distance - count) * (length - distance - count) / (count + 1) ** 2
        term = term * ways * rate * back / ((1 - rate) * (1 - back))
        swaps += term
    with np.errstate(divide="ignore"):
        return np.log(np.expm1(log_odds) + swaps) + length * math.log1p(-rate)
