"""All that reaches into Snakemake to decide what runs. `scheduling` fits it to the machine.

Snakemake's own triggers decide what runs. But it would ask `.snakemake/` what has changed, which
does not travel with the results, and does not know imported code. So for this workflow's jobs,
its questions are answered from the receipts. Other rules of an importing workflow are untouched.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.settings.enums import RerunTrigger

from eigensweep.pipeline.failures import stopping_at_bad_input
from eigensweep.pipeline.freshness import MISSING, Reason
from eigensweep.pipeline.jobs import Job
from eigensweep.pipeline.run import Run

NO_TOUCH = (
    "--touch: a result names the parameters and code that made it, so it cannot be declared "
    "fresh: run without --touch, or undo the edit. {study} would rerun: {reason}."
)


@dataclass(frozen=True)
class Change:
    """In place of Snakemake's `ParamsChange`: the one trigger whose reason is free text."""

    reason: Reason | None
    files: list[str]

    def __bool__(self) -> bool:
        return self.reason is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.files if self.reason and self.reason.involves("key", "kind") else ())

    def __str__(self) -> str:
        return str(self.reason)


class Steering:
    def __init__(self, run: Run, workflow: Any) -> None:
        self.run, self.workflow = run, workflow
        self._by_path = {path: job for job in run.jobs for path in run.paths(job)}
        prepare_dag = workflow._prepare_dag

        def prepared(*arguments: Any, **options: Any) -> None:
            # Even a query makes `.snakemake/`, so in a read-only folder it goes elsewhere.
            is_writable = os.access(".snakemake" if Path(".snakemake").exists() else ".", os.W_OK)
            with chdir("." if is_writable else workflow.snakemake_tmp_dir):
                prepare_dag(*arguments, **options)
            self._answer_from_receipts(workflow.persistence)

        workflow._prepare_dag = prepared

    def inputs(self, job: Job) -> list[str]:
        """Dates say nothing, so an input is `ancient` unless this run is going to write it."""
        pending = self.run.pending
        # Snakemake does not look past a fresh job that follows a pending one.
        needs = [need for need in job.needs if job in pending or need not in pending]
        return [
            path if need in pending else ancient(path)
            for need in ([] if self._is_copied(job) else needs)
            for path in self.run.paths(need)
        ]

    def _is_copied(self, job: Job) -> bool:
        if self.workflow.is_main_process:
            return job in self.run.copies
        return self.run.store.copy_for(job).exists()

    def _answer_from_receipts(self, persistence: Any) -> None:
        def answer(question: str, ours: Callable[..., Any], theirs: Any = None) -> None:
            theirs = theirs or getattr(persistence, question)

            def asked(subject: Any, **options: Any) -> Any:
                job = self._job(subject)
                return ours(job, **options) if job else theirs(subject, **options)

            setattr(persistence, question, asked)

        # Outputs appear whole or not at all. So none is incomplete, and `update` needs no backup.
        answer("incomplete", _nothing)
        answer("backup_output", lambda job: None)
        restore = persistence.restore_output
        persistence.restore_output = lambda path: (
            path.exists() if self._job(path) else restore(path)
        )
        # A copied result may be dated in the future, which Snakemake would take for a fault.
        dag = self.workflow.dag
        check = dag.check_output_mtime
        dag.check_output_mtime = lambda job, paths: (
            _nothing() if self._job(job) else check(job, paths)
        )
        if not self.workflow.is_main_process:
            return
        with stopping_at_bad_input():
            self.run.assess(self._is_forced)
        answer("has_metadata", lambda job: True)
        answer("has_outdated_metadata", lambda job: False)
        answer("software_stack_changed", self._changed())
        answer("code_changed", self._changed("module", "library"))
        answer("input_changed", self._changed("file"))
        # No choice of --rerun-triggers may leave a stale result. It still holds for other rules.
        settings = self.workflow.dag_settings
        is_muted = RerunTrigger.PARAMS not in settings.rerun_triggers
        settings.rerun_triggers = {*settings.rerun_triggers, RerunTrigger.PARAMS}
        answer("params_changed", self._change, (lambda *_, **__: []) if is_muted else None)
        self._unmark_when_finished(persistence)
        self._lock_results_instead(persistence)

    def _job(self, subject: Any) -> Job | None:
        """Ours, for a job of Snakemake's or the path of an output."""
        return self._by_path.get(str(next(iter(getattr(subject, "output", [subject])), "")))

    def _is_forced(self, job: Job) -> bool:
        dag, paths = self.workflow.dag, self.run.paths(job)
        return not dag.forcefiles.isdisjoint(paths) or any(
            rule.is_producer(paths[0]) for rule in dag.forcerules
        )

    def _change(self, job: Job, file: str | None = None) -> Change:
        reason, paths = self.run.pending.get(job), self.run.paths(job)
        # A missing file is a reason that Snakemake gives in its own words.
        is_telling = reason and (reason.changed or job in self.run.copies)
        return Change(reason if is_telling or all(map(os.path.exists, paths)) else None, paths)

    def _changed(self, *kinds: str) -> Callable[..., Any]:
        def changed(job: Job, file: str | None = None) -> list[str]:
            reason = self.run.pending.get(job)
            return self.run.paths(job) if reason and reason.involves(*kinds) else []

        return changed

    def _unmark_when_finished(self, persistence: Any) -> None:
        """A job that is killed cannot say that it has stopped running."""
        finished = persistence.finished

        async def unmarked(subject: Any) -> None:
            if job := self._job(subject):
                self.run.store.mark_stopped(job)
            await finished(subject)

        persistence.finished = unmarked

    def _lock_results_instead(self, persistence: Any) -> None:
        """Snakemake locks just before a real run, also where `onstart` is not called.

        Its own lock would outlive a killed run, and is kept only for an importing workflow.
        """
        lock, workflow = persistence.lock, self.workflow

        @contextmanager
        def locked() -> Iterator[None]:
            due = [job for job in workflow.dag.needrun_jobs() if job.output]
            ours = list(filter(None, map(self._job, due)))
            if ours and workflow.touch:
                reason = self.run.pending.get(ours[0], MISSING)
                sys.exit(NO_TOUCH.format(study=ours[0].study, reason=reason))
            with ExitStack() as held:
                with stopping_at_bad_input():
                    self.run.check_inputs(ours)
                    if workflow.executor_plugin and not workflow.dryrun:
                        held.enter_context(self.run.started(ours))
                if len(ours) < len(due):
                    held.enter_context(lock())
                yield

        persistence.lock = locked


async def _nothing(*_: Any) -> list[str]:
    return []
