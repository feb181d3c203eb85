"""Slurm's side is a mock here. `.ci/slurm` runs the real executor on a real Slurm."""

import asyncio
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from eigensweep.pipeline import slurm

# Like the real one, it hides a job in a hidden partition without --all, and obeys SQUEUE_STATES.
SQUEUE = """#!/bin/sh
[ -e down ] && echo "Unable to contact slurm controller" >&2 && exit 1
case " $* " in *" --all "*) [ -n "$SQUEUE_STATES" ] || /bin/cat queue;; esac
"""


class Cluster:
    """One submitted job, 77, and what the executor would offer the watch."""

    def __init__(self, folder):
        self.tmpdir, self.run_uuid, self.next_seconds_between_status_checks = folder, "run", 10
        self.workflow = SimpleNamespace(
            executor_settings=SimpleNamespace(
                init_seconds_before_status_checks=10, keep_successful_logs=False
            ),
            execution_settings=SimpleNamespace(latency_wait=60),
        )
        self.job = SimpleNamespace(
            jobid=1, attempt=3, restart_times=2, name="compute_chunk", resources={}
        )
        log = {"slurm_logfile": folder / "77.log"}
        self.submitted = SimpleNamespace(job=self.job, external_jobid="77", aux=log)
        self.outcomes, self.causes, self.now = [], [], 0
        slurm.Watch(self, lambda job, cause, is_sure: self.causes.append(cause))

    def report_job_success(self, submitted):
        self.outcomes.append("done")

    def report_job_error(self, submitted, msg, aux_logs=()):
        self.outcomes.append("failed")

    def follow(self, listing, seconds):
        """Poll as the executor does, until the job ends or the time is up."""

        async def poll():
            return [each async for each in self.check_active_jobs([self.submitted])]

        Path("queue").write_text(listing)
        end = self.now + seconds
        while self.now < end and asyncio.run(poll()):
            assert self.next_seconds_between_status_checks <= 30
            self.now += self.next_seconds_between_status_checks
        return self.outcomes


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    for name, script in {"squeue": SQUEUE, "scancel": '#!/bin/sh\necho "$@" > cancelled'}.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))  # so there is no sacct or sacctmgr
    monkeypatch.setenv("SQUEUE_STATES", "PENDING")
    monkeypatch.chdir(tmp_path)
    cluster = Cluster(tmp_path)
    monkeypatch.setattr(slurm, "time", SimpleNamespace(monotonic=lambda: cluster.now))
    return cluster


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ("77|PREEMPTED|None", "was preempted"),
        ("77|CANCELLED|None", "was cancelled"),
        ("77|OUT_OF_MEMORY|OutOfMemory", "--set-resources compute_chunk:mem_mb="),
        ("77|TIMEOUT|TimeLimit", "--set-resources compute_chunk:runtime="),
        ("77|NODE_FAIL|NodeDown", "lost its node"),
        ("77|FAILED|NonZeroExitCode", "see 77.log"),
        ("78|RUNNING|None", "left the queue unfinished"),
        ("77|PENDING|PartitionTimeLimit", "cannot start (PartitionTimeLimit)"),
        ("77|PENDING|QOSMaxMemoryPerJob", "cannot start"),
        ("77|PENDING|launch failed requeued held", "cannot start"),
        ("77|REQUEUE_HOLD|None", "cannot start"),
    ],
)
def test_a_job_that_will_not_finish_is_named_and_cancelled(cluster, listing, cause):
    assert cluster.follow(listing, 3600) == ["failed"]
    assert cause in cluster.causes[0]
    assert Path("cancelled").read_text() == "77\n"


def test_no_remedy_is_asked_for_while_attempts_are_left(cluster):
    cluster.job.attempt = 2
    cluster.follow("77|TIMEOUT|TimeLimit", 1)
    assert cluster.causes == ["Slurm job 77 ran out of time: submitting it again."]


@pytest.mark.parametrize(
    "state", ["RUNNING|None", "PENDING|Priority", "PENDING|QOSMaxJobsPerUserLimit", "SUSPENDED|"]
)
def test_a_job_that_may_yet_finish_is_waited_for(cluster, state):
    assert cluster.follow(f"CLUSTER: far\n77|{state}\n", 1200) == []
    assert cluster.follow("77|COMPLETED|None\n", 1) == ["done"]


def test_a_forgotten_job_counts_as_done_once_its_mark_shows(cluster):
    assert cluster.follow("", 50) == []
    subprocess.run(cluster.get_job_exec_suffix(cluster.job), shell=True, env={}, check=True)
    assert cluster.follow("", 1) == ["done"]


def test_the_controller_may_be_down_for_a_while_but_not_for_ever(cluster):
    for _ in range(2):
        Path("down").touch()
        assert cluster.follow("", 600) == []
        Path("down").unlink()
        assert cluster.follow("77|RUNNING|None", 1) == []
    Path("down").touch()
    assert cluster.follow("", 3600) == ["failed"]
    assert "Unable to contact slurm controller" in cluster.causes[0]


@pytest.mark.parametrize(("account", "flag"), [(None, ""), (123, " -A 123"), ("a b", " -A a")])
def test_an_account_needs_no_accounting_programs(cluster, account, flag):
    cluster.job.resources["slurm_account"] = account
    assert next(cluster.get_account_arg(cluster.job)) == flag


def test_a_refused_submission_gives_sbatch_s_reason(cluster):
    message = "SLURM sbatch failed. The error message was 'sbatch: error: bad'.\n  sbatch call: …"
    cluster.report_job_error(cluster.submitted, msg=message)
    assert (cluster.outcomes, "(sbatch: error: bad)" in cluster.causes[0]) == (["failed"], True)
