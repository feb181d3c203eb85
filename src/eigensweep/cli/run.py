"""`eigensweep run` and `eigensweep report`: Snakemake on the bundled workflow, from any folder."""

import os
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path
from typing import Annotated, Any

import typer

from eigensweep.bundle import PROFILES, SNAKEFILE
from eigensweep.errors import InputError
from eigensweep.machine import machine_bytes
from eigensweep.startup import loading

OUTPUTS = (".nc", ".pdf", ".png", ".md", ".html")

Arguments = Annotated[
    list[str] | None, typer.Argument(metavar="[CONFIG.yaml] [SNAKEMAKE FLAGS]", show_default=False)
]


def run(arguments: Arguments = None) -> None:
    """Build the studies of a config, or the default ones, into ./results.

    Further flags go to Snakemake: -n previews the run, -c 4 limits it to four cores, and
    --profile slurm submits it to a cluster.
    """
    flags = list(arguments or [])
    _run_snakemake(_take_config(flags), flags)


def report(
    arguments: Arguments = None,
    out: Annotated[
        Path | None, typer.Option(help="By default, report.html in the results folder.")
    ] = None,
) -> None:
    """Build the studies like `run`, then one self-contained HTML report of them."""
    from eigensweep.config import load_config

    flags = list(arguments or [])
    config = _take_config(flags)
    if out is None:
        settings = load_config([config] if config else [], _overrides(flags)).settings
        out = settings.results / "report.html"
    if out.suffix not in (".html", ".zip"):
        raise InputError(f"--out: {out} is no report's name: end it in .html.")
    out.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake expands variables in this path, once. So a $ in it has to come from a variable.
    os.environ["EIGENSWEEP_REPORT"] = str(out)
    _run_snakemake(config, [*flags, "--report", "$EIGENSWEEP_REPORT", "--report-after-run"])


def _run_snakemake(config: Path | None, flags: list[str]) -> None:
    with loading():
        from snakemake.cli import main

    _overrides(flags)
    if config and (second := _take_config(flags)):
        raise InputError(f"{second}: is a second config: give one, with all the studies.")
    for position, (option, value) in enumerate(pairwise(flags), start=1):
        if option == "--profile" and value in ("slurm", "profiles/slurm"):
            flags[position] = _slurm_profile(value)
    command = [*flags, "--snakefile", str(SNAKEFILE)]
    if config:
        from eigensweep.io.yaml import read_mapping

        # Snakemake reads the file before the workflow can, and explains less when that fails.
        read_mapping(config)
        command += ["--configfile", str(config)]
    if not any(flag.startswith("--workflow-profile") for flag in flags):
        command += ["--workflow-profile", str(PROFILES / "default")]
    main([*command, *_memory_limit(flags)])


def _memory_limit(flags: list[str]) -> list[str]:
    """Local jobs share this machine's memory. One that asks for more still runs, alone."""
    settled = ("--prof", "--workflow-prof", "--exec", "-e", "--res")
    if "SNAKEMAKE_PROFILE" in os.environ or any(flag.startswith(settled) for flag in flags):
        return []
    return ["--resources", f"mem_mb={machine_bytes() // 10**6}"]


def _overrides(flags: list[str]) -> dict[str, Any]:
    """What follows --config. Snakemake meets a mistake in it with a traceback."""
    from snakemake.cli import parse_config

    rest = list(dropwhile(lambda flag: flag not in ("--config", "-C"), flags))[1:]
    entries = list(takewhile(lambda flag: not flag.startswith("-"), rest))
    try:
        return parse_config(entries)
    except ValueError:
        raise InputError(
            f"--config: {' '.join(entries)} cannot be read: write it as seed=3 or "
            "'studies={stability: {epsilon: 1}}', and put files and targets before it."
        ) from None


def _take_config(flags: list[str]) -> Path | None:
    """Remove the config from the arguments, unless it is the value of one of Snakemake's flags."""
    for position, (before, argument) in enumerate(pairwise(["", *flags])):
        is_value = before.startswith("--config") or before.endswith("profile")
        suffix = Path(argument).suffix.lower()
        # Snakemake would take any other file for a target, and find nothing to be done.
        is_no_target = position == 0 and suffix not in OUTPUTS and Path(argument).is_file()
        if not is_value and (suffix in (".yaml", ".yml", ".json") or is_no_target):
            return Path(flags.pop(position))
    return None


def _slurm_profile(name: str) -> str:
    """The bundled profile, unless the user has one of that name."""
    from importlib.util import find_spec
    from shutil import which

    from snakemake.cli import get_profile_dir

    if find_spec("snakemake_executor_plugin_slurm") is None:
        raise InputError(
            "--profile slurm: the executor is not installed: install eigensweep with its "
            'extra, as in pip install ".[slurm]".'
        )
    if which("sbatch") is None:
        raise InputError("--profile slurm: there is no sbatch here: run this on a login node.")
    return name if get_profile_dir(name) else str(PROFILES / "slurm")
