"""`eigensweep status`: what is fresh, stale, running or failed."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

lazy from eigensweep.config import load_config
lazy from eigensweep.pipeline.status import survey

COLOURS = {"fresh": "green", "stale": "yellow", "running": "cyan", "failed": "red"}


def status(
    config: Annotated[Path | None, typer.Argument(help="By default, the default studies.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Say which studies are fresh, stale, running or failed, and why. Nothing is written."""
    studies = survey(load_config([config] if config else []))
    counts = {study.name: Counter(str(each.state) for each in study.jobs) for study in studies}
    if as_json:
        described = {
            study.name: {
                "state": study.state,
                "reason": study.reason,
                "jobs": {state: counts[study.name][state] for state in COLOURS},
            }
            for study in studies
        }
        print(json.dumps({"studies": described}, indent=2))
        return

    width = max(len(study.name) for study in studies)
    for study in studies:
        jobs = counts[study.name]
        state = typer.style(study.state, fg=COLOURS[study.state])
        details = [f"{jobs['fresh']} of {jobs.total()} jobs done"]
        details += (f"{jobs[kind]} {kind}" for kind in ("running", "failed") if jobs[kind])
        reason = study.reason.removeprefix(f"studies.{study.name}: ")
        account = f"{' ' * (9 - len(study.state))}{', '.join(details)}: {reason}"
        typer.echo(f"{study.name:{width}}  {state}{'' if study.state == 'fresh' else account}")
