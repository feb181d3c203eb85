"""What a discovery consists of, for those who print and store it."""

from dataclasses import dataclass
from typing import Any

from eigensweep.arrays import Floats
from eigensweep.discovery.results.law import Law


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    laws: tuple[Law, ...]
    leads: tuple[Law, ...]
    """Where there is no law: the best few formulas, each with the `reason` why it is none."""
    columns: tuple[str, ...]
    time: str | None
    trajectory: tuple[str, ...]
    rows: int
    trajectories: int
    columns_set_aside: dict[str, str]
    rows_set_aside: dict[str, tuple[Any, ...]]
    row_name: str
    """What the labels of rows are: a file's "line", or a table's "row"."""
    tiers: dict[str, int]
    """The sets of terms that were searched, and their sizes."""
    known: tuple[str, ...]
    significance: float
    seed: int
    notes: tuple[str, ...]
    hints: tuple[str, ...] = ()
    """What another option would find."""
    is_dated: bool = False
    """Whether the times were dates, and are counted in days from the first."""
    preview: Floats | None = None
    """For the figure, if there is no law: rows of time, trajectory and the first columns."""
