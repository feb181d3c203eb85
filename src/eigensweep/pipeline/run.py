"""One run: its jobs, which of them are pending, and what it does before the first starts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigensweep.config import Config
from eigensweep.pipeline import syntax
from eigensweep.pipeline.failures import repeat_at_exit
from eigensweep.pipeline.fingerprint import Scanner
from eigensweep.pipeline.freshness import FORCED, Freshness, Reason
from eigensweep.pipeline.jobs import Job, jobs_of
from eigensweep.pipeline.planner import check_fonts, plan_studies, read_input_files
from eigensweep.pipeline.store import Store


class Run:
    """If it `is_planned` already, as it is for a cluster's job, the stored plans are used."""

    def __init__(self, config: Config, *, is_planned: bool = False) -> None:
        self.source = config.source
        self.store = Store(config.settings.results)
        syntax.recall(self.store.syntax_file)
        self._scanner = Scanner()
        if is_planned:
            self.plans = list(filter(None, (self.store.load_plan(s.name) for s in config.studies)))
        else:
            self.plans = plan_studies(config, self._scanner)
        self.studies = {plan.name: jobs_of(plan) for plan in self.plans}
        self.jobs = [job for jobs in self.studies.values() for job in jobs]
        self.pending: dict[Job, Reason] = {}
        self.copies: dict[Job, Path] = {}

    def paths(self, job: Job) -> list[str]:
        return [str(self.store.folder / output) for output in job.outputs]

    def assess(self, is_forced: Callable[[Job], bool] = lambda job: False) -> None:
        """Find out which jobs are `pending`, and which of them have `copies`. This only reads."""
        self.pending, self.copies = {}, {}
        for plan in self.plans:
            freshness = Freshness(self.store, self._scanner, plan.folder)
            self.pending |= freshness.pending(self.studies[plan.name], is_forced)
            self.copies |= freshness.copies

    def check_inputs(self, jobs: list[Job]) -> None:
        read_input_files(jobs, self.source)
        drawn = {job.study for job in jobs if job.stage == "figure"}
        check_fonts((plan for plan in self.plans if plan.name in drawn), self.source)

    @contextmanager
    def started(self, jobs: list[Job]) -> Iterator[None]:
        """Hold the results folder, and leave there what these jobs need."""
        store = self.store
        store.save_stamps()
        if not jobs:
            yield
            return
        with store.lock.held():
            repeat_at_exit(store.failures)
            store.drop_leftovers()
            syntax.remember(store.syntax_file)
            busy = {job.study for job in jobs}
            for plan in self.plans:
                if plan.name in busy:
                    if plan.renamed_from:
                        store.share_chunks(plan.name, plan.renamed_from)
                    store.save_plan(plan)
            for job in jobs:
                if job in self.copies:
                    # The study whose file it is may replace it in this very run.
                    store.set_aside(job, self.copies[job])
                elif job.stage == "chunk" and self.pending.get(job) is FORCED:
                    store.forget(job)
            yield
