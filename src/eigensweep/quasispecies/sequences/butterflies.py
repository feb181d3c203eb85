"""The vector kernels: point mutation, one site after another, and combinations of long vectors.

numba does not vectorise these loops well, so they are written on `Lanes`: one generic LLVM
vector, which compiles to whatever the processor has. With non-negative input, and mutation short of
scrambling a site, nothing is subtracted, so rare genotypes keep their digits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.datamodel.models import PrimitiveModel
from numba.core.registry import cpu_target

from eigensweep.arrays import Floats, Integers
from eigensweep.jit import inlined, kernel

FIRST_SITES = 7  # the first pass does up to so many binary sites in registers
GROUP = 16  # so many numbers fill the widest lanes
CACHED = 2**13  # so many numbers are finished together while they stay in the cache
AHEAD = 512  # so many numbers ahead, the input is prefetched
PIECE = 64  # so many numbers of each row are combined at a time

_INT = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        super().__init__(name=f"Lanes({dtype})")
        # What numba compiles for, and keys its cache by.
        *_, features = cpu_target.target_context.codegen().magic_tuple()
        bits = 512 if "+avx512f" in features.split(",") else 256
        self.dtype, self.count = dtype, bits // dtype.bitwidth

    @property
    def vector(self) -> ir.VectorType:
        number = ir.DoubleType() if self.dtype.bitwidth == 64 else ir.FloatType()
        return ir.VectorType(number, self.count)

    def shuffle(self, builder: Any, value: Any, source: Callable[[int], int]) -> Any:
        order = ir.VectorType(_INT, self.count)(
            [source(lane) % self.count for lane in range(self.count)]
        )
        return builder.shuffle_vector(value, value, order)


extending.register_model(Lanes)(lambda manager, kind: PrimitiveModel(manager, kind, kind.vector))
intrinsic: Callable[[Any], Any] = extending.intrinsic(prefer_literal=True)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    vector = Lanes(signature.args[0].dtype).vector
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


@intrinsic
def _lane_sites(_: Any, array: Any) -> Any:
    """How many binary sites the lanes span, from 2 to 4."""
    sites = Lanes(array.dtype).count.bit_length() - 1
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, sites)


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    lanes = Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(address, align=4, typ=lanes.vector)

    return lanes(array, types.intp), emit


@intrinsic
def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def _splat(_: Any, array: Any, value: Any) -> Any:
    """The value in every lane, in the array's precision."""
    lanes = Lanes(array.dtype)

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(lanes.vector(None), arguments[1], _INT(0))
        return lanes.shuffle(builder, first, lambda _: 0)

    return lanes(array, array.dtype), emit


@intrinsic
def _times(_: Any, a: Any, b: Any) -> Any:
    return a(a, a), lambda _c, builder, _s, arguments: builder.fmul(*arguments)


