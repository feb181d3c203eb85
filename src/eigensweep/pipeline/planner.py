"""From a config to the plan of each study."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import product
from pkgutil import resolve_name

from eigensweep.config import Config, NamedStudy, Settings
from eigensweep.errors import InputError
from eigensweep.figures.settings import GENERIC
from eigensweep.pipeline.fingerprint import Scanner
from eigensweep.pipeline.jobs import Job, chunk_jobs
from eigensweep.pipeline.plan import PlannedSweep, PlannedVariant, Snapshot, StudyPlan
from eigensweep.pipeline.store import Store
from eigensweep.pipeline.tiling import Tiling, tile
from eigensweep.spelling import as_key, spelled
from eigensweep.studies.base import Sweep
from eigensweep.studies.vary import describe
lazy from eigensweep.figures.fonts import font_settings

# Larger files are left to their jobs, as the run may have been started on a login node.
MAX_READ_BYTES = 20e6


def plan_studies(config: Config, scanner: Scanner | None = None) -> list[StudyPlan]:
    """Plan every study, around the chunks that earlier runs have finished."""
    store, scanner = Store(config.settings.results), scanner or Scanner()
    plans = []
    for study in config.studies:
        try:
            plans.append(_plan_study(study, config.settings, scanner))
        except InputError as error:
            raise InputError(f"{config.source}: studies.{study.name}: {error}") from None
    _check_distinct_outputs(plans, config.source)
    load_other = cache(store.load_plan)
    for plan in plans:
        own = (store.load_plan(plan.name, finished=done) for done in (False, True))
        earlier = list(filter(None, own))
        for other in () if earlier else filter(None, map(load_other, store.planned_studies())):
            if _recipes(other) & _recipes(plan):
                earlier, plan.renamed_from = [other], other.name
        _tile(plan, earlier, store)
    return plans


@spelled(as_key)
def read_input_files(jobs: Iterable[Job], source: str) -> None:
    """Read the files that these jobs will read, each once for a study."""
    sweeps = {
        (part.study, part.sweep.paths): part.sweep
        for job in jobs
        for part in job.parts
        if part.sweep and part.sweep.reader
    }
    read: dict[str, int] = defaultdict(int)
    for (study, paths), sweep in sweeps.items():
        read[study] += sum(path.stat().st_size for path in paths)
        if read[study] <= MAX_READ_BYTES:
            try:
                resolve_name(str(sweep.reader))(**sweep.files, **sweep.arguments)
            except InputError as error:
                raise InputError(f"{source}: studies.{study}: {error}") from None


def check_fonts(plans: Iterable[StudyPlan], source: str) -> None:
    """Only a family named by the user is worth the time that matplotlib takes to load."""
    for plan in plans:
        if plan.figure_settings.font not in GENERIC:
            try:
                font_settings(plan.figure_settings.font)
            except InputError as error:
                raise InputError(f"{source}: studies.{plan.name}.figures.{error}") from None


def _plan_study(study: NamedStudy, settings: Settings, scanner: Scanner) -> StudyPlan:
    plan = StudyPlan(
        name=study.name,
        folder=study.folder,
        spec=study.parameters,
        topic=study.spec.topic,
        seed=settings.seed,
        chunk_seconds=settings.chunk_seconds,
        vary=study.vary,
        variants=[],
        reads=study.reads,
        summary=study.spec.summary() if study.vary else None,
        figures={"overview": "eigensweep.figures.vary_overview"}
        if study.vary
        else study.spec.figures(),
        figure_settings=study.figures,
        table="eigensweep.tables.variants" if study.vary else study.spec.table(),
        snapshot=Snapshot.taken_by(scanner),
    )

    def planned(sweep: Sweep, dataset: PlannedSweep | None) -> PlannedSweep:
        return PlannedSweep(sweep=sweep, recipe=plan.recipe(sweep, dataset), tiling={})

    for (spec, seed), values in zip(study.variants, product(*study.vary.values()), strict=True):
        simulation = spec.dataset(seed)
        dataset = planned(simulation, None) if simulation else None
        sweeps = [planned(sweep, dataset) for sweep in spec.sweeps(seed)]
        label = describe(dict(zip(study.vary, values, strict=True)))
        plan.variants.append(PlannedVariant(label=label, dataset=dataset, sweeps=sweeps))
    return plan


def _recipes(plan: StudyPlan) -> set[str]:
    return {planned.recipe for variant in plan.variants for planned in variant.sweeps}


def _tile(plan: StudyPlan, earlier: Iterable[StudyPlan], store: Store) -> None:
    before = defaultdict(list)
    for old in earlier:
        for planned in old.all_sweeps():
            before[planned.recipe].append((old, planned))
    for variant in plan.variants:
        for planned in variant.sweeps:
            options = before[planned.recipe] if planned.sweep.axes else []
            finished = (_finished_segments(*option, store) for option in options)
            best = max(finished, key=lambda tiling: _overlap(tiling, planned.sweep), default={})
            planned.tiling = tile(planned.sweep, plan.chunk_seconds, best)


def _finished_segments(plan: StudyPlan, planned: PlannedSweep, store: Store) -> Tiling:
    """The segments of an earlier tiling that have a chunk on disk."""
    jobs = chunk_jobs(plan, planned) if planned.tiling else ()
    done = [
        job.sweep.axes for job in jobs if job.sweep and (store.folder / job.outputs[0]).exists()
    ]
    return {name: list(dict.fromkeys(axes[name] for axes in done)) for name in planned.tiling}


def _overlap(tiling: Tiling, sweep: Sweep) -> int:
    """The cells of the sweep that lie in segments which it can use whole."""
    cells = 1
    for name, values in sweep.axes.items():
        wanted = set(values)
        cells *= sum(len(part) for part in tiling.get(name, ()) if wanted.issuperset(part))
    return cells


def _check_distinct_outputs(plans: list[StudyPlan], source: str) -> None:
    # Letter case is ignored, as some file systems ignore it.
    owners = {"readme.md": "the folder's README"}
    for plan in plans:
        figures = (f"figures/{plan.name}_{figure}" for figure in plan.figures)
        for output in (f"{plan.name}.nc", *[f"{plan.name}.md"] * bool(plan.table), *figures):
            owner = owners.setdefault(output.casefold(), f"studies.{plan.name}")
            if owner != f"studies.{plan.name}":
                raise InputError(
                    f"{source}: studies.{plan.name}: its file {output} would collide with "
                    f"that of {owner}: rename the study."
                )
