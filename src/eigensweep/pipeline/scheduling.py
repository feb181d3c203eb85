"""Fitting Snakemake's scheduler to the machine or the cluster, however the run was started."""

import atexit
import inspect
import re
import signal
import sys
import threading
from contextlib import nullcontext, redirect_stderr
from dataclasses import dataclass
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger
from snakemake.utils import available_cpu_count
lazy from snakemake.benchmark import benchmarked
lazy from snakemake.cli import parse_args

from eigensweep.machine import machine_bytes, machine_cores
from eigensweep.pipeline.failures import failure_of, leave_note
from eigensweep.pipeline.jobs import Job
from eigensweep.pipeline.run import Run
from eigensweep.pipeline.slurm import Watch
lazy from eigensweep.pipeline.forks import Forks


@dataclass(frozen=True)
class Start:
    """The jobs that are about to run, by Snakemake's numbers, and how many can run at once."""

    run: Run
    jobs: dict[int, Job]
    slots: int

    def reasons(self) -> dict[str, str]:
        """Why each study runs. The reason of its result covers those of its other jobs."""
        reasons: dict[str, str] = {}
        for job in sorted(self.jobs.values(), key=lambda job: (job.study, job.stage != "result")):
            reasons.setdefault(job.study, str(self.run.pending.get(job, "asked for")))
        return reasons


def provide_cores(workflow: Any) -> None:
    """Snakemake has no default, and its "all" ignores a container's or an allocation's share."""
    settings = workflow.resource_settings
    if workflow.is_main_process and settings.cores in (None, available_cpu_count()):
        settings.cores = machine_cores()
        workflow.register_resource("_cores", settings.cores)


def prepare_scheduler(workflow: Any, run: Run) -> None:
    """Called just before the first job starts."""
    if not workflow.is_main_process:
        return
    scheduler = workflow.scheduler
    # Snakemake's own handler can leave the run waiting for ever. Treat SIGTERM like Ctrl-C.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    _choose_greedily_by_default(scheduler)
    by_path = {run.paths(job)[0]: job for job in run.jobs}
    due = (each for each in workflow.dag.needrun_jobs() if each.output)
    jobs = {each.jobid: by_path[each.output[0]] for each in due if each.output[0] in by_path}
    if workflow.local_exec:
        # A job that asks for more than all the memory still runs, alone.
        if "mem_mb" not in scheduler.resources:
            workflow.register_resource("mem_mb", machine_bytes() // 10**6)
        if jobs and sys.platform == "linux":  # elsewhere, system libraries may not survive a fork
            _fork_jobs(workflow, run, jobs)
    else:
        configs = workflow.config_settings.configfiles
        check_cluster_paths(sys.executable, [Path.cwd(), run.store.folder, *configs])
        scheduler.submit_callback = partial(_mark_submitted, run, jobs, scheduler.submit_callback)
        if type(scheduler._executor).__module__ == "snakemake_executor_plugin_slurm":
            Watch(scheduler._executor, partial(_note_failure, run, jobs))
    # The default limit of 100 jobs a second starts a recurring timer for each finished job, and
    # these come to fill a core. No run here comes near that limit.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        scheduler.job_rate_limiter = None
    slots = workflow.cores if workflow.local_exec else workflow.nodes
    logger.info("", extra={"start": Start(run, jobs, min(slots, len(jobs)) or 1)})


def names_scheduler(parser: Any, flags: list[str]) -> bool:
    """Whether flags or profiles do. The default one would solve an integer program for each job."""
    sources = parser.get_source_to_settings_dict().items()
    in_profile = any("scheduler" in given for source, given in sources if "config_file" in source)
    return in_profile or any(flag.partition("=")[0] == "--scheduler" for flag in flags)


def _choose_greedily_by_default(scheduler: Any) -> None:
    """For Snakemake's own command. A workflow profile could say so, but would beat the user's."""
    command, *flags = sys.argv
    if "snakemake" in Path(command).parts[-2:]:
        with redirect_stderr(StringIO()):
            parser, _ = parse_args(flags)
        if not names_scheduler(parser, flags):
            scheduler._job_selector = scheduler.job_selector_greedy


def _fork_jobs(workflow: Any, run: Run, jobs: dict[int, Job]) -> None:
    """In place of the shell command, unless an importing workflow adds a job or an environment."""
    forks = Forks()
    atexit.register(forks.close)

    def forked(in_shell: Any, *arguments: Any) -> None:
        given = inspect.signature(in_shell).bind(*arguments).arguments
        job, record, log = jobs.get(given["jobid"]), given["bench_record"], given["log"][0]
        if not job or any(given[name] for name in ("conda_env", "container_img", "env_modules")):
            return in_shell(*arguments)
        if not forks.succeeds(
            [str(run.store.folder), job.stage, job.study, job.digest, str(given["threads"])],
            job.library,
            log,
            given["resources"].tmpdir,
            lambda process: benchmarked(process, record) if record else nullcontext(),
        ):
            raise WorkflowError(f"a job of {job.study} failed: see {log}")
        return None

    for rule in {each.rule for each in workflow.dag.needrun_jobs() if each.jobid in jobs}:
        rule.run_func = partial(forked, rule.run_func)


def _mark_submitted(run: Run, jobs: dict[int, Job], then: Any, submitted: Any) -> None:
    """A job counts as running while it waits in a queue."""
    if job := jobs.get(submitted.jobid):
        run.store.mark_running(job)
    then(submitted)


def _note_failure(run: Run, jobs: dict[int, Job], failed: Any, cause: str, is_sure: bool) -> None:
    """Leave Slurm's account of a failure, unless it is vague and the job gave its own."""
    if job := jobs.get(failed.jobid):
        place = (run.store.failures, job.study, job.digest)
        if is_sure or not failure_of(*place):
            leave_note(*place, cause)


def check_cluster_paths(python: str, others: list[str | Path]) -> None:
    """The executors hand paths to a shell in double quotes, and that of Python in none."""
    unsafe = [(python, r"[^\w@%+=:,./~-]"), *((str(path), r"[$`\\]") for path in others)]
    for path, pattern in unsafe:
        if found := re.search(pattern, path):
            sys.exit(
                f"{path}: Snakemake cannot pass the {found[0]!r} in this path on to a cluster: "
                "use a folder or name without it."
            )
