"""The laws that were found, with their evidence and the data that they rest on."""

import math
from typing import Any

import xarray as xr

from eigensweep.discovery.results.report import caveats, headline, sections
from eigensweep.discovery.results.storage import from_dataset
from eigensweep.tables.markdown import escape, markdown_table


def write(result: xr.Dataset) -> str:
    found = from_dataset(result)
    parts = [f"# {escape(headline(found))}\n"]
    for title, facts in sections(found):
        parts.append(f"## {escape(title)}\n\n{markdown_table(('', ''), facts)}")
    return "\n".join(parts + [f"{escape(caveat)}\n" for caveat in caveats(found)])


def summarise(result: xr.Dataset) -> dict[str, Any]:
    """A row of the table that compares variants. Of several laws, the weakest gives the numbers."""
    laws = from_dataset(result).laws
    return {
        "laws": len(laws),
        "formula": "; ".join(map(str, laws)),
        "kind": "; ".join(law.kind + ", empirical" * law.empirical for law in laws),
        "p_value": max((law.p_value for law in laws), default=math.nan),
        "tightness": max((law.tightness for law in laws), default=math.nan),
    }
