"""Mutation on the full sequence space, as a product that never forms the matrix."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.quasispecies.sequences import butterflies
from eigensweep.quasispecies.sequences.genotypes import Genotypes

BLOCK = 20  # neighbouring sites are merged into dense blocks of up to this size
CLOSE = 32  # letters that lie closer together would not fill the kernels' vectors

Product = Callable[[Floats, Floats, Floats], None]
"""`product(out, weight, x)` sets out = M(weight·x)."""


def site_changes(landscape: Genotypes) -> list[Floats]:
    """For each site that varies, the chances of its changes per unit of mutation rate."""
    given = landscape.substitution
    return [
        rate * ((1 - np.eye(size)) / (size - 1) if given is None else given)
        for size, rate in zip(landscape.fitness.shape, landscape.site_rates, strict=True)
        if size > 1
    ]


def copying(landscape: Genotypes, rate: float) -> Product:
    """M, in which all sites are miscopied independently."""
    letters, error = _from_the_last_site(landscape, rate)
    if _fits_butterflies(letters):
        odds, exact = error / (1 - error), float(np.prod(1 - error))
        return lambda out, weight, x: butterflies.mutate_binary(out, weight, x, odds, exact)
    if landscape.substitution is None:
        return _copying_evenly(letters, error)
    sites = [rate * each + np.diag(1 - rate * each.sum(axis=0)) for each in site_changes(landscape)]
    return kronecker_product(sites)


def _from_the_last_site(landscape: Genotypes, rate: float) -> tuple[Integers, Floats]:
    """The number of letters and the mutation rate of each site that varies."""
    varies = np.flatnonzero(landscape.site_rates)[::-1]
    return np.array(landscape.fitness.shape)[varies], rate * landscape.site_rates[varies]


def _fits_butterflies(letters: Integers) -> bool:
    return letters.size >= butterflies.FIRST_SITES and bool((letters == 2).all())


def _copying_evenly(letters: Integers, error: Floats) -> Product:
    """M if all wrong letters are as likely, with the sites given from the last one on."""
    spread = error / (letters - 1)
    keep = 1 - error - spread
    close = np.count_nonzero(np.cumprod(letters) <= CLOSE)
    block = np.ones((1, 1))
    for site in range(close):
        block = np.kron(keep[site] * np.eye(letters[site]) + spread[site], block)

    def product(out: Floats, weight: Floats, x: Floats) -> None:
        _along(block, weight * x, x.size // len(block), out)
        butterflies.mutate_any(out, len(block), letters[close:], keep[close:], spread[close:])

    return product


def single_changes(landscape: Genotypes, rate: float) -> Product:
    """The inflow of Crow and Kimura's model: one site changes at a time. Its weights are 1."""
    letters, rates = _from_the_last_site(landscape, rate)
    if _fits_butterflies(letters):
        return lambda out, _weight, x: butterflies.flip_binary(out, x, rates.astype(x.dtype))
    blocks = _merged([rate * each for each in site_changes(landscape)], _kronecker_sum)

    def product(out: Floats, _weight: Floats, x: Floats) -> None:
        out.fill(0)
        before, spare = 1, np.empty_like(x)
        for block in blocks:
            out += _along(block, x, before, spare)
            before *= len(block)

    return product


def kronecker_product(sites: Iterable[Floats]) -> Product:
    """The product that applies one matrix along each site."""
    blocks = _merged(sites, np.kron)

    def product(out: Floats, weight: Floats, x: Floats) -> None:
        # The blocks write to the two arrays in turn, and the last of them to `out`.
        source, target = (out, np.empty_like(x))[:: -1 if len(blocks) % 2 else 1]
        np.multiply(weight, x, out=source)
        before = 1
        for block in blocks:
            source, target = _along(block, source, before, target), source
            before *= len(block)

    return product


def _merged(sites: Iterable[Floats], merge: Callable[..., Any]) -> list[Floats]:
    blocks: list[Floats] = []
    for site in reversed(list(sites)):
        fits = blocks and len(site) * len(blocks[-1]) <= BLOCK
        blocks.append(merge(site, blocks.pop()) if fits else site)
    return blocks[::-1]


def _kronecker_sum(left: Floats, right: Floats) -> Floats:
    return np.kron(left, np.eye(len(right))) + np.kron(np.eye(len(left)), right)


def _along(block: Floats, x: Floats, before: int, out: Floats) -> Floats:
    block = block.astype(x.dtype, copy=False)
    if before * len(block) == x.size:
        np.matmul(x.reshape(before, -1), block.T, out=out.reshape(before, -1))
    else:
        shape = (before, len(block), -1)
        np.matmul(block, x.reshape(shape), out=out.reshape(shape))
    return out
