"""The report: one HTML page with every study's figures, table, parameters and provenance."""

import base64
import json
import zipfile
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import netCDF4
from markdown_it import MarkdownIt

from eigensweep.bundle import ROOT
from eigensweep.config import Config
from eigensweep.io.atomic import replacing
from eigensweep.pipeline.jobs import Job
from eigensweep.pipeline.status import StudyStatus, survey
lazy from eigensweep.figures.rendering import render, save_figure
lazy from eigensweep.figures.settings import FigureSettings
lazy from eigensweep.io.netcdf import open_result

TEMPLATE = ROOT / "workflow" / "report" / "report.html"
PICTURES = {".png": "image/png", ".svg": "image/svg+xml"}
LONGEST_LIST = 12


def write_report(config: Config, path: Path) -> None:
    """Write the page, or a zip file that holds it. It shows only what is fresh."""
    topic_of = {study.name: study.spec.topic for study in config.studies}
    topics: dict[str, list[StudyStatus]] = {}
    for study in survey(config):
        topics.setdefault(topic_of[study.name], []).append(study)
    contents, sections = [], []
    for topic, studies in topics.items():
        contents.append(f"<h2>{escape(topic)}</h2>")
        sections.append(contents[-1])
        for study in studies:
            contents.append(f'<a href="#{study.name}">{study.name}</a>')
            sections.append(_section(study, config.settings.results))
    page = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        contents="\n".join(contents), sections="\n".join(sections)
    )
    with replacing(path) as partial:
        if path.suffix == ".zip":
            with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"{path.stem}/report.html", page)
        else:
            partial.write_text(page, encoding="utf-8")


def _section(study: StudyStatus, folder: Path) -> str:
    def fresh(stage: str) -> list[Job]:
        return [s.job for s in study.jobs if s.job.stage == stage and s.state == "fresh"]

    parts = [f'<section id="{study.name}"><h3>{study.name}</h3>']
    if study.state != "fresh":
        parts.append(f"<p>Not all of this study is built: {escape(study.reason)}</p>")
    parts += (_figure(job, folder) for job in fresh("figure"))
    parts += (_table(folder / job.outputs[0]) for job in fresh("table"))
    parts += (_provenance(folder / job.outputs[0]) for job in fresh("result"))
    return "\n".join([*parts, "</section>"])


def _figure(job: Job, folder: Path) -> str:
    *files, caption = (folder / output for output in job.outputs)
    stored = {file.suffix: file for file in files}
    suffix = next((suffix for suffix in PICTURES if suffix in stored), None)
    picture = stored[suffix].read_bytes() if suffix else _drawn(job, folder)
    source = f"data:{PICTURES[suffix or '.png']};base64,{base64.b64encode(picture).decode()}"
    text = escape(caption.read_text(encoding="utf-8"))
    return (
        f'<figure><img src="{source}" alt="{job.name}">'
        f"<figcaption><b>{job.name}.</b> {text}</figcaption></figure>"
    )


def _drawn(job: Job, folder: Path) -> bytes:
    """A PNG of a figure that is stored only in formats which a browser cannot embed."""
    with open_result(folder / job.needs[0].outputs[0]) as result, TemporaryDirectory() as scratch:
        figure, _ = render(job.modules[0], result, FigureSettings.model_validate({}))
        save_figure(figure, Path(scratch, "figure"), ".png")
        return Path(scratch, "figure").read_bytes()


def _table(path: Path) -> str:
    # Raw HTML is off, so users' text stays text. Links and images would lead out of the report.
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    markdown.add_render_rule("link_open", lambda *_: "")
    markdown.add_render_rule("link_close", lambda *_: "")
    return f'<div class="table">{markdown.render(path.read_text(encoding="utf-8"))}</div>'


def _provenance(result: Path) -> str:
    with netCDF4.Dataset(result) as stored:
        attributes = dict(stored.__dict__)
    origin = {k: v for k, v in attributes.items() if k in ("seed", "code_digest", "format_version")}
    for key in ("input_sha256", "library_versions"):
        origin |= json.loads(attributes.get(key, "{}"))
    listings = "".join(map(_listing, (json.loads(attributes["spec"]), origin)))
    summary = f"<summary>Parameters and provenance of {result.name}</summary>"
    return f"<details>{summary}{listings}</details>"


def _listing(entries: Mapping[str, Any]) -> str:
    rows = (f"<tr><th>{escape(key)}<td>{escape(_brief(value))}" for key, value in entries.items())
    return f"<table>{''.join(rows)}</table>"


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_brief(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        return f"{value[0]}, {value[1]}, …, {value[-1]} ({len(value):,} values)"
    return str(value)
