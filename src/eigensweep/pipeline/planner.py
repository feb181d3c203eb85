"""From a config to the plan of each study."""

from collections.abc import Iterable
from pkgutil import resolve_name

from eigensweep.config import Config, NamedStudy, Settings
from eigensweep.errors import InputError
from eigensweep.pipeline.jobs import Job, PlannedSweep, StudyPlan
from eigensweep.pipeline.store import Store
from eigensweep.pipeline.tiling import Tiling, tile
from eigensweep.studies.base import Sweep

# A larger file is left to its job, as the run may have been started on a login node.
MAX_READ_BYTES = 20e6


def plan_studies(config: Config) -> list[StudyPlan]:
    """Plan every study, around the chunks that earlier runs have finished."""
    store = Store(config.settings.results)
    plans = [_plan_study(study, config.settings, store) for study in config.studies]
    _check_distinct_outputs([job for plan in plans for job in plan.jobs], config.source)
    return plans


def read_input_files(jobs: Iterable[Job], source: str) -> None:
    """Read the files that these jobs will read, once for each study."""
    for study, sweep in {j.study: j.sweep for j in jobs if j.sweep and j.sweep.reader}.items():
        if sum(path.stat().st_size for path in sweep.files.values()) <= MAX_READ_BYTES:
            try:
                resolve_name(str(sweep.reader))(**sweep.files, **sweep.arguments)
            except InputError as error:
                raise InputError(f"{source}: studies.{study}: {error}") from None


def _plan_study(study: NamedStudy, settings: Settings, store: Store) -> StudyPlan:
    plan = StudyPlan(
        name=study.name,
        spec={"kind": study.kind, **study.spec.model_dump(mode="json")},
        topic=study.spec.topic,
        seed=settings.seed,
        dataset=study.spec.dataset(settings.seed),
        sweeps=[],
        figures=study.spec.figures(),
        table=study.spec.table(),
    )
    earlier = store.load_plan(study.name)
    for sweep in study.spec.sweeps(settings.seed):
        finished = _finished_segments(plan, sweep, earlier, store) if earlier else {}
        tiling = tile(sweep, settings.chunk_seconds, finished)
        plan.sweeps.append(PlannedSweep(sweep=sweep, tiling=tiling))
    return plan


def _finished_segments(plan: StudyPlan, sweep: Sweep, earlier: StudyPlan, store: Store) -> Tiling:
    """The segments of the earlier tiling that have a chunk on disk which is still of use."""
    for before in earlier.sweeps:
        if before.sweep.function != sweep.function or list(before.tiling) != list(sweep.axes):
            continue
        jobs = plan.chunk_jobs(PlannedSweep(sweep=sweep, tiling=before.tiling))
        done = [
            job.sweep.axes for job in jobs if job.sweep and (store.folder / job.outputs[0]).exists()
        ]
        if done:
            return {name: list(dict.fromkeys(axes[name] for axes in done)) for name in sweep.axes}
    return {}


def _check_distinct_outputs(jobs: list[Job], source: str) -> None:
    # Letter case is ignored, as some file systems ignore it.
    owners = {"readme.md": "the folder's README"}
    for job in jobs:
        for output in job.outputs:
            owner = owners.setdefault(str(output).casefold(), f"studies.{job.study}")
            if owner != f"studies.{job.study}":
                raise InputError(
                    f"{source}: studies.{job.study}: its file {output} would collide with "
                    f"that of {owner}: rename the study."
                )
