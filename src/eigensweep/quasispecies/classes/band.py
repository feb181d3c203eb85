"""Kernels on banded matrices of non-negative numbers with an exponent each.

A class frequency of 1e-6000 is an ordinary result, and jumps far less likely than 1e-308 decide
it. So each number is a mantissa times 2**exponent, held in two arrays. Nothing here subtracts,
apart from the pivots, so every component keeps its relative accuracy.

Entry (i, j) of a band with `upper` diagonals above the main one is stored at [j, upper + i - j].
"""

import math

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import kernel

ZERO = -(2**40)  # the exponent of 0


@kernel(inline="always")
def _two_to(exponent: int) -> float:
    """2**exponent for exponent <= 0, flushed to zero, in a form that vectorises."""
    return np.int64((max(exponent, -1023) + 1023) << 52).view(np.float64)


@kernel(inline="always")
def _normal(mantissa: float, exponent: int) -> tuple[float, int]:
    """The same number with its mantissa in [1, 2)."""
    bits = np.float64(mantissa).view(np.int64)
    if bits >> 52 == 0:
        return 0.0, ZERO
    scaled = np.int64((bits & (2**52 - 1)) | (1023 << 52)).view(np.float64)
    return scaled, exponent + int(bits >> 52) - 1023


@kernel(fastmath={"contract"}, forceinline=True)
def _add_multiple(
    into: Floats, into_exp: Integers, term: Floats, term_exp: Integers, factor: float, shift: int
) -> None:
    """into += term * factor * 2**shift, over the length of `into`."""
    for index in range(into.size):
        added = term_exp[index] + shift
        top = max(into_exp[index], added)
        kept = into[index] * _two_to(into_exp[index] - top)
        into[index] = kept + term[index] * factor * _two_to(added - top)
        into_exp[index] = top


@kernel()
def mutation_column(
    length: int, letters: int, rate: float, parent: int, first: int, out: Floats, out_exp: Integers
) -> None:
    """The chances that a copy of class `parent` falls in the classes from `first` on.

    They are the coefficients of (q + μz)^(ν - j) (β + (1 - β)z)^j with β = μ/(k - 1). Their
    three-term recurrence has no subtraction if it runs inwards from both ends, and forgets its
    start within a few classes. The window has to hold all but a negligible part of the column.
    """
    back = rate / (letters - 1)
    stay, both, neither = (1 - rate) * back, rate * back, (1 - rate) * (1 - back)
    grow = rate * (1 - back)
    last = first + out.size - 1
    # The recurrence's middle coefficient changes sign this far from the parent.
    turn = (length - 2 * parent) * both / (both + neither)
    meet = min(max(parent + math.floor(turn) + 1, first), last)
    # First the ratio of each entry to its neighbour on the side of `meet`.
    ratio = 0.0
    for i in range(first, meet):
        middle = max((length - parent - i) * both + (parent - i) * neither, 0.0)
        ratio = (i + 1) * stay / (middle + grow * (length - i + 1) * ratio)
        out[i - first] = ratio
    ratio = 0.0
    for i in range(last, meet, -1):
        middle = max((i - length + parent) * both + (i - parent) * neither, 0.0)
        ratio = grow * (length - i + 1) / (middle + (i + 1) * stay * ratio)
        out[i - first] = ratio
    out[meet - first], out_exp[meet - first] = 1.0, 0
    for i in range(meet - first - 1, -1, -1):
        out[i], out_exp[i] = _normal(out[i] * out[i + 1], out_exp[i + 1])
    for i in range(meet - first + 1, out.size):
        out[i], out_exp[i] = _normal(out[i] * out[i - 1], out_exp[i - 1])
    top, total = 0, 0.0
    for exponent in out_exp:  # NumPy's reductions take a second to compile
        top = max(top, exponent)
    for i in range(out.size):
        total += out[i] * _two_to(out_exp[i] - top)
    for i in range(out.size):
        out[i], out_exp[i] = _normal(out[i] / total, out_exp[i] - top)


def mutation_band(
    length: int, letters: int, rate: float, weight: Floats, lower: int, upper: int
) -> tuple[Floats, Integers]:
    """M diag(weight), cut to the first `weight.size` classes."""
    band = np.zeros((weight.size, lower + upper + 1))
    band_exp = np.full(band.shape, ZERO)
    _fill_band(length, letters, rate, weight, upper, band, band_exp)
    return band, band_exp


