"""What `eigensweep quasispecies` prints."""

import json
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from eigensweep.quasispecies.extinction import describe_fate

COLUMNS = {
    "mean_fitness": "mean fitness",
    "log_mean_fitness": "ln(mean fitness)",
    "mutation_load": "load",
    "offspring": "offspring",
    "master_frequency": "master",
    "wildtype_frequency": "wild type",
    "mean_distance": "distance",
    "entropy": "entropy",
    "most_frequent": "commonest",
    "spectral_gap": "gap",
}
LONGEST_NAME = 40
LISTED_TRANSITIONS = 12


def as_json(result: xr.Dataset, *, by_site: bool) -> str:
    """Variables along the sequence are large, and printed only if asked for."""
    if not by_site:
        result = result.drop_dims(["site", "letter", "codon"], errors="ignore")
    names = [*result.coords, *(name for name in result.data_vars if "transition" not in str(name))]
    document = {name: _plain(result[name]) for name in names}
    document |= {name: _plain(value) for name, value in result.attrs.items()}
    document |= {"status": _statuses(result), "notes": result.notes.splitlines()}
    if "threshold" in result:
        document["transitions"] = _transitions(result)
    return json.dumps(document, allow_nan=False)


def as_text(result: xr.Dataset) -> str:
    is_extreme = "site" in result.dims and (abs(result.log_mean_fitness) > 50).any()
    hidden = {"mean_fitness" if is_extreme else "log_mean_fitness"}
    if len(result.master) > LONGEST_NAME and "site" in result.dims:
        hidden.add("most_frequent")
    shown = {label: result[name] for name, label in COLUMNS.items() if name in set(result) - hidden}
    table = pd.DataFrame({"rate": result.mutation_rate} | shown)
    if result.status.any():
        table["status"] = _statuses(result)
    lines = [
        result.notes,
        _master(result),
        "",
        table.to_string(index=False, float_format="{:.7g}".format, na_rep="-"),
    ]
    findings = _describe(result) if "threshold" in result and table.rate.nunique() > 1 else []
    if "fecundity" in result:
        fate = describe_fate(result.extinction_rate.item(), 6)
        findings.append(
            f"If the master has {result.fecundity.item():g} offspring, the population {fate}."
        )
    return "\n".join([*lines, *[""] * bool(findings), *findings])


def _master(result: xr.Dataset) -> str:
    if "site" not in result.dims:
        return f"Of {result.genotypes:,} genotypes, the master, the fittest, is {result.master}."
    text = "The master has the fittest letter at every site"
    if len(result.master) <= LONGEST_NAME:
        text += f", {result.master}"
    if "wildtype" in result.attrs:
        apart = sum(
            ours != theirs for ours, theirs in zip(result.master, result.wildtype, strict=True)
        )
        text += (
            f", and differs from the wild type at {apart:,}" if apart else ": it is the wild type"
        )
    return f"{text}. Load and distance are reckoned from it."


def _describe(result: xr.Dataset) -> list[str]:
    transitions = [each for each in _transitions(result) if each["kind"] != "extinction"]
    leader = "letter" if "site" in result.dims else "genotype"
    lines = [
        f"At rate {each['rate']:.6g} "
        + (
            f"the commonest {leader} changes from {each['before']} to {each['after']}."
            if each["kind"] == "takeover"
            else "there is a threshold: the mean distance changes fastest."
        )
        for each in transitions
    ]
    if "site" in result.dims and len(lines) > LISTED_TRANSITIONS:
        lines[LISTED_TRANSITIONS:] = [f"--json and --out list all {len(lines):,} such changes."]
    kinds = {each["kind"] for each in transitions}
    if "threshold" not in kinds and "site" not in result.dims:
        lines.append("There is no threshold in this range of rates.")
    if "takeover" not in kinds:
        lines.append("The commonest genotype does not change.")
    return lines


def _statuses(result: xr.Dataset) -> list[str]:
    return [result.status.flag_meanings.split()[code] for code in result.status.to_numpy()]


def _transitions(result: xr.Dataset) -> list[dict[str, Any]]:
    keys = ("rate", "kind", "slope", "before", "after")
    rows = zip(*(_plain(result[f"transition_{key}"]) for key in keys), strict=True)
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _plain(values: Any) -> Any:
    """Python's own values, with None for NaN and for what overflows."""
    array = np.asarray(values)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        array = np.where(np.isfinite(array), array.astype(object), np.array(None))
    return array.tolist()
