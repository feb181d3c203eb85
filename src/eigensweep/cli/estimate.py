"""`eigensweep estimate`: what a config costs, before anything runs."""

import json
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console
lazy from rich.table import Column, Table

lazy from eigensweep.config import load_config
lazy from eigensweep.pipeline.budget import budget
lazy from eigensweep.pipeline.planner import plan_studies


def estimate(
    config: Annotated[Path | None, typer.Argument(help="By default, the default studies.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Print each study's jobs, CPU hours, memory and disk. Nothing is run or written."""
    plans = plan_studies(load_config([config] if config else []))
    rows = {plan.name: budget([plan]) for plan in plans}
    total = budget(plans)
    if as_json:
        print(json.dumps({"studies": rows, "total": total}, indent=2))
        return

    headings = ("Jobs", "CPU hours", "Longest job (min)", "Memory/job (GB)", "Disk (GB)")
    table = Table("Study", *(Column(heading, justify="right") for heading in headings), box=None)
    for name, row in [*rows.items(), ("all studies", total)]:
        table.add_row(name, *(f"{n:,.0f}" if n >= 100 else f"{n:.3g}" for n in row.values()))
    Console(highlight=False).print(table)
