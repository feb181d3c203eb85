"""Snakemake on the bundled workflow: from the command's arguments to Snakemake's."""

import os
from argparse import Namespace
from contextlib import redirect_stderr
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path
from shutil import which
from typing import Any

lazy from snakemake.cli import args_to_api, get_profile_dir, parse_args, parse_config
lazy from snakemake_interface_common.exceptions import WorkflowError

from eigensweep.bundle import PROFILES, SNAKEFILE
from eigensweep.errors import InputError
from eigensweep.startup import loading
lazy from eigensweep.config import Config, load_config
lazy from eigensweep.io.yaml import read_mapping
lazy from eigensweep.pipeline.scheduling import names_scheduler

OUTPUTS = (".nc", ".pdf", ".png", ".svg", ".eps", ".md", ".txt", ".html")
# Snakemake's arguments that ask for something other than a build, or for its log.
QUERIES = (
    "archive cleanup_metadata cleanup_shadow conda_cleanup_envs conda_create_envs_only "
    "container_cleanup_images containerize d3dag dag delete_all_output delete_temp_output "
    "detailed_summary dryrun filegraph generate_unit_tests lint list_changes list_conda_envs "
    "list_input_changes list_params_changes list_rules list_target_rules list_untracked "
    "print_compilation report reporter rulegraph summary touch unlock"
)
LOG_OPTIONS = "debug debug_dag logger printshellcmds quiet show_failed_logs verbose"


@dataclass(frozen=True)
class Launch:
    """Snakemake's parsed arguments, with those of the profiles."""

    parser: Any
    arguments: Namespace

    def has_any(self, options: str) -> bool:
        return any(getattr(self.arguments, option, None) for option in options.split())

    def config(self) -> Config:
        files = [Path(os.path.relpath(file)) for file in self.arguments.configfile or ()]
        return load_config(files, parse_config(self.arguments.config))

    def succeeds(self) -> bool:
        return bool(args_to_api(self.arguments, self.parser))


def prepare(flags: list[str]) -> Launch:
    with loading():
        import_module("snakemake.cli")
    config = _take_config(flags)
    _check_overrides(flags)
    if config and (second := _take_config(flags)):
        raise InputError(f"{second}: is a second config: give one, with all the studies.")
    command = [*_with_bundled_profile(flags), "--snakefile", str(SNAKEFILE)]
    if config:
        # Snakemake reads the file before the workflow can, and explains less when that fails.
        read_mapping(config)
        command += ["--configfile", str(config)]
    parser, arguments = _parsed(command)
    if not names_scheduler(parser, command):
        arguments.scheduler = "greedy"
    return Launch(parser, arguments)


def _parsed(command: list[str]) -> tuple[Any, Namespace]:
    """Snakemake's parser puts a hundred lines of usage before its complaint."""
    try:
        with redirect_stderr(StringIO()) as printed:
            return parse_args(command)
    except (WorkflowError, ValueError) as error:
        complaint = str(error)
    except SystemExit as stop:
        if not stop.code:
            raise
        complaint = printed.getvalue().rpartition(": error: ")[2]
    raise InputError(f"{complaint.strip().rstrip('.')}: see `snakemake --help` for its flags.")


def _check_overrides(flags: list[str]) -> None:
    """Snakemake meets a mistake after --config with a traceback."""
    rest = list(dropwhile(lambda flag: flag not in ("--config", "-C"), flags))[1:]
    entries = list(takewhile(lambda flag: not flag.startswith("-"), rest))
    try:
        parse_config(entries)
    except ValueError:
        raise InputError(
            f"--config: {' '.join(entries)} cannot be read: write it as seed=3 or "
            "'studies={stability: {epsilon: 1}}', and put files and targets before it."
        ) from None


def _take_config(flags: list[str]) -> Path | None:
    """Remove the config from the arguments, unless it is the value of one of Snakemake's flags."""
    for position, (before, argument) in enumerate(pairwise(["", *flags])):
        is_value = before.startswith("--") and ("config" in before or "profile" in before)
        path = Path(argument)
        is_output = path.suffix.lower() in OUTPUTS and (
            path.suffix != ".txt" or path.parent.name == "figures"
        )
        # Snakemake would take any other file for a target, and find nothing to be done.
        is_no_target = position == 0 and not is_output and path.is_file()
        if not is_value and (path.suffix.lower() in (".yaml", ".yml", ".json") or is_no_target):
            return Path(flags.pop(position))
    return None


def _with_bundled_profile(flags: list[str]) -> list[str]:
    words = [word for flag in flags for word in _split_profile(flag)]
    return [
        _slurm_profile(word)
        if before == "--profile" and word in ("slurm", "profiles/slurm")
        else word
        for before, word in pairwise(["", *words])
    ]


def _split_profile(flag: str) -> list[str]:
    return flag.split("=", 1) if flag.startswith("--profile=") else [flag]


def _slurm_profile(name: str) -> str:
    """The bundled profile, unless the user has one of that name."""
    if find_spec("snakemake_executor_plugin_slurm") is None:
        raise InputError(
            "--profile slurm: the executor is not installed: install eigensweep with its "
            'extra, as in pip install ".[slurm]".'
        )
    if which("sbatch") is None:
        raise InputError("--profile slurm: there is no sbatch here: run this on a login node.")
    return name if get_profile_dir(name) else str(PROFILES / "slurm")
