"""How large a sequence space may be. It needs no numerical library."""

import math
from collections.abc import Sequence

from eigensweep.errors import InputError
from eigensweep.intervals import Interval
from eigensweep.machine import machine_bytes

SITES = Interval(1, 32, "[]", "the full sequence space takes that many sites")
LETTERS = Interval(2, 1000, "[]", "a site has that many letters")
MAX_GENOTYPES = 2**32
BYTES_PER_GENOTYPE = 72
SPARE_BYTES = 2e9
"""Memory beyond the bare need, in which a solver keeps vectors that it would else recompute."""
SHARED_SIZES = range(2**11, 2**22 + 1)
"""The sizes of space at which the rates of a dense scan share a basis."""


def solver_bytes(genotypes: int) -> float:
    return BYTES_PER_GENOTYPE * genotypes + min(SPARE_BYTES, 2000 * genotypes)


def check_space(shape: Sequence[int], place: str, *, here: bool = True) -> None:
    """Refuse a space past the limit or, if it is to be solved `here`, past this machine."""
    size = math.prod(shape)
    if size > MAX_GENOTYPES:
        raise InputError(
            f"{place}: {len(shape)} sites span about 10^{math.log10(size):.0f} genotypes, past "
            "the memory limit of 2^32 (4.3 billion): keep fewer sites or letters."
        )
    if here and solver_bytes(size) > machine_bytes():
        raise InputError(
            f"{place}: {size:,} genotypes need {solver_bytes(size) / 1e9:.0f} GB of memory, and "
            f"this machine has {machine_bytes() / 1e9:.0f} GB: keep fewer sites or letters, or "
            "use a larger machine."
        )
