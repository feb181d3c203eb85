"""Two faults of Snakemake's scheduling, met just before the first job starts."""

import re
import sys
from pathlib import Path
from typing import Any


def prepare_scheduler(workflow: Any, results: str) -> None:
    if not workflow.is_main_process:
        return
    if not workflow.local_exec:
        configs = workflow.config_settings.configfiles
        check_cluster_paths(sys.executable, [Path.cwd(), results, *configs])
    # The default limit of 100 jobs a second starts a recurring timer for each finished job, and
    # these come to fill a core. No run here comes near that limit.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def check_cluster_paths(python: str, others: list[str | Path]) -> None:
    """The executors hand paths to a shell in double quotes, and that of Python in none."""
    unsafe = [(python, r"[^\w@%+=:,./~-]"), *((str(path), r"[$`\\]") for path in others)]
    for path, pattern in unsafe:
        if found := re.search(pattern, path):
            sys.exit(
                f"{path}: Snakemake cannot pass the {found[0]!r} in this path on to a cluster: "
                "use a folder or name without it."
            )
