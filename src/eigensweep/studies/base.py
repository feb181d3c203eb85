"""What a kind of study declares: its parameters, its computations and its figures.

Snakemake imports the specs at every start, so they import no numerics. They name the functions
that do the work as "module:function", and a result depends on the code of those modules alone.
"""

import math
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, model_validator
lazy import xarray as xr

from eigensweep.errors import InputError
from eigensweep.studies.fields import Spec
from eigensweep.studies.files import listed

MAX_RESULT_BYTES = 100e9
MAX_CELL_BYTES = 4e9

Axes = dict[str, tuple[Any, ...]]


class Cost(BaseModel):
    """Estimates for one cell of a sweep, which size the chunks and the cluster's requests.

    Parameters
    ----------
    seconds
        The cell's run time.
    stored_bytes
        Its size in the result, before compression.
    compressed_share
        The share of that size which compression leaves.
    working_bytes
        Memory in use while the cell is computed, and freed before the next.
    threads
        The threads that the function can use.
    weights
        For an axis whose cells differ in cost, a factor on `seconds` for each value.

    Examples
    --------
    >>> from eigensweep.studies.base import Cost
    >>> Cost(seconds=0.1, weights={"length": (1, 8)}).weights
    {'length': (1.0, 8.0)}
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    seconds: float = 1.0
    stored_bytes: float = 1e4
    compressed_share: float = 0.8
    working_bytes: float = 0.0
    threads: int = 1
    weights: dict[str, tuple[float, ...]] = {}


class Sweep(BaseModel):
    """A call `function(**axes, **arguments, **files)` that returns an xarray Dataset.

    Each axis is a dimension of that Dataset. The workflow calls the function on parts of the
    axes, so a cell must not depend on the other cells, nor the attributes and the other
    dimensions on the axes. Axes and arguments are JSON values.

    Parameters
    ----------
    function
        As "module:name".
    axes
        The values along each axis.
    arguments
        Further arguments, the same for all cells.
    files
        Arguments that are input files. Their content decides what reruns.
    uses_dataset
        Whether the function also takes the study's dataset, as `dataset`.
    loads
        Code that the function loads by its name, as "module" or "module:name".
    reader
        A function that reads the `files`, given them and the `arguments`. It is called before the
        run, so that a wrong column stops it at once.
    cost
        Of one cell.

    Examples
    --------
    >>> from eigensweep.studies.base import Sweep
    >>> axes = {"sigma": (0.3, 0.6), "sigma_bar": (0.5, 0.7, 0.9)}
    >>> sweep = Sweep(function="eigensweep.iras:stability_map", axes=axes, arguments={"epsilon": 1})
    >>> sweep.cells, sweep.compute().sizes["sigma_bar"]
    (6, 3)
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    function: str
    axes: Axes = {}
    arguments: dict[str, Any] = {}
    files: dict[str, Path | tuple[Path, ...]] = {}
    uses_dataset: bool = False
    loads: tuple[str, ...] = ()
    reader: str | None = None
    cost: Cost = Cost()

    @property
    def modules(self) -> list[str]:
        return [name.partition(":")[0] for name in (self.function, *self.loads)]

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for given in self.files.values() for path in listed(given))

    @property
    def cells(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def compute(self, dataset: xr.Dataset | None = None) -> xr.Dataset:
        extra = {"dataset": dataset} if self.uses_dataset else {}
        return resolve_name(self.function)(**self.axes, **self.arguments, **self.files, **extra)


class Study(Spec):
    """The parameters of a study. A subclass adds the fields and says what to compute.

    Attributes
    ----------
    topic
        The report's section for the study.

    Examples
    --------
    >>> from eigensweep.studies.base import Study, Sweep
    >>> from eigensweep.studies.fields import Axis
    >>> class Starts(Study):
    ...     epsilon: Axis
    ...
    ...     def sweeps(self, seed):
    ...         fixed = {"sigma": 0.3, "sigma_bar": 0.5}
    ...         function = "eigensweep.iras:stability_map"
    ...         return [Sweep(function=function, axes={"epsilon": self.epsilon}, arguments=fixed)]
    >>> Starts(epsilon={"start": 1, "stop": 2, "num": 3}).run().epsilon.values
    array([1. , 1.5, 2. ])
    """

    topic: ClassVar[str] = "Other studies"

    def dataset(self, seed: int) -> Sweep | None:
        """Data to generate first, stored as `datasets/<study>.nc`."""
        return None

    def sweeps(self, seed: int) -> list[Sweep]:
        """The computations whose variables together make up `<study>.nc`."""
        raise NotImplementedError

    def figures(self) -> dict[str, str]:
        """Modules with `draw(result)`, by name, for `figures/<study>_<name>.pdf` and the like."""
        return {}

    def table(self) -> str | None:
        """A module with `write(result)`, whose Markdown becomes `<study>.md`."""
        return None

    def summary(self) -> str:
        """A module with `summarise(result)`, whose values are a variant's row under `vary`."""
        return "eigensweep.tables.summaries"

    def run(self, seed: int = 0) -> xr.Dataset:
        """Compute the whole study in memory, without the workflow."""
        source = self.dataset(seed)
        dataset = source.compute() if source else None
        parts = [sweep.compute(dataset) for sweep in self.sweeps(seed)]
        return xr.merge(parts, join="exact", compat="equals", combine_attrs="drop_conflicts")

    def check(self) -> None:
        """Raise InputError("key: cause: remedy.") if the fields do not fit together."""

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        self.check()
        for sweep in filter(None, [self.dataset(0), *self.sweeps(0)]):
            size = sweep.cells * sweep.cost.stored_bytes
            if size > MAX_RESULT_BYTES:
                shape = " × ".join(f"{len(values)} {name}" for name, values in sweep.axes.items())
                raise InputError(
                    f"a grid of {shape} values takes {size / 1e9:,.0f} GB, and a study may store "
                    f"{MAX_RESULT_BYTES / 1e9:.0f} GB: shorten an axis or split the study."
                )
            if sweep.cost.stored_bytes > MAX_CELL_BYTES:
                raise InputError(
                    f"a part that cannot be split takes {sweep.cost.stored_bytes / 1e9:,.0f} GB, "
                    f"and the limit is {MAX_CELL_BYTES / 1e9:.0f} GB: ask for fewer values."
                )
        return self
