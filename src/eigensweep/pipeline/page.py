"""A study's page in the report: its table, its parameters and its provenance."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import netCDF4
from markdown_it import MarkdownIt

LONGEST_LIST = 12
STYLE = """
body { font: 14px/1.45 system-ui, sans-serif; margin: 1.5em; }
table { border-collapse: collapse; margin-bottom: 1.5em; }
th, td { border-bottom: 1px solid #ccc; padding: 0.3em; text-align: left; vertical-align: top; }
"""


def page(result: Path, table: Path | None = None) -> str:
    with netCDF4.Dataset(result) as stored:
        attributes = dict(stored.__dict__)
    # Raw HTML is off, so users' text stays text. Links and images would lead out of the report.
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    markdown.add_render_rule("link_open", lambda *_: "")
    markdown.add_render_rule("link_close", lambda *_: "")
    provenance = {key: attributes.get(key) for key in ("seed", "code_digest", "format_version")}
    for key in ("input_sha256", "library_versions"):
        provenance |= json.loads(attributes.get(key, "{}"))
    title = escape(result.name)
    return "\n".join(
        [
            f'<!doctype html><meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>',
            markdown.render(table.read_text(encoding="utf-8")) if table else "",
            _listing(f"Parameters of {title}", json.loads(attributes["spec"])),
            _listing("Provenance", provenance),
        ]
    )


def _listing(heading: str, entries: Mapping[str, Any]) -> str:
    rows = (f"<tr><th>{escape(key)}<td>{escape(_brief(value))}" for key, value in entries.items())
    return f"<h2>{heading}</h2><table>{''.join(rows)}</table>"


def _brief(value: Any) -> str:
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        return f"{value[0]}, {value[1]}, …, {value[-1]} ({len(value):,} values)"
    return str(value)
