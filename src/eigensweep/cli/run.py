"""`eigensweep run` and `eigensweep report`: the bundled workflow, from any folder."""

import sys
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer

from eigensweep.cli.launch import LOG_OPTIONS, QUERIES, Launch, prepare
from eigensweep.errors import InputError
lazy from eigensweep.cli.monitor import monitored
lazy from eigensweep.pipeline.report import write_report

Arguments = Annotated[
    list[str] | None, typer.Argument(metavar="[CONFIG.yaml] [SNAKEMAKE FLAGS]", show_default=False)
]
Verbose = Annotated[
    int,
    typer.Option(
        "--verbose",
        count=True,
        show_default=False,
        help="Show Snakemake's own log, and what the jobs print. Twice: its debug log.",
    ),
]


def run(arguments: Arguments = None, verbose: Verbose = 0) -> None:
    """Build the studies of a config, or the default ones, into ./results.

    Further flags go to Snakemake: -n previews the run, -c 4 limits it to four cores, and
    --profile slurm submits it to a cluster.
    """
    _build(prepare(list(arguments or [])), verbose)


def report(
    arguments: Arguments = None,
    out: Annotated[
        Path | None, typer.Option(help="By default, report.html in the results folder.")
    ] = None,
    verbose: Verbose = 0,
) -> None:
    """Build the studies like `run`, then one self-contained HTML report of them."""
    if out and out.suffix not in (".html", ".zip"):
        raise InputError(f"--out: {out} is no report's name: end it in .html.")
    launch = prepare(list(arguments or []))
    _build(launch, verbose)
    if launch.has_any(QUERIES):
        return
    folder = Path(launch.arguments.directory or ".")
    target = out and out.absolute()
    config = launch.config()
    with chdir(folder):
        write_report(config, target or config.settings.results / "report.html")
    written = out or folder / config.settings.results / "report.html"
    print(f"The report is {written}", file=sys.stderr)


def _build(launch: Launch, verbose: int) -> None:
    launch.arguments.verbose |= verbose > 1
    if verbose or launch.has_any(f"{QUERIES} {LOG_OPTIONS}"):
        succeeded = launch.succeeds()
    else:
        succeeded = monitored(launch)
    if not succeeded:
        raise typer.Exit(1)
