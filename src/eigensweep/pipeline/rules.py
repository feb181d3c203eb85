"""The plan, in the forms that Snakemake's rules ask for. Reading the Snakefile writes nothing."""

import math
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import report
from snakemake.ioflags import update

from eigensweep.bundle import ROOT
from eigensweep.config import Config, load_config, parse_config
from eigensweep.pipeline.failures import stopping_at_bad_input
from eigensweep.pipeline.fingerprint import docstring
from eigensweep.pipeline.jobs import Job, Stage
from eigensweep.pipeline.run import Run
from eigensweep.pipeline.workarounds import Steering
from eigensweep.startup import loading

# Requests allow for nodes slower than the one that the estimates come from.
TIME_MARGIN = 4
MEMORY_MARGIN = 1.5


@loading()
@stopping_at_bad_input()
def start(workflow: Any, config: dict[str, Any]) -> Rules:
    """Validate and plan. Bad input ends the run here, before any job starts."""
    checked = _read_config(workflow, config)
    return Rules(checked, workflow)


def _read_config(workflow: Any, config: dict[str, Any]) -> Config:
    if workflow.modifier.parent_modifier is not None:  # imported as a module
        return parse_config(config) if "studies" in config else load_config(overrides=config)
    # Snakemake's own reading loses repeated keys and takes 010 for 8, so read the files again.
    files = [Path(os.path.relpath(path)) for path in workflow.config_settings.configfiles]
    return load_config(files, workflow.config_settings.config)


class Rules:
    """Each method gives a rule's directive for the jobs of one stage, by the wildcard `name`."""

    def __init__(self, config: Config, workflow: Any) -> None:
        run = Run(config, is_planned=not workflow.is_main_process)
        self._formats = {study.name: study.figures.formats for study in config.studies}
        self.run = run
        self.plans = run.plans
        self.jobs = {(job.stage, job.name): job for job in run.jobs}
        self.folder = str(run.store.folder)
        self._paths = run.paths
        self._steering = Steering(run, workflow)

    @property
    def targets(self) -> list[str]:
        return [
            path for job in self.jobs.values() if job.stage != "chunk" for path in self._paths(job)
        ]

    def names(self, stage: Stage, formats: tuple[str, ...] | None = None) -> str:
        """The wildcard's constraint. For figures, it admits those with these `formats`."""
        if stage == "chunk":
            return r"[^/]+/[0-9a-f]+"
        studies = {name for name, own in self._formats.items() if formats in (None, own)}
        jobs = (job for job in self.jobs.values() if job.stage == stage and job.study in studies)
        return "|".join(re.escape(job.name) for job in jobs) or "(?!)"

    def figure_rules(self) -> dict[str, tuple[str, ...]]:
        """A rule's outputs are fixed, so each choice of formats has a rule of its own."""
        first, *others = dict.fromkeys(self._formats.values())
        return {"render_figure": first} | {"_".join(["render_figure", *f]): f for f in others}

    def images(self, formats: tuple[str, ...]) -> list[str]:
        """A figure's files, with the one that a browser shows best marked for the report."""
        shown = min(formats, key=("png", "svg", "pdf", "eps").index)
        paths = {suffix: f"{self.folder}/figures/{{name}}.{suffix}" for suffix in formats}
        paths[shown] = report(paths[shown], **self.report("figure"))
        return [update(path) for path in paths.values()]

    def inputs(self, stage: Stage) -> Callable[[Any], list[str]]:
        return self._each(stage, self._steering.inputs)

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
        return self._each(stage, lambda job: docstring(job.modules[0]))

    def report(self, stage: Stage) -> dict[str, Any]:
        """Where the report shows an output."""
        # Snakemake makes each topic a link in reStructuredText, where a colon would end its name.
        topics = {plan.name: plan.topic.replace(":", " –") for plan in self.plans}

        def labels(job: Job) -> dict[str, str]:
            item = job.name.removeprefix(f"{job.study}_") if stage == "figure" else "table"
            return {"study": job.study, "item": item.replace("_", " ")}

        return {
            "caption": str(ROOT / "workflow" / "report" / f"{stage}.rst"),
            "category": self._each(stage, lambda job: topics[job.study]),
            "labels": self._each(stage, labels),
        }

    def _each(self, stage: Stage, value: Callable[[Job], Any]) -> Callable[[Any], Any]:
        return lambda wildcards: value(self.jobs[stage, wildcards.name])
