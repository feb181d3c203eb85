"""The `eigensweep` command. Each subcommand imports its numerics only when it runs."""

import io
import os
import sys
from pathlib import Path
lazy from importlib import metadata

import typer

from eigensweep.cli.discover import discover
from eigensweep.cli.estimate import estimate
from eigensweep.cli.init import init
from eigensweep.cli.quasispecies import quasispecies
from eigensweep.cli.run import report, run
from eigensweep.cli.status import status
from eigensweep.errors import InputError
from eigensweep.machine import machine_cores, provide_cache_folder
from eigensweep.startup import exit_quickly

app = typer.Typer(
    help="Find what a system conserves, and compute quasispecies and their phase transitions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(discover)
app.command()(quasispecies)
app.command(context_settings={"ignore_unknown_options": True})(run)
app.command(context_settings={"ignore_unknown_options": True})(report)
app.command()(status)
app.command()(init)
app.command()(estimate)


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Show the version."),
) -> None:
    if version:
        print(metadata.version("eigensweep"))
        raise typer.Exit
    # A cluster's nodes see the working folder, but not this machine's temporary one.
    has_jobs = context.invoked_subcommand in ("run", "report")
    provide_cache_folder(Path(".snakemake", "cache") if has_jobs else None)


def main() -> None:
    exit_quickly()
    if machine_cores() < (os.cpu_count() or 1):  # BLAS knows no quota
        os.environ.setdefault("OMP_NUM_THREADS", str(machine_cores()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show a μ
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(str(error))
    except MemoryError:
        sys.exit("eigensweep ran out of memory: give it less data, or a larger machine.")
