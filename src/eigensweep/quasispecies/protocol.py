"""What a kind of landscape has to offer. Each kind is a folder, and knows no other."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Protocol, runtime_checkable

import xarray as xr
from numpy.typing import ArrayLike, NDArray

from eigensweep.arrays import Floats
from eigensweep.errors import InputError, check_kind
from eigensweep.quasispecies.heredity import Heredity
from eigensweep.quasispecies.limits import Convention
from eigensweep.spelling import option


@dataclass(frozen=True)
class ScanOptions:
    """The options of `scan`."""

    commonest: int = 5
    distribution: bool = False
    spectral_gap: bool = False
    resolve_rare: bool | None = None

    def refuse(self, kind: str, allowed: Sequence[str]) -> None:
        """Refuse any option that is set, and not `allowed` for this kind of landscape."""
        for field in fields(self):
            if field.name not in allowed and getattr(self, field.name) != field.default:
                raise InputError(
                    f"{option(field.name)}: is no option for {kind}: give a SequenceLandscape."
                )


class CourseOptions(NamedTuple):
    """The options of `evolve`."""

    start: str | ArrayLike
    discrete: bool
    distribution: bool


class Transition(NamedTuple):
    rate: float
    kind: str
    slope: float = math.nan
    before: str = ""
    after: str = ""


class Types(NamedTuple):
    """The types that a population is counted in, at one mutation rate. Arrays are flat."""

    fitness: Floats
    distance: NDArray[Any]
    """The Hamming distance from the master."""
    shape: tuple[int, ...]
    mutate: Callable[[Floats], Floats]
    """Frequencies after one copying. What their sum loses is lethal offspring of no listed type."""


class MasterColumn(NamedTuple):
    """What perturbation theory needs of the model's matrix Q, with l the master."""

    column: Floats
    lead: Floats
    """Qₗₗ - Qᵢᵢ."""
    distance: NDArray[Any]


@runtime_checkable
class Landscape(Protocol):
    """Fitness and mutation on sequences, with the solver that suits them.

    `scan`, `evolve` and `find_transitions` take any subclass.

    Attributes
    ----------
    length
        The number of sites.

    Examples
    --------
    >>> from eigensweep.quasispecies import Landscape, landscapes
    >>> isinstance(landscapes.single_peak(10), Landscape)
    True
    """

    fastest: float = 1.0
    """The greatest chance that a letter is miscopied, per unit of mutation rate."""

    @property
    def length(self) -> int:
        """The number of sites."""

    @abstractmethod
    def equilibria(
        self, mutation_rate: ArrayLike, convention: Convention, options: ScanOptions
    ) -> xr.Dataset:
        """The variables of `scan`, along `mutation_rate`, which `mutation.check_rates` checks."""

    def course(
        self, rate: float, times: Floats, convention: Convention, options: CourseOptions
    ) -> xr.Dataset:
        """The variables of `evolve`, along `time`."""

    def transitions(self, scanned: xr.Dataset) -> list[Transition]:
        """The transitions within the range of a scan, in any order."""

    def types(self, rate: float) -> Types | None:
        """The types of a population, unless they are too many to list."""
        return None

    def heredity(self, rate: float) -> Heredity:
        """The landscape as one individual meets it, for `wright_fisher`."""
        raise InputError("landscape: describes no individuals: give it a method `heredity`.")

    def master_column(self, rate: float, convention: Convention) -> MasterColumn:
        """The terms of `compare_perturbation`."""
        raise InputError(
            "landscape: has no perturbation theory: give a SequenceLandscape or a ClassLandscape."
        )


def check_landscape(landscape: object) -> None:
    if not isinstance(landscape, Landscape) and hasattr(landscape, "heredity"):
        raise InputError("landscape: has no exact solver: use scan_finite or wright_fisher.")
    check_kind(landscape, Landscape, "landscape", "a landscape, such as a SequenceLandscape")


def check_scan(fits: bool) -> None:
    if not fits:
        raise InputError(
            "scanned: is no scan of this landscape: give what scan gave for this landscape."
        )
