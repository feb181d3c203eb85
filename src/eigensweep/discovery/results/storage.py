"""A discovery as an xarray Dataset, and back.

Laws and leads share the dimension `law`. What differs in length between them is one long list,
whose `*_law` variable says to which law each entry belongs.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import xarray as xr

from eigensweep.arrays import Labelled, labelled
from eigensweep.discovery.expressions.formulas import parse, symbol, written
from eigensweep.discovery.relation import Constant, Drift, Kind
from eigensweep.discovery.results.law import Law, LawNetwork, Trace
from eigensweep.discovery.results.record import Record
from eigensweep.errors import InputError

_PER_LAW = {
    "kind": (str, "identity, conserved, regulated or drifting for a law; any other is a lead"),
    "empirical": (bool, "whether the form is a stand-in that holds over the measured range"),
    "reason": (str, "why it is no law, or only an empirical one"),
    "p_value": (float, "chance of as tight a relation among unrelated series"),
    "tightness": (float, "spread of g on the data over that on the surrogates"),
    "plain_tightness": (float, "tightness without the adversary"),
    "held_out": (bool, "whether the tightness is out of sample"),
    "adversary": (str, "how the adversarial iteration ended"),
    "scatter": (float, "standard deviation of g about its levels"),
    "rows_used": (int, "rows on which g can be computed"),
}
_PER_TERM = {
    "coefficients": ("coefficient", "coefficient"),
    "errors": ("coefficient_error", "standard error of the coefficient"),
    "plain_coefficients": ("plain_coefficient", "coefficient without the adversary"),
}
_TRACE = {
    "time": "time",
    "trajectory": "number of the trajectory",
    "value": "g",
    "departure": "departure of g from its level",
    "surrogate_departure": "the same for a surrogate",
    "broken": "1 if the row breaks the law",
}


def to_dataset(found: Record) -> xr.Dataset:
    laws = found.laws + found.leads
    variables = {
        name: labelled("law", np.array([getattr(law, name) for law in laws], dtype=kind), meaning)
        for name, (kind, meaning) in _PER_LAW.items()
    }
    variables["formula"] = labelled("law", np.array(list(map(str, laws)), dtype=str), "g")
    extras: dict[str, list[Any]] = {
        "network": [law.network and law.network.to_dict() for law in laws],
        "drift": [law.drift and asdict(law.drift) for law in laws],
        "constants": [{name: asdict(c) for name, c in law.constants.items()} for law in laws],
    }
    for name, parts in extras.items():
        texts = np.array(list(map(json.dumps, parts)), dtype=str)
        variables[name] = labelled("law", texts, f"the {name} as JSON, or null")

    def add(dim: str, name: str, parts: Iterable[Iterable[Any]], kind: type, meaning: str) -> None:
        variables.update(_ragged(dim, name, [list(part) for part in parts], kind, meaning))

    add("term", "term_name", (law.coefficients for law in laws), str, "term")
    codes = (_encoded(law, found.columns) for law in laws)
    add("term", "term_code", codes, str, "term, with c0, c1, ... for the columns")
    for field, (name, meaning) in _PER_TERM.items():
        add("term", name, (getattr(law, field).values() for law in laws), float, meaning)
    add("orbit", "orbit_name", (law.levels for law in laws), str, "trajectory")
    add("orbit", "level", (law.levels.values() for law in laws), float, "level of g")
    add("size", "size_terms", (law.scores for law in laws), int, "number of terms")
    add("size", "distance", (law.scores.values() for law in laws), float, "least distance")
    broken = (map(json.dumps, law.broken_rows) for law in laws)
    add("breach", "broken_row", broken, str, "label of a row that breaks the law, as JSON")
    for name, meaning in _TRACE.items():
        add("trace", f"trace_{name}", (getattr(law.trace, name) for law in laws), float, meaning)
    if found.preview is not None:
        meaning = "time, number of the trajectory and the first columns, on some rows"
        variables["preview"] = labelled("preview_column preview_row", found.preview, meaning)
    apart = ("laws", "leads", "preview")
    summary = {f.name: getattr(found, f.name) for f in fields(found) if f.name not in apart}
    return xr.Dataset(variables, attrs={"discovery": json.dumps(summary)})


def from_dataset(stored: xr.Dataset, place: str = "result") -> Record:
    if "discovery" not in stored.attrs:
        raise InputError(f"{place}: holds no discovery: give a file that `discover` wrote.")
    summary = _with_tuples(json.loads(stored.attrs["discovery"]))
    stored = stored.load()
    laws = [_law(stored, at, summary) for at in range(stored.sizes["law"])]
    return Record(
        laws=tuple(law for law in laws if law.kind.is_law),
        leads=tuple(law for law in laws if not law.kind.is_law),
        preview=stored["preview"].to_numpy() if "preview" in stored else None,
        **summary,
    )


def _ragged(
    dim: str, name: str, parts: list[list[Any]], kind: type, meaning: str
) -> dict[str, Labelled]:
    owners = np.repeat(np.arange(len(parts)), np.array([len(part) for part in parts], dtype=int))
    return {
        f"{dim}_law": labelled(dim, owners, "position of the law that this entry belongs to"),
        name: labelled(dim, np.array([item for part in parts for item in part], kind), meaning),
    }


def _encoded(law: Law, columns: Sequence[str]) -> list[str]:
    """Terms in plain names, since a column's own may be any text."""
    codes = {symbol(name): symbol(f"c{at}") for at, name in enumerate(columns)}
    return [written(term.xreplace(codes)) for term in law.terms]


def _law(stored: xr.Dataset, at: int, summary: dict[str, Any]) -> Law:
    def own(name: str) -> list[Any]:
        owners = stored[f"{stored[name].dims[0]}_law"].to_numpy()
        return stored[name].to_numpy()[owners == at].tolist()

    def paired(keys: str, values: str) -> dict[Any, Any]:
        return dict(zip(own(keys), own(values), strict=True))

    codes = {f"c{position}": symbol(name) for position, name in enumerate(summary["columns"])}
    names = {symbol(code): name for code, name in codes.items()}
    values = {name: kind(stored[name].values[at]) for name, (kind, _) in _PER_LAW.items()}
    values |= {field: paired("term_name", name) for field, (name, _) in _PER_TERM.items()}
    values["kind"] = Kind(values["kind"])
    extras = ("network", "drift", "constants")
    weights, course, constants = (json.loads(str(stored[name].values[at])) for name in extras)
    network = weights and LawNetwork.from_dict(weights)
    terms = (parse(code, list(codes), "term").xreplace(names) for code in own("term_code"))
    is_network = network and own("term_name") == [str(network.term)]
    return Law(
        terms=(network.term,) if is_network else tuple(terms),
        network=network,
        drift=course and Drift(**course),
        constants={name: Constant(**parts) for name, parts in constants.items()},
        clock=(summary["time"], summary["trajectory"]),
        levels=paired("orbit_name", "level"),
        scores=paired("size_terms", "distance"),
        broken_rows=tuple(map(json.loads, own("broken_row"))),
        trace=Trace(*(np.array(own(f"trace_{name}")) for name in _TRACE)),
        **values,
    )


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(value) if isinstance(value, list) else value
