"""A discovery in words, for a terminal and for a notebook."""

import textwrap
from collections.abc import Sequence
from html import escape
from itertools import zip_longest
from typing import Any

import numpy as np

from eigensweep.discovery.expressions.formulas import rounded, written
from eigensweep.discovery.relation import Kind
from eigensweep.discovery.results.law import Law
from eigensweep.discovery.results.record import Record

WIDTH = 100
LISTED = 15

MEANINGS = {
    Kind.IDENTITY: "an exact identity, so one column is a duplicate or derived from the others",
    Kind.CONSERVED: "a conserved quantity",
    Kind.REGULATED: "a regulated quantity, which fluctuates about its level",
    Kind.DRIFTING: "a quantity with a moving set point, which its own past predicts",
}
ADVERSARY = {
    "stopped": "the training reached its limit of steps",
    "not needed": "the adversary has nothing to improve",
    "not converged": "the adversary did not converge, so the law is the fit that it started from",
}
STAND_IN = "It is a stand-in, which holds only over the measured range."
ONE_ORBIT = "With one trajectory, a law may hold on that orbit alone. Other starts would tell."

Section = tuple[str, list[tuple[str, str]]]


def as_text(found: Record) -> str:
    blocks = [headline(found)]
    for title, facts in sections(found):
        lines = [
            textwrap.fill(
                text,
                WIDTH,
                initial_indent=f"  {label:<14}",
                subsequent_indent=" " * 16,
                break_long_words=False,
                break_on_hyphens=False,
            )
            for label, text in facts
        ]
        blocks.append("\n".join([title, *lines]))
    return "\n\n".join(blocks + [textwrap.fill(caveat, WIDTH) for caveat in caveats(found)])


def as_html(found: Record) -> str:
    """Formulas are typeset. Whatever else holds users' text is kept from being read as such."""
    left, text = 'style="text-align: left"', 'class="tex2jax_ignore mathjax_ignore"'
    parts = [f"<p><strong>{escape(headline(found))}</strong></p>"]
    for (title, facts), law in zip_longest(sections(found), found.laws + found.leads):
        heading = rf"{title.split(':')[0]}: \({law.latex()}\)" if law else title
        facts = [("formula", str(law))] * bool(law) + facts
        rows = (f"<tr><th {left}>{k}</th><td {left}>{escape(v)}</td></tr>" for k, v in facts)
        parts.append(f"<p>{escape(heading)}</p><table {text}>{''.join(rows)}</table>")
    parts += [f"<p {text}>{escape(caveat)}</p>" for caveat in caveats(found)]
    return f"<div>{''.join(parts)}</div>"


def headline(found: Record) -> str:
    further = " further" * bool(found.known)
    if not found.laws:
        return f"Nothing established: no{further} law at the {100 * found.significance:g}% level."
    return f"{_counted(len(found.laws), f'{further} law'.strip())} established."


def sections(found: Record) -> list[Section]:
    laws = [
        (f"Law {at}{' (empirical)' * law.empirical}: {law}", law)
        for at, law in enumerate(found.laws, start=1)
    ]
    leads = [(f"Not a law: {lead}", lead) for lead in found.leads]
    described = [(title, _facts(law, found.row_name)) for title, law in laws + leads]
    return [*described, ("Data", _data(found))]


def caveats(found: Record) -> list[str]:
    if (
        found.time
        and found.trajectories == 1
        and any(law.kind is not Kind.IDENTITY for law in found.laws)
    ):
        return [ONE_ORBIT, *found.hints]
    return list(found.hints)


def _facts(law: Law, row_name: str) -> list[tuple[str, str]]:
    if not law.kind.is_law:
        return [
            (law.kind, law.reason),
            ("tightness", f"{law.tightness:.3g}, with p = {law.p_value:.2g}"),
        ]
    sample = "out of sample" if law.held_out else "in sample, for lack of rows"
    errors = [
        f"{written(term)}: {rounded(value, law.errors[name])}"
        + f" ± {law.errors[name]:.2g}" * (law.errors[name] > 0)
        for term, (name, value) in zip(law.terms, law.coefficients.items(), strict=True)
    ]
    plain = ", ".join(rounded(c, law.errors[name]) for name, c in law.plain_coefficients.items())
    remark = f"; {ADVERSARY[law.adversary]}" if law.adversary in ADVERSARY else ""
    facts = [
        ("what", MEANINGS[law.kind]),
        ("p-value", f"{law.p_value:.2g}"),
        ("level", _levels(law)),
        ("tightness", f"{law.tightness:.3g} of the surrogates' spread, {sample}"),
        ("coefficients", ", ".join(errors)),
        ("no adversary", f"{plain}, with tightness {law.plain_tightness:.3g}{remark}"),
        ("rows", f"{law.rows_used:,}, {_broken(law, row_name)}"),
    ]
    if law.network and law.expression == law.network.term:
        facts[4:6] = [("no adversary", f"tightness {law.plain_tightness:.3g}{remark}")]
    elif len(law.terms) == 1 and law.scatter:
        del facts[4:6]
    facts += [(name, str(part)) for name in ("drift", "network") if (part := getattr(law, name))]
    facts = [facts[at] for at in (0, 1, 2, 6)] if law.scatter == 0 else facts
    facts += [
        ("constant", f"{name} = {rounded(c.value, c.error)} ± {c.error:.2g} in {c.term}")
        for name, c in law.constants.items()
    ]
    return facts + [("empirical", f"{STAND_IN} {law.reason}")] * law.empirical


def _levels(law: Law) -> str:
    levels = np.array(list(law.levels.values()))
    low, high = (rounded(level + 0.0, law.scatter) for level in (levels.min(), levels.max()))
    text = low if low == high else f"from {low} to {high} on {levels.size:,} trajectories"
    return text + f", with a scatter of {law.scatter:.2g}" * (law.scatter > 0)


def _broken(law: Law, row_name: str) -> str:
    if not law.broken_rows:
        return "and none breaks it"
    return f"broken by {len(law.broken_rows):,}: {_rows(law.broken_rows, row_name)}"


def _data(found: Record) -> list[tuple[str, str]]:
    runs = _counted(found.trajectories, "trajectory", "trajectories")
    by = f" by {', '.join(found.trajectory)}" * bool(found.trajectory)
    order = f"in order of {found.time}" if found.time else "in the order given"
    facts = [
        ("columns", ", ".join(found.columns)),
        ("rows", f"{found.rows:,} in {runs}{by}, {order}"),
        ("terms", ", ".join(f"{name} ({size})" for name, size in found.tiers.items())),
    ]
    facts += [("known", law) for law in found.known]
    for reason in dict.fromkeys(found.columns_set_aside.values()):
        names = [name for name, why in found.columns_set_aside.items() if why == reason]
        facts.append(("set aside", f"{_listed(names)}: {reason}"))
    for reason, rows in found.rows_set_aside.items():
        facts.append(("set aside", f"{_rows(rows, found.row_name)}: {reason}"))
    return facts + [("note", note) for note in found.notes]


def _rows(labels: Sequence[Any], row_name: str) -> str:
    return f"{row_name}{'s' * (len(labels) > 1)} {_listed(labels)}"


def _listed(items: Sequence[Any]) -> str:
    rest = f" and {len(items) - LISTED:,} more" * (len(items) > LISTED)
    return ", ".join(map(str, items[:LISTED])) + rest


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
