"""All claims, examined, as one dataset."""

import math

import xarray as xr

from eigensweep.arrays import Labelled, flags, labelled
from eigensweep.progress import track
from eigensweep.streams import stream
from eigensweep.validation.claims import eigen, generalised, iras
from eigensweep.validation.claims.claim import Check, ClaimVerdict

PUBLICATIONS = {
    "Teichner, Meir and Margaliot": iras.CLAIMS,
    "Kozyrev": (*eigen.CLAIMS, *generalised.CLAIMS),
}
NO_CHECK = Check("", "", math.nan, math.nan)


def ledger(seed: int = 0) -> xr.Dataset:
    """One row per claim. The `further_` variables hold what is sharper, or true in its place."""
    sources = [source for source, claims in PUBLICATIONS.items() for _ in claims]
    claims = [claim for claims in PUBLICATIONS.values() for claim in claims]
    found = [claim.examine(stream(seed, "claim", claim.name)) for claim in track(claims, "claims")]
    further = [check.sharper or check.instead or NO_CHECK for check in found]
    return xr.Dataset(
        {
            "publication": labelled("claim", sources, "authors of the claim"),
            "verdict": flags("claim", [c.verdict for c in found], "verdict", ClaimVerdict),
            "figure": labelled("claim", [c.figure for c in claims], "default figure that shows it"),
        }
        | _columns("", found)
        | _columns("further_", further),
        {"claim": labelled("claim", [claim.name for claim in claims], "place in the publication")},
    )


def _columns(prefix: str, checks: list[Check]) -> dict[str, Labelled]:
    meanings = {
        "statement": "what is claimed",
        "quantity": "what was measured",
        "measured": "measured departure from the statement",
        "tolerance": "largest departure at which the statement holds",
    }
    return {
        prefix + name: labelled("claim", [getattr(check, name) for check in checks], meaning)
        for name, meaning in meanings.items()
    }
