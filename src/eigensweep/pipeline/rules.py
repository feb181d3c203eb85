"""The plan, in the forms that Snakemake's rules ask for.

Snakemake judges outputs by modification times and by its own metadata, and both can mislead.
Here receipts decide. Every job has the trigger file as an input, which is newer than any output,
and the inputs of a fresh job are marked ancient.
"""

import math
import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from eigensweep.bundle import ROOT
from eigensweep.config import Config, load_config, parse_config
from eigensweep.errors import InputError
from eigensweep.io.atomic import write_text
from eigensweep.pipeline import syntax
from eigensweep.pipeline.failures import repeat_at_exit
from eigensweep.pipeline.fingerprint import docstring
from eigensweep.pipeline.jobs import WORK, Job, Stage, StudyPlan
from eigensweep.pipeline.planner import plan_studies, read_input_files
from eigensweep.pipeline.store import Store
from eigensweep.startup import loading

# Requests allow for nodes slower than the one that the estimates come from.
TIME_MARGIN = 4
MEMORY_MARGIN = 1.5


@loading()
def start(workflow: Any, config: dict[str, Any]) -> "Rules":
    """Validate, plan and lock. Bad input ends the run here, before any job starts."""
    try:
        checked = _read_config(workflow, config)
        store = Store(checked.settings.results)
        syntax.recall(store.syntax_file)
        if not workflow.is_main_process:
            stored = [store.load_plan(study.name) for study in checked.studies]
            return Rules(store, [plan for plan in stored if plan], workflow)
        plans = plan_studies(checked)
        rules = Rules(store, plans, workflow)
        read_input_files((rules.jobs[key] for key in sorted(rules.stale)), checked.source)
        if not workflow.output_settings.dryrun:
            store.lock()
            repeat_at_exit(store.failures)
            store.drop_partial_files()
            for plan in plans:
                store.save_plan(plan)
        syntax.remember(store.syntax_file)
        rules.pull_trigger()
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error}: check that the results folder can be written and the disk has room.")
    return rules


def _read_config(workflow: Any, config: dict[str, Any]) -> Config:
    if workflow.modifier.parent_modifier is not None:  # imported as a module
        return parse_config(config) if "studies" in config else load_config(overrides=config)
    # Snakemake's own reading loses repeated keys and takes 010 for 8, so read the files again.
    files = [Path(os.path.relpath(path)) for path in workflow.config_settings.configfiles]
    return load_config(files, workflow.config_settings.config)


class Rules:
    """Each method gives a rule's directive for the jobs of one stage, by the wildcard `name`."""

    def __init__(self, store: Store, plans: list[StudyPlan], workflow: Any) -> None:
        self.store = store
        self.plans = plans
        self.jobs = {(job.stage, job.name): job for plan in plans for job in plan.jobs}
        self.workflow = workflow
        self.folder = str(store.folder)
        self.trigger = store.folder / WORK / "trigger"

    @property
    def targets(self) -> list[str]:
        return [
            path for job in self.jobs.values() if job.stage != "chunk" for path in self._paths(job)
        ]

    @cached_property
    def stale(self) -> set[tuple[Stage, str]]:
        if not self.workflow.is_main_process:
            return set()
        return {(job.stage, job.name) for plan in self.plans for job in self._stale_jobs(plan)}

    def _stale_jobs(self, plan: StudyPlan) -> Iterator[Job]:
        # Snakemake does not look past a fresh job that follows a stale one, so all between a
        # stale dataset and the result counts as stale.
        new_data = plan.dataset_job is not None and not self.store.is_fresh(plan.dataset_job)
        for job in plan.jobs:
            if job.stage == "result" and (new_data or not self.store.is_fresh(job)):
                yield job
                # Chunks matter only to a result that has to be gathered again.
                for chunk in job.needs:
                    if (new_data and chunk.needs) or not self.store.is_fresh(chunk):
                        yield chunk
            elif job.stage not in ("result", "chunk") and not self.store.is_fresh(job):
                yield job

    def pull_trigger(self) -> None:
        # New content each time, as Snakemake passes over an input whose checksum it knows.
        write_text(self.trigger, secrets.token_hex())
        now = self.trigger.stat().st_mtime
        for key in self.stale:
            for path in map(Path, self._paths(self.jobs[key])):
                if path.exists() and path.stat().st_mtime >= now:
                    os.utime(path, (now - 2, now - 2))

    def names(self, stage: Stage) -> str:
        """The wildcard's constraint."""
        if stage == "chunk":
            return r"[^/]+/[0-9a-f]+"
        return "|".join(re.escape(name) for s, name in self.jobs if s == stage) or "(?!)"

    def inputs(self, stage: Stage) -> Callable[[Any], list[str]]:
        def paths(wildcards: Any) -> list[str]:
            job = self.jobs[stage, wildcards.name]
            needs = [path for needed in job.needs for path in self._paths(needed)]
            if (stage, job.name) in self.stale:
                return [str(self.trigger), *needs]
            # --forcerun is meant to reach all that follows, and ancient inputs would stop it.
            forced = self.workflow.dag_settings.forcerun
            return [ancient(str(self.trigger)), *(needs if forced else map(ancient, needs))]

        return paths

    def command(self, stage: Stage) -> Callable[[Any], list[str]]:
        """The worker's command, apart from the thread count."""
        worker = [sys.executable, "-P", "-m", "eigensweep.pipeline.worker", self.folder]
        return self._each(stage, lambda job: [*worker, stage, job.study, job.digest])

    def threads(self, stage: Stage) -> Callable[[Any], int]:
        return self._each(stage, lambda job: job.threads)

    def resources(self, stage: Stage) -> dict[str, Callable[[Any, int], int]]:
        """Memory and minutes, doubled with each attempt."""

        def request(amount: Callable[[Job], float]) -> Callable[[Any, int], int]:
            of_job = self._each(stage, amount)
            return lambda wildcards, attempt: math.ceil(of_job(wildcards)) * 2 ** (attempt - 1)

        return {
            "mem_mb": request(lambda job: MEMORY_MARGIN * job.memory_bytes / 1e6),
            "runtime": request(lambda job: 2 + TIME_MARGIN * job.seconds / 60),
        }

    def caption(self, stage: Stage) -> Callable[[Any], str]:
        return self._each(stage, lambda job: docstring(job.module))

    def report(self, stage: Stage) -> dict[str, Any]:
        """Where the report shows an output."""
        # Snakemake makes each topic a link in reStructuredText, where a colon would end its name.
        topics = {plan.name: plan.topic.replace(":", " –") for plan in self.plans}

        def labels(job: Job) -> dict[str, str]:
            item = job.name.removeprefix(f"{job.study}_") if stage == "figure" else "summary"
            return {"study": job.study, "item": item.replace("_", " ")}

        return {
            "caption": str(ROOT / "workflow" / "report" / f"{stage}.rst"),
            "category": self._each(stage, lambda job: topics[job.study]),
            "labels": self._each(stage, labels),
        }

    def _each(self, stage: Stage, value: Callable[[Job], Any]) -> Callable[[Any], Any]:
        return lambda wildcards: value(self.jobs[stage, wildcards.name])

    def _paths(self, job: Job) -> list[str]:
        return [str(self.store.folder / output) for output in job.outputs]