@intrinsic
def _times_plus(_: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(a.vector, [a.vector] * 3)
        name = f"llvm.fmuladd.v{a.count}f{a.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return a(a, a, a), emit


@intrinsic
def _partner(_: Any, value: Any, bit: Any) -> Any:
    """Lane i takes the value of lane i ^ bit."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return value.shuffle(builder, arguments[0], lambda lane: lane ^ bit.literal_value)

    return value(value, bit), emit


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), emit


@inlined
def _width(array: Floats) -> int:
    return 1 << _lane_sites(array)


@inlined
def _pair(a: Any, b: Any, odds: Any) -> Any:
    return _times_plus(odds, b, a), _times_plus(odds, a, b)


@inlined
def _three_sites(out: Floats, at: int, stride: int, values: Any, odds: Any) -> None:
    a, b, c, d, e, f, g, h = values
    (a, b), (c, d) = _pair(a, b, odds[0]), _pair(c, d, odds[0])
    (a, c), (b, d) = _pair(a, c, odds[1]), _pair(b, d, odds[1])
    (e, f), (g, h) = _pair(e, f, odds[0]), _pair(g, h, odds[0])
    (e, g), (f, h) = _pair(e, g, odds[1]), _pair(f, h, odds[1])
    (a, e), (b, f) = _pair(a, e, odds[2]), _pair(b, f, odds[2])
    (c, g), (d, h) = _pair(c, g, odds[2]), _pair(d, h, odds[2])
    _store_four(out, at, stride, a, b, c, d)
    _store_four(out, at + 4 * stride, stride, e, f, g, h)


@inlined
def _within_lanes(weight: Floats, x: Floats, at: int, factors: Any) -> Any:
    exact, first, second, third, fourth = factors
    value = _times(_times(_load(weight, at), exact), _load(x, at))
    value = _times_plus(first, _partner(value, 1), value)
    value = _times_plus(second, _partner(value, 2), value)
    value = _times_plus(third, _partner(value, 4), value) if _width(x) > 4 else value
    return _times_plus(fourth, _partner(value, 8), value) if _width(x) > 8 else value


@kernel()
def _first_pass(
    out: Floats, weight: Floats, x: Floats, start: int, stop: int, odds: Floats, exact: float
) -> None:
    width, site = _width(out), _lane_sites(out)
    first, second = _splat(out, odds[0]), _splat(out, odds[1])
    within = _splat(out, exact), first, second, _splat(out, odds[2]), _splat(out, odds[3])
    between = _splat(out, odds[site]), _splat(out, odds[site + 1]), _splat(out, odds[site + 2])
    for at in range(start, stop, 8 * width):
        values = (
            _within_lanes(weight, x, at, within),
            _within_lanes(weight, x, at + width, within),
            _within_lanes(weight, x, at + 2 * width, within),
            _within_lanes(weight, x, at + 3 * width, within),
            _within_lanes(weight, x, at + 4 * width, within),
            _within_lanes(weight, x, at + 5 * width, within),
            _within_lanes(weight, x, at + 6 * width, within),
            _within_lanes(weight, x, at + 7 * width, within),
        )
        # The input of later calls can arrive while the passes between them compute.
        for line in range(at + AHEAD, at + AHEAD + 8 * width, 64 // x.itemsize):
            _prefetch(x, line)
            _prefetch(weight, line)
        _three_sites(out, at, width, values, between)


@kernel()
def _later_pass(out: Floats, start: int, stride: int, low: float, mid: float, high: float) -> None:
    odds = _splat(out, low), _splat(out, mid), _splat(out, high)
    for at in range(start, start + stride, _width(out)):
        values = (
            _load(out, at),
            _load(out, at + stride),
            _load(out, at + 2 * stride),
            _load(out, at + 3 * stride),
            _load(out, at + 4 * stride),
            _load(out, at + 5 * stride),
            _load(out, at + 6 * stride),
            _load(out, at + 7 * stride),
        )
        _three_sites(out, at, stride, values, odds)


@kernel()
def mutate_binary(out: Floats, weight: Floats, x: Floats, odds: Floats, exact: float) -> None:
    """out = M(weight·x), for at least seven binary sites, with `odds` μ/q from the last site on.

    Each site maps (a, b) to (a + εb, b + εa), and the chance of an `exact` copy enters once.
    Passes take three sites each and run depth first, as soon as their part of `out` is ready.
    """
    sites = odds.size
    step = min(64 * _width(out), out.size)
    for stop in range(step, out.size + 1, step):
        _first_pass(out, weight, x, stop - step, stop, odds, exact)
        for done in range(_lane_sites(out) + 3, sites, 3):
            # A last pass with fewer than three sites to do idles on those that are done.
            site = min(done, sites - 3)
            if stop & ((8 << site) - 1):
                break
            low = odds[site] if site >= done else 0.0
            mid = odds[site + 1] if site + 1 >= done else 0.0
            _later_pass(out, stop - (8 << site), 1 << site, low, mid, odds[site + 2])


@kernel()
def flip_binary(out: Floats, x: Floats, rates: Floats) -> None:
    """out = the sum of x with one site flipped, times that site's rate, from the last site on."""
    width = _width(out)
    for at in range(0, out.size, 2 * width):
        low, high = _flips_within_lanes(x, at, rates), _flips_within_lanes(x, at + width, rates)
        for site in range(_lane_sites(out), rates.size):
            rate = _spread(rates, site)
            low = _times_plus(rate, _load(x, at ^ (1 << site)), low)
            high = _times_plus(rate, _load(x, (at + width) ^ (1 << site)), high)
        _store_two(out, at, low, high)


@inlined
def _flips_within_lanes(x: Floats, at: int, rates: Floats) -> Any:
    value = _load(x, at)
    flips = _times(_spread(rates, 0), _partner(value, 1))
    flips = _times_plus(_spread(rates, 1), _partner(value, 2), flips)
    flips = _times_plus(_spread(rates, 2), _partner(value, 4), flips) if _width(x) > 4 else flips
    return _times_plus(_spread(rates, 3), _partner(value, 8), flips) if _width(x) > 8 else flips


@inlined
def _evenly(into: Floats, to: int, apart: int, out: Floats, at: int, site: Any) -> None:
    letters, stride, keep, spread = site
    gain = _splat(out, 0.0)
    for letter in range(letters):
        gain = _times_plus(spread, _load(out, at + letter * stride), gain)
    for letter in range(letters):
        _store(into, to + letter * apart, _times_plus(keep, _load(out, at + letter * stride), gain))


@kernel()
def _one_site(
    out: Floats, start: int, stop: int, letters: int, stride: int, chances: Floats, spare: Floats
) -> None:
    """x ← keep·x + spread·Σx, along the site whose letters lie `stride` apart."""
    width = _width(out)
    site = letters, stride, _splat(out, chances[0] - chances[1]), _splat(out, chances[1])
    for first in range(start, stop, letters * stride):
        last = first + stride - width  # these lanes may overlap with those before, so they wait
        _evenly(spare, 0, width, out, last, site)
        for at in range(first, last, width):
            _evenly(out, at, stride, out, at, site)
        for letter in range(letters):
            _store(out, last + letter * stride, _load(spare, letter * width))


@inlined
def _row(matrix: Floats, at: int) -> Any:
    return (
        _spread(matrix, at),
        _spread(matrix, at + 1),
        _spread(matrix, at + 2),
        _spread(matrix, at + 3),
    )


@inlined
def _dot(row: Any, values: Any) -> Any:
    half = _times_plus(row[1], values[1], _times(row[0], values[0]))
    return _times_plus(row[3], values[3], _times_plus(row[2], values[2], half))


@kernel()
def _four_letters(out: Floats, start: int, stop: int, stride: int, matrix: Floats) -> None:
    """Any flat 4 × 4 matrix, along the site whose letters lie `stride` apart: whole lanes."""
    a, c, g, t = _row(matrix, 0), _row(matrix, 4), _row(matrix, 8), _row(matrix, 12)
    for first in range(start, stop, 4 * stride):
        for at in range(first, first + stride, _width(out)):
            values = (
                _load(out, at),
                _load(out, at + stride),
                _load(out, at + 2 * stride),
                _load(out, at + 3 * stride),
            )
            mutated = _dot(a, values), _dot(c, values), _dot(g, values), _dot(t, values)
            _store_four(out, at, stride, *mutated)


@kernel()
def _close_sites(out: Floats, start: int, given: Floats, columns: Floats, size: int) -> None:
    """Write the block's matrix times each group of `size` given numbers, eight groups at a time.

    The last lanes and the last groups overlap with those before, so none is left over.
    """
    width, zero = _width(out), _splat(out, 0.0)
    for tile in range(0, given.size, 8 * size):
        first = min(tile, given.size - 8 * size)
        for lanes in range(0, size, width):
            part = min(lanes, size - width)
            a = b = c = d = e = f = g = h = zero
            for j in range(size):
                column, at = _load(columns, j * size + part), first + j
                a = _times_plus(column, _spread(given, at), a)
                b = _times_plus(column, _spread(given, at + size), b)
                c = _times_plus(column, _spread(given, at + 2 * size), c)
                d = _times_plus(column, _spread(given, at + 3 * size), d)
                e = _times_plus(column, _spread(given, at + 4 * size), e)
                f = _times_plus(column, _spread(given, at + 5 * size), f)
                g = _times_plus(column, _spread(given, at + 6 * size), g)
                h = _times_plus(column, _spread(given, at + 7 * size), h)
            at = start + first + part
            _store_four(out, at, size, a, b, c, d)
            _store_four(out, at + 4 * size, size, e, f, g, h)


@inlined
def _store_four(out: Floats, at: int, stride: int, a: Any, b: Any, c: Any, d: Any) -> None:
    _store(out, at, a)
    _store(out, at + stride, b)
    _store(out, at + 2 * stride, c)
    _store(out, at + 3 * stride, d)


@kernel()
def mutate_any(
    out: Floats, weight: Floats, x: Floats, close: Floats, letters: Integers, sites: Floats
) -> None:
    """out = M(weight·x), depth first, for at least eight groups of at least sixteen numbers.

    `close` is the transposed matrix of the last sites together. The others follow from the last
    on, each with a row of `sites`: a flat 4 × 4 matrix, or else the chances of staying and of
    each change.
    """
    size = step = len(close)
    for count in letters:
        if step * count > CACHED and step >= 8 * size:
            break
        step *= count
    given, columns = np.empty(step, out.dtype), close.reshape(close.size)
    spare = np.empty(GROUP * max(letters), out.dtype)
    for stop in range(step, out.size + 1, step):
        weights, values = weight[stop - step : stop], x[stop - step : stop]
        for i in range(step):
            given[i] = weights[i] * values[i]
        _close_sites(out, stop - step, given, columns, size)
        stride = size
        for site in range(letters.size):
            span, entries = max(stride * letters[site], step), sites[site]
            if stop % span:
                break
            if letters[site] == 4 and stride % GROUP == 0:
                _four_letters(out, stop - span, stop, stride, entries)
            else:
                _one_site(out, stop - span, stop, letters[site], stride, entries, spare)
            stride *= letters[site]


@kernel()
def combine(out: Floats, weights: Floats, rows: Floats) -> None:
    """out = weights.T @ rows, for a multiple of four combinations. BLAS is slow at this shape.

    `out` and `rows` come from `aligned`: their rows are equally far apart, and padded.
    """
    step, zero, size = rows.strides[0] // 8, _splat(out, 0.0), rows.shape[1]
    count, width = weights.shape[1], _width(out)
    flat = weights.reshape(weights.size)
    for first in range(0, size, PIECE):
        for r in range(0, count, 4):
            for at in range(first, min(first + PIECE, size), 2 * width):
                a = b = c = d = e = f = g = h = zero
                # The processor cannot foresee so many streams, so fetch the next part meanwhile.
                for line in range(at + PIECE, at + PIECE + 2 * width, 8):
                    for k in range(r // 4, len(rows), count // 4):
                        _prefetch(rows, k * step + line)
                    for k in range(r, r + 4):
                        _prefetch(out, k * step + line)
                for k in range(len(rows)):
                    low, high = _load(rows, k * step + at), _load(rows, k * step + at + width)
                    w, x = _spread(flat, k * count + r), _spread(flat, k * count + r + 1)
                    a, b = _times_plus(w, low, a), _times_plus(w, high, b)
                    c, d = _times_plus(x, low, c), _times_plus(x, high, d)
                    w, x = _spread(flat, k * count + r + 2), _spread(flat, k * count + r + 3)
                    e, f = _times_plus(w, low, e), _times_plus(w, high, f)
                    g, h = _times_plus(x, low, g), _times_plus(x, high, h)
                _store_two(out, r * step + at, a, b)
                _store_two(out, (r + 1) * step + at, c, d)
                _store_two(out, (r + 2) * step + at, e, f)
                _store_two(out, (r + 3) * step + at, g, h)


@inlined
def _store_two(out: Floats, at: int, low: Any, high: Any) -> None:
    _store(out, at, low)
    _store(out, at + _width(out), high)


@inlined
def _spread(array: Floats, index: int) -> Any:
    return _splat(array, array[types.uintp(index)])
