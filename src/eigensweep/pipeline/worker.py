"""Runs one job: `python -m eigensweep.pipeline.worker FOLDER STAGE STUDY DIGEST THREADS`."""

import signal
import sys
import time
from pathlib import Path

from eigensweep import progress
from eigensweep.pipeline import preloading, syntax
from eigensweep.pipeline.failures import explained
from eigensweep.pipeline.jobs import jobs_of
from eigensweep.pipeline.stages import Execution
from eigensweep.pipeline.store import Store
from eigensweep.pipeline.witness import changed
from eigensweep.spelling import as_key, spelled
from eigensweep.startup import loading

SECONDS_BETWEEN_LINES = 4


def main(folder: str, stage: str, study: str, digest: str, threads: str) -> None:
    # Slurm cancels with SIGTERM. Leaving by an exception removes the half-written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    store = Store(Path(folder))
    with store.lock.ending_with_run(), explained(store.failures, study, digest):
        unwatched = preloading.load_common()
        with loading():
            syntax.recall(store.syntax_file)
            plan = store.load_plan(study)
            jobs = jobs_of(plan) if plan else []
            job = next((job for job in jobs if (job.stage, job.digest) == (stage, digest)), None)
        if plan is None or job is None:
            raise changed("its plan")
        store.mark_running(job)
        preloading.load(job.library, threads)
        with progress.shown_by(ProgressLines(study)), spelled(as_key):
            Execution(job, plan, store, unwatched).run()


class ProgressLines:
    """A bar every few seconds, each on its own line, as jobs share a terminal and keep logs."""

    def __init__(self, study: str) -> None:
        self.study = study
        self.started = self.shown = time.monotonic()

    def __call__(self, description: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done == 0:
            self.started = now
        elif now - self.shown >= SECONDS_BETWEEN_LINES and done < total:
            self.shown = now
            bar = ("#" * (20 * done // total)).ljust(20, ".")
            left = (now - self.started) * (total - done) / done
            line = f"{self.study}: {description} [{bar}] {done}/{total}, about {left:.0f} s left"
            print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
