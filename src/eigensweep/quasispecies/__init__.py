"""Eigen's quasispecies model: landscapes, equilibria and error thresholds.

The names of `eigensweep.linalg`, which solve the model for any matrix, are offered here too.
"""

import lazy_loader

from eigensweep import linalg

_load, _, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted([*_names, *linalg.__all__])


def __getattr__(name: str) -> object:
    return getattr(linalg, name) if name in linalg.__all__ else _load(name)


def __dir__() -> list[str]:
    return __all__
