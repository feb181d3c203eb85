"""What `discover` returns."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from eigensweep.discovery.expressions.formulas import written
from eigensweep.discovery.results.law import Law
from eigensweep.discovery.results.record import Record
from eigensweep.discovery.results.report import as_html, as_text, caveats
lazy from eigensweep.discovery.results.storage import from_dataset, to_dataset
lazy from eigensweep.io.netcdf import open_result, save_result

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure


class Discovery(Record):
    """The laws that were established, and what they were looked for in. It prints as a report.

    Attributes
    ----------
    laws
        Independent laws, identities first.
    leads
        Where there is no other law than identities, the best few formulas with their `reason`.
    columns, time, trajectory, columns_set_aside, rows_set_aside, notes
        How the table was read.
    hints
        What another option would find.

    Examples
    --------
    >>> from eigensweep import discover
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> found = discover(orbits)
    >>> len(found.laws), found.columns, found.trajectories
    (1, ('x', 'v'), 4)
    """

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the traces, as plain values."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "preview"}
        relations = {key: [_law_as_dict(law) for law in plain[key]] for key in ("laws", "leads")}
        return plain | relations | {"caveats": caveats(self)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)

    def to_latex(self) -> str:
        """The laws as an `align*` environment."""
        if not self.laws:
            return "% No law was established."
        lines = [
            f"g_{{{at}}} &= {law.latex()}" + r" \quad \text{(empirical)}" * law.empirical
            for at, law in enumerate(self.laws, start=1)
        ]
        return "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}"

    def to_dataset(self) -> xr.Dataset:
        return to_dataset(self)

    def save(self, path: str | Path) -> None:
        """Write a netCDF file, which `Discovery.load` reads."""
        save_result(self.to_dataset(), path)

    @staticmethod
    def load(path: str | Path) -> Discovery:
        """Read what `save`, `eigensweep discover --out` or a `discovery` study wrote."""
        with open_result(path) as stored:
            return Discovery(**vars(from_dataset(stored, str(path))))

    def plot(self) -> Figure:
        """For each law: g over time, data against surrogates, and score against terms.

        If there is none, the columns over time.
        """
        # Loaded by name, or restyling a figure would count as a change to what is computed.
        return resolve_name("eigensweep.figures:draw")(self.to_dataset())


def _law_as_dict(law: Law) -> dict[str, Any]:
    plain = {
        f.name: getattr(law, f.name)
        for f in fields(law)
        if f.name not in ("terms", "trace", "clock")
    }
    texts = {"expression": written(law.expression), "formula": str(law), "latex": law.latex()}
    plain |= {
        "constants": {name: asdict(constant) for name, constant in law.constants.items()},
        "drift": law.drift and asdict(law.drift),
        "network": law.network and asdict(law.network.training),
    }
    return texts | plain | {"variables": law.variables}
