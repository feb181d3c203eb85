"""What is fresh, stale, running or failed. It only reads, so it also works during a run."""

from dataclasses import dataclass
from typing import Literal

from eigensweep.config import Config
from eigensweep.pipeline.failures import failure_of
from eigensweep.pipeline.jobs import Job
from eigensweep.pipeline.run import Run

State = Literal["fresh", "stale", "running", "failed"]
BY_URGENCY: tuple[State, ...] = ("failed", "running", "stale", "fresh")


@dataclass(frozen=True)
class JobStatus:
    """`reason` says why the job has to run, or how it failed."""

    job: Job
    state: State
    reason: str = ""


@dataclass(frozen=True)
class StudyStatus:
    name: str
    jobs: list[JobStatus]

    @property
    def state(self) -> State:
        return self._foremost.state

    @property
    def reason(self) -> str:
        return self._foremost.reason

    @property
    def _foremost(self) -> JobStatus:
        # The result's reason covers those of its dataset and chunks.
        return min(self.jobs, key=lambda s: (BY_URGENCY.index(s.state), s.job.stage != "result"))


def survey(config: Config) -> list[StudyStatus]:
    """The state of each study. Chunks that a finished result no longer needs count as fresh."""
    run = Run(config)
    run.assess()
    is_live = run.store.lock.holder() is not None

    def status(job: Job) -> JobStatus:
        if job not in run.pending:
            return JobStatus(job, "fresh")
        if is_live and run.store.is_marked_running(job):
            return JobStatus(job, "running", str(run.pending[job]))
        if failure := failure_of(run.store.failures, job.study, job.digest):
            return JobStatus(job, "failed", failure)
        return JobStatus(job, "stale", str(run.pending[job]))

    return [StudyStatus(name, list(map(status, jobs))) for name, jobs in run.studies.items()]
