"""Mutation on the full sequence space, as a product that never forms the matrix."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.quasispecies.mutation import kronecker_sum
from eigensweep.quasispecies.sequences import butterflies
from eigensweep.quasispecies.sequences.site import Site

BLOCK = 20  # neighbouring sites are merged into dense blocks of up to this size
CLOSE = 100  # the last sites lie too close to fill the kernels' lanes, and form one such block

Product = Callable[[Floats, Floats, Floats], None]
"""`product(out, weight, x)` sets out = M(weight·x)."""


def copying(sites: Sequence[Site], rate: float, *, balanced: bool = False) -> Product:
    """M, in which all sites are miscopied independently."""
    letters, error, spread = _evenly(sites, rate)
    if (even := sites[0].mutation.is_even) and _fits_butterflies(letters):
        odds, exact = spread / (1 - error), float(np.prod(1 - error))
        return lambda out, weight, x: butterflies.mutate_binary(out, weight, x, odds, exact)
    matrices = [site.copying(rate, balanced=balanced) for site in sites]
    return kronecker_product(matrices, even=even)


def miscopying(sites: Sequence[Site], rate: float, *, balanced: bool) -> Product:
    """M without its diagonal. Nothing is subtracted, so it keeps its digits at any rate."""
    blocks = _merged((site.copying(rate, balanced=balanced) for site in sites), _kron)

    def product(out: Floats, weight: Floats, x: Floats) -> None:
        before, intact, spare = 1, weight * x, np.empty_like(x)
        out.fill(0)
        for block in blocks:
            _along(block, out, before, spare)
            _along(block - np.diag(block.diagonal()), intact, before, out)
            out += spare
            intact.reshape(before, len(block), -1)[...] *= block.diagonal()[:, None]
            before *= len(block)

    return product


def _evenly(sites: Sequence[Site], rate: float) -> tuple[Integers, Floats, Floats]:
    """From the last site on: its number of letters, its rate, and that towards each letter."""
    letters, alphabet = np.array([(s.states.size, s.spelling.size) for s in sites[::-1]]).T
    error = rate * np.array([site.rate for site in sites[::-1]])
    return letters.copy(), error, error / (alphabet - 1)


def _fits_butterflies(letters: Integers) -> bool:
    return letters.size >= butterflies.FIRST_SITES and bool((letters == 2).all())


def single_changes(sites: Sequence[Site], rate: float, *, balanced: bool = False) -> Product:
    """The inflow of Crow and Kimura's model: one site changes at a time."""
    letters, _, rates = _evenly(sites, rate)
    if sites[0].mutation.is_even and _fits_butterflies(letters):
        return lambda out, weight, x: butterflies.flip_binary(
            out, weight * x, rates.astype(x.dtype)
        )
    generators = (rate * site.generator(balanced=balanced) for site in sites)
    blocks = _merged((each - np.diag(each.diagonal()) for each in generators), kronecker_sum)

    def product(out: Floats, weight: Floats, x: Floats) -> None:
        out.fill(0)
        before, spare, x = 1, np.empty_like(x), weight * x
        for block in blocks:
            out += _along(block, x, before, spare)
            before *= len(block)

    return product


def kronecker_product(sites: list[Floats], *, even: bool = False) -> Product:
    """One matrix along each site. If they are `even`, each has one value off its diagonal."""
    close, rest = np.ones((1, 1)), list(sites)
    while rest and len(close) < butterflies.GROUP and len(close) * len(rest[-1]) <= CLOSE:
        close = _kron(rest.pop(), close)
    rest = rest if even else _merged(rest, _kron, 4)
    letters = np.array([len(site) for site in rest[::-1]], np.int64)
    fours = len(close) % butterflies.GROUP == 0 and (letters == 4).all()
    if len(close) < butterflies.GROUP or letters.prod() < 8 or not (even or fours):
        return _by_blas(_merged(sites, _kron))
    entries = np.array([np.resize(site[:4], 16) for site in rest[::-1]])

    def product(out: Floats, weight: Floats, x: Floats) -> None:
        columns = np.ascontiguousarray(close.T, x.dtype)
        butterflies.mutate_any(out, weight, x, columns, letters, entries.astype(x.dtype))

    return product


def _by_blas(blocks: list[Floats]) -> Product:
    def product(out: Floats, weight: Floats, x: Floats) -> None:
        # The blocks write to the two arrays in turn, and the last of them to `out`.
        source, target = (out, np.empty_like(x))[:: -1 if len(blocks) % 2 else 1]
        np.multiply(weight, x, out=source)
        before = 1
        for block in blocks:
            source, target = _along(block, source, before, target), source
            before *= len(block)

    return product


def _merged(sites: Iterable[Floats], merge: Callable[..., Any], most: int = BLOCK) -> list[Floats]:
    blocks: list[Floats] = []
    for site in reversed(list(sites)):
        fits = blocks and len(site) * len(blocks[-1]) <= most
        blocks.append(merge(site, blocks.pop()) if fits else site)
    return blocks[::-1]


def _kron(left: Floats, right: Floats) -> Floats:
    """`np.kron`, in a fraction of its time."""
    return (left[:, None, :, None] * right[:, None]).reshape(len(left) * len(right), -1)


def _along(block: Floats, x: Floats, before: int, out: Floats) -> Floats:
    block = block.astype(x.dtype, copy=False)
    if before * len(block) == x.size:
        np.matmul(x.reshape(before, -1), block.T, out=out.reshape(before, -1))
    else:
        shape = (before, len(block), -1)
        np.matmul(block, x.reshape(shape), out=out.reshape(shape))
    return out
