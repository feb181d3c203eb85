"""The laws that were found, with their evidence and the data that they rest on."""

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
