"""Following jobs on Slurm, so that each one ends as done or failed.

Snakemake's Slurm executor (2.8) waits for ever on a job that was preempted, that the queue has
forgotten, or that runs in a hidden partition, and it submits nothing without `sacct`. It still
submits the jobs here, but this module follows them. It needs only `squeue`.
"""

import os
import re
import shlex
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

AGAIN = "run the command again"
ENDINGS = {
    "OUT_OF_MEMORY": "ran out of memory: ask for more with --set-resources {rule}:mem_mb=N",
    "TIMEOUT": "ran out of time: ask for more with --set-resources {rule}:runtime=MINUTES",
    "DEADLINE": "missed its deadline: ask for a later one",
    "PREEMPTED": f"was preempted: {AGAIN}, or choose another partition",
    "CANCELLED": f"was cancelled: {AGAIN}",
    "NODE_FAIL": f"lost its node: {AGAIN}",
    "BOOT_FAIL": f"lost its node: {AGAIN}",
    "FAILED": "failed: see {log}",
}
# Reasons for a pending job that waiting does not cure.
DEAD_ENDS = re.compile(
    r"Partition(TimeLimit|NodeLimit|Config)|BadConstraints|Invalid|NeverSatisfied"
    r"|PerJob|MaxMemPerLimit|[Hh]eld"
)
# In seconds: how long such a reason, or a silent controller, is given to pass.
PATIENCE = 900
LONGEST_PAUSE = 30


class Watch:
    """Takes over the checks of `executor`.

    `on_failure` gets a job, the cause of its failure, and whether Slurm is sure of that cause.
    """

    def __init__(self, executor: Any, on_failure: Callable[[Any, str, bool], None]) -> None:
        self.executor = executor
        self.on_failure = on_failure
        self.doubts: dict[str, tuple[str, float]] = {}
        self.report_error = executor.report_job_error
        executor.report_job_error = self._refuse
        executor.check_active_jobs = self.check
        executor.get_account_arg = _account
        executor.get_job_exec_suffix = lambda job: f"touch {shlex.quote(str(self._mark(job)))}"

    def _mark(self, job: Any) -> Path:
        """What a job leaves if it succeeds, as the queue may forget it before we ask."""
        return Path(self.executor.tmpdir, f"{job.jobid}.{job.attempt}.done")

    async def check(self, active: list[Any]) -> AsyncIterator[Any]:
        """Report the jobs that have ended, and yield the others."""
        executor = self.executor
        queues = {cluster: self._queue(cluster) for cluster in {_cluster(s.job) for s in active}}
        shortest = executor.workflow.executor_settings.init_seconds_before_status_checks
        pause = min(executor.next_seconds_between_status_checks + shortest, LONGEST_PAUSE)
        for submitted in active:
            job, number = submitted.job, submitted.external_jobid
            state, reason = queues[_cluster(job)](number)
            if state == "COMPLETED" or self._mark(job).exists():
                self._succeed(submitted)
            elif cause := ENDINGS.get(state) or self._doubt(number, state, reason):
                self._fail(submitted, cause, state not in ("FAILED", "GONE"))
            else:
                yield submitted
                continue
            pause = shortest
        executor.next_seconds_between_status_checks = max(pause if active else 0, shortest)

    def _queue(self, cluster: tuple[str, ...]) -> Callable[[str], tuple[str, str]]:
        """Gives the state of a job, and Slurm's reason for it."""
        flags = ["--all", "--array", "--states=all", "--noheader", "--format=%i|%T|%r"]
        try:
            listing = _slurm("squeue", *flags, "--name", self.executor.run_uuid, *cluster)
        except (OSError, subprocess.SubprocessError) as error:
            complaint = " ".join(str(getattr(error, "stderr", None) or error).split())
            return lambda _: ("UNKNOWN", complaint)
        rows = [[*line.strip().split("|", 2), ""] for line in listing.splitlines() if "|" in line]
        states = {row[0]: (row[1], row[2]) for row in rows}
        return lambda number: states.get(number, ("GONE", ""))

    def _doubt(self, number: str, state: str, reason: str) -> str | None:
        """The cause of failure, once a state that may pass has lasted too long."""
        patience = PATIENCE
        if state == "GONE":
            cause = f"left the queue unfinished: see {{log}}, and {AGAIN}"
            patience = self.executor.workflow.execution_settings.latency_wait
        elif state == "UNKNOWN":
            cause = f"cannot be followed, as squeue fails ({reason}): {AGAIN} when it works"
        elif state in ("REQUEUE_HOLD", "SPECIAL_EXIT") or (
            state == "PENDING" and DEAD_ENDS.search(reason)
        ):
            cause = f"cannot start ({reason}): ask for other resources or another partition"
        else:
            self.doubts.pop(number, None)
            return None
        if self.doubts.get(number, ("",))[0] != state:
            self.doubts[number] = (state, time.monotonic())
            return None
        return cause if time.monotonic() - self.doubts[number][1] >= patience else None

    def _succeed(self, submitted: Any) -> None:
        if not self.executor.workflow.executor_settings.keep_successful_logs:
            with suppress(OSError):
                submitted.aux["slurm_logfile"].unlink()
        self.executor.report_job_success(submitted)

    def _fail(self, submitted: Any, cause: str, is_sure: bool) -> None:
        job, number, log = submitted.job, submitted.external_jobid, submitted.aux["slurm_logfile"]
        # Slurm must not start it again beside the next attempt.
        with suppress(OSError, subprocess.SubprocessError):
            _slurm("scancel", number, *_cluster(job))
        cause = cause.replace("{rule}", job.name).replace("{log}", os.path.relpath(log))
        if job.attempt <= job.restart_times:
            cause = f"{cause.rpartition(': ')[0]}: submitting it again"
        message = f"Slurm job {number} {cause}."
        self.on_failure(job, message, is_sure)
        self.report_error(submitted, msg=f"{message}\n", aux_logs=[str(log)])

    def _refuse(self, submitted: Any, msg: str) -> None:
        """The executor's own errors are those of submitting. Their message buries the cause."""
        quoted = re.search(r"message was '(.*?)'\.\n", msg, re.DOTALL)
        cause = " ".join((quoted[1] if quoted else msg).split())
        message = f"Slurm refused a job ({cause}): check the account, partition and resources."
        self.on_failure(submitted.job, message, True)
        self.report_error(submitted, msg=f"{message}\n{msg}")


def _account(job: Any) -> Iterator[str]:
    """sbatch checks the account itself, and knows the default one."""
    account = re.split(r"[,\s]", str(job.resources.get("slurm_account") or "").strip())[0]
    yield f" -A {shlex.quote(account)}" if account else ""


def _cluster(job: Any) -> tuple[str, ...]:
    names = filter(None, map(job.resources.get, ("cluster", "clusters", "slurm_cluster")))
    return tuple(f"--clusters={name}" for name in names)[:1]


def _slurm(*command: str) -> str:
    # Users' defaults, such as SQUEUE_PARTITION, would hide jobs.
    own = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(
        command, env=own, capture_output=True, text=True, timeout=60, check=True
    ).stdout
