"""The claims ledger, with one table per publication."""

import xarray as xr

from eigensweep.tables.markdown import markdown_table

HEADER = ("Where", "Claim", "What was measured", "Measured", "Tolerance", "Figure", "Verdict")
INTRODUCTION = """\
# Claims

A claim is confirmed when its measured departure is within the tolerance, and sharpened when a
stronger statement holds too. A row marked ↳ is that stronger statement, or what we found in the
claim's place. Figures are those of the default studies, in `figures/`.
"""


def write(result: xr.Dataset) -> str:
    result = result.load()
    sections = [INTRODUCTION]
    for publication in dict.fromkeys(result.publication.to_numpy()):
        claims = result.claim[result.publication == publication]
        rows = [row for claim in claims for row in _rows(result.sel(claim=claim))]
        sections.append(f"## {publication}\n\n{markdown_table(HEADER, rows, digits=2)}")
    return "\n".join(sections)


def _rows(claim: xr.Dataset) -> list[list[object]]:
    def check(prefix: str) -> list[object]:
        names = ("statement", "quantity", "measured", "tolerance")
        return [claim[prefix + name].item() for name in names]

    verdict = claim.verdict.flag_meanings.split()[claim.verdict.item()].replace("_", " ")
    rows = [[claim.claim.item(), *check(""), claim.figure.item() or None, verdict]]
    if claim.further_statement.item():
        holds = claim.further_measured <= claim.further_tolerance
        rows.append(["↳", *check("further_"), "", "holds" if holds else "does not hold"])
    return rows
