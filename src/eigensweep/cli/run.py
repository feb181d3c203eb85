"""`eigensweep run`: Snakemake on the bundled workflow, from any folder."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from eigensweep.bundle import PROFILES, SNAKEFILE


def run(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CONFIG.yaml] [SNAKEMAKE FLAGS]", show_default=False),
    ] = None,
) -> None:
    """Build the studies of a config, or the default ones, into ./results.

    Further flags go to Snakemake: -n previews the run, and -c 4 limits it to four cores.
    """
    flags = list(arguments or [])
    config = _take_config(flags)
    command = [sys.executable, "-P", "-m", "snakemake", *flags, "--snakefile", str(SNAKEFILE)]
    if config:
        from eigensweep.io.yaml import read_yaml

        # Snakemake reads the file before the workflow can, and explains less when that fails.
        read_yaml(config)
        command += ["--configfile", str(config)]
    if not any(flag.startswith("--workflow-profile") for flag in flags):
        command += ["--workflow-profile", str(PROFILES / "default")]
    os.execv(sys.executable, command)


def _take_config(flags: list[str]) -> Path | None:
    """Remove the config from the arguments. After a flag, it is that flag's own value."""
    for position, argument in enumerate(flags):
        follows_option = position > 0 and flags[position - 1].startswith("--config")
        if argument.lower().endswith((".yaml", ".yml", ".json")) and not follows_option:
            return Path(flags.pop(position))
    return None