@kernel()
def _fill_band(
    length: int,
    letters: int,
    rate: float,
    weight: Floats,
    upper: int,
    band: Floats,
    band_exp: Integers,
) -> None:
    lower = band.shape[1] - upper - 1
    for j in range(weight.size):
        first, last = max(j - upper, 0), min(j + lower, length)
        column = band[j, first - j + upper : last - j + upper + 1]
        column_exp = band_exp[j, first - j + upper : last - j + upper + 1]
        mutation_column(length, letters, rate, j, first, column, column_exp)
        factor, shift = math.frexp(weight[j])
        for i in range(column.size):
            column[i], column_exp[i] = _normal(column[i] * factor, column_exp[i] + shift)


def offspring(
    length: int, letters: int, rate: float, parents: Floats, parents_exp: Integers
) -> tuple[Floats, Integers]:
    """M times a vector over the first classes, with no band."""
    total, total_exp = np.zeros(length + 1), np.full(length + 1, ZERO)
    column, column_exp = np.empty_like(total), np.empty_like(total_exp)
    for j in np.flatnonzero(parents).tolist():
        mutation_column(length, letters, rate, j, 0, column, column_exp)
        _add_multiple(total, total_exp, column, column_exp, parents[j], parents_exp[j])
    return total, total_exp


@kernel()
def factorise(band: Floats, band_exp: Integers, upper: int, pivots: Floats) -> bool:
    """LU of diag(pivots) - band in place, without pivoting. Signs are implied.

    All pivots stay positive, and the answer is True, exactly when the matrix has a non-negative
    inverse: for σI - W, when σ exceeds the Perron value.
    """
    size, width = band.shape
    for k in range(size):
        pivots[k] -= math.ldexp(band[k, upper], max(band_exp[k, upper], -2000))
        if not pivots[k] > 0:
            return False
        below = min(width - upper - 1, size - k - 1)
        pivot, pivot_exp = math.frexp(pivots[k])
        left, left_exp = band[k, upper + 1 :], band_exp[k, upper + 1 :]
        for i in range(below):
            left[i], left_exp[i] = _normal(left[i] / pivot, left_exp[i] - pivot_exp)
        for offset in range(1, min(upper, size - k - 1) + 1):
            j, row = k + offset, upper - offset
            factor, shift = _normal(band[j, row], band_exp[j, row])
            band[j, row], band_exp[j, row] = factor, shift
            if factor > 0:
                rows = slice(row + 1, row + 1 + below)
                _add_multiple(band[j, rows], band_exp[j, rows], left, left_exp, factor, shift)
    return True


@kernel()
def solve(
    band: Floats, band_exp: Integers, upper: int, pivots: Floats, x: Floats, x_exp: Integers
) -> None:
    """Replace x by the solution of the factorised system."""
    size, width = band.shape
    for k in range(size):
        x[k], x_exp[k] = _normal(x[k], x_exp[k])
        if x[k] > 0:
            rows = slice(k + 1, k + width - upper)
            left, left_exp = band[k, upper + 1 :], band_exp[k, upper + 1 :]
            _add_multiple(x[rows], x_exp[rows], left, left_exp, x[k], x_exp[k])
    for k in range(size - 1, -1, -1):
        pivot, pivot_exp = math.frexp(pivots[k])
        x[k], x_exp[k] = _normal(x[k] / pivot, x_exp[k] - pivot_exp)
        if x[k] > 0:
            above = min(upper, k)
            right, right_exp = band[k, upper - above :], band_exp[k, upper - above :]
            _add_multiple(x[k - above : k], x_exp[k - above : k], right, right_exp, x[k], x_exp[k])


@kernel()
def longest_jump(source: Floats, target: Floats, cost: Floats, known: int) -> int:
    """The longest jump n with source[j] - target[j + n] > cost[n], or `known` if that is longer.

    The cost rises with n. Branch and bound, on binary trees of the extremes of blocks of classes.
    """
    leaves = 1
    while leaves < source.size:
        leaves *= 2
    highest, lowest = np.full(2 * leaves, -math.inf), np.full(2 * leaves, math.inf)
    for j in range(source.size):
        highest[leaves + j], lowest[leaves + j] = source[j], target[j]
    for node in range(leaves - 1, 0, -1):
        highest[node] = max(highest[2 * node], highest[2 * node + 1])
        lowest[node] = min(lowest[2 * node], lowest[2 * node + 1])
    pending = [(1, 1, leaves)]
    while pending:
        start, end, width = pending.pop()
        shortest = max((end - start - 1) * width + 1, known + 1)
        if shortest >= min((end - start + 1) * width, cost.size):
            continue
        if not highest[start] - lowest[end] > cost[shortest]:
            continue
        if width == 1:
            known = end - start
            continue
        for left, right in ((1, 0), (0, 0), (1, 1), (0, 1)):  # the longest jumps are tried first
            pending.append((2 * start + left, 2 * end + right, width // 2))
    return known
