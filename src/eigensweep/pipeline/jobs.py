"""The jobs that follow from a planned study.

A job's digest covers all that its outputs are known to depend on, but not the study's name.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal

from eigensweep.pipeline.fingerprint import Ingredients, digest
from eigensweep.pipeline.plan import PlannedSweep, StudyPlan
from eigensweep.pipeline.tiling import chunks
from eigensweep.studies.base import Axes, Sweep
from eigensweep.studies.files import short_names

Stage = Literal["dataset", "chunk", "result", "figure", "table"]
Library = Literal["xarray", "numba", "matplotlib"]
WORK = Path(".work")

# Measured on the machine that docs/benchmarks.md names.
START_SECONDS = 2.0
START_BYTES = 400e6
STORED_BYTES_PER_SECOND = 100e6
FIGURE_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class Job:
    """One call of `python -m eigensweep.pipeline.worker`. Paths start at the results folder."""

    stage: Stage
    name: str
    study: str
    digest: str
    outputs: tuple[Path, ...]
    needs: tuple[Job, ...] = field(default=(), repr=False)
    ingredients: Ingredients = field(default_factory=dict, repr=False)
    """What went into the digest, to say why it changed. A chunk leaves that to its result."""
    modules: tuple[str, ...] = ()
    seconds: float = START_SECONDS
    memory_bytes: float = START_BYTES
    threads: int = 1
    library: Library = "xarray"
    """What is loaded before the job starts."""
    sweep: Sweep | None = field(default=None, repr=False)
    simulation: Sweep | None = field(default=None, repr=False)
    """The dataset of a variant, which is not stored."""
    variant: str = ""
    batch: tuple[Job, ...] = field(default=(), repr=False)
    """Chunks of several variants that share this job. It bears the first one's name."""

    @property
    def parts(self) -> tuple[Job, ...]:
        return self.batch or (self,)


def jobs_of(plan: StudyPlan) -> list[Job]:
    """A study's jobs, each after those that it needs."""
    dataset = dataset_job(plan)
    parts = {
        job.digest: replace(job, variant=variant.label)
        for variant in plan.variants
        for planned in variant.sweeps
        for job in chunk_jobs(plan, planned, dataset or variant.dataset)
    }
    computing = tuple(_batches(parts.values(), plan.chunk_seconds) if plan.vary else parts.values())
    content = _content(plan)
    result = _result_job(plan, content, computing)
    figures = [_figure_job(plan, figure, content, result) for figure in plan.figures]
    tables = [
        _view("table", plan, (module,), content, [Path(f"{plan.name}.md")], (result,))
        for module in filter(None, [plan.table])
    ]
    first = [dataset] if dataset else []
    return [*first, *computing, result, *figures, *tables]


def dataset_job(plan: StudyPlan) -> Job | None:
    planned = None if plan.vary else plan.variants[0].dataset
    if planned is None:
        return None
    sweep = planned.sweep
    ingredients = _keys(sweep.arguments | sweep.axes) | sources(plan, [sweep])
    key = digest(planned.recipe, sweep.axes)
    outputs = (Path("datasets", f"{plan.name}.nc"),)
    costs = _costs(sweep, sweep.axes)
    return Job("dataset", plan.name, plan.name, key, outputs, (), ingredients, **costs)


def chunk_jobs(
    plan: StudyPlan, planned: PlannedSweep, dataset: Job | PlannedSweep | None = None
) -> Iterator[Job]:
    dataset = dataset if planned.sweep.uses_dataset else None
    needs = (dataset,) if isinstance(dataset, Job) else ()
    segments = [map(digest, parts) for parts in planned.tiling.values()]
    is_compiled = "library numba" in plan.code(planned.sweep).ingredients
    library: Library = "numba" if is_compiled else "xarray"
    for axes, cells in zip(chunks(planned.tiling), product(*segments), strict=True):
        key = digest(planned.recipe, cells)
        name = f"{plan.name}/{key}"
        outputs = (WORK / "chunks" / f"{name}.nc",)
        costs = _costs(planned.sweep, axes)
        job = Job("chunk", name, plan.name, key, outputs, needs, library=library, **costs)
        if isinstance(dataset, PlannedSweep):
            first = _costs(dataset.sweep, dataset.sweep.axes)
            job = replace(
                job,
                simulation=dataset.sweep,
                modules=job.modules + first["modules"],
                seconds=job.seconds + first["seconds"] - START_SECONDS,
                memory_bytes=job.memory_bytes + first["memory_bytes"] - START_BYTES,
            )
        yield job


def sources(plan: StudyPlan, sweeps: Iterable[Sweep]) -> Ingredients:
    """The files and the code of these sweeps."""
    inputs: dict[Path, str] = {}
    code: Ingredients = {}
    for sweep in sweeps:
        inputs |= plan.inputs(sweep)
        code |= plan.code(sweep).ingredients
    return {f"file {name}": inputs[path] for path, name in short_names(inputs).items()} | code


def _batches(jobs: Iterable[Job], seconds: float) -> Iterator[Job]:
    """Cheap chunks of the same code share a job, which would otherwise be mostly start-up."""
    groups: dict[tuple[str, ...], list[list[Job]]] = {}
    filled: dict[tuple[str, ...], float] = {}
    for job in jobs:
        work = job.seconds - START_SECONDS
        if filled.get(job.modules, math.inf) + work > seconds:
            groups.setdefault(job.modules, []).append([])
            filled[job.modules] = 0
        groups[job.modules][-1].append(job)
        filled[job.modules] += work
    for batch in (batch for batches in groups.values() for batch in batches):
        yield replace(
            batch[0],
            batch=tuple(batch),
            seconds=START_SECONDS + sum(job.seconds - START_SECONDS for job in batch),
            memory_bytes=max(job.memory_bytes for job in batch),
            threads=max(job.threads for job in batch),
        )


def _content(plan: StudyPlan) -> Ingredients:
    """What the result's values depend on. The tiling leaves no trace in them."""
    planned = list(plan.all_sweeps())
    # A spec's own code shows in the calls that it asks for.
    calls = {
        f"kind {plan.spec['kind']}": digest([(each.recipe, each.sweep.axes) for each in planned])
    }
    content = _keys(plan.spec) | sources(plan, (each.sweep for each in planned)) | calls
    if plan.vary:
        stacking = filter(None, ["eigensweep.io.variants", plan.summary])
        content |= plan.snapshot.code(*stacking).ingredients
    return content


def _result_job(plan: StudyPlan, content: Ingredients, needs: tuple[Job, ...]) -> Job:
    modules = ("eigensweep.pipeline.results",)
    code = plan.snapshot.code("eigensweep.pipeline.gather").ingredients
    ingredients = content | code | {"key seed": digest(plan.seed, plan.spec.get("seed"))}
    sweeps = [planned.sweep for variant in plan.variants for planned in variant.sweeps]
    size = sum(sweep.cells * sweep.cost.stored_bytes for sweep in sweeps)
    stacking = START_SECONDS + 0.03 * len(sweeps) if plan.vary else 0
    return Job(
        "result",
        plan.name,
        plan.name,
        digest(ingredients),
        (Path(f"{plan.name}.nc"),),
        needs,
        ingredients,
        (*modules, *filter(None, [plan.summary])),
        START_SECONDS / 4 + stacking + 1.5 * size / STORED_BYTES_PER_SECOND,
        START_BYTES + (3 * size if plan.vary else min(size, 600e6)),
    )


def _figure_job(plan: StudyPlan, figure: str, content: Ingredients, result: Job) -> Job:
    name = f"{plan.name}_{figure}"
    settings = plan.figure_settings.model_dump(mode="json")
    outputs = [Path("figures", f"{name}.{suffix}") for suffix in (*settings.pop("formats"), "txt")]
    look = _keys({f"figures.{key}": value for key, value in settings.items()})
    modules = (plan.figures[figure], "eigensweep.figures.rendering")
    return replace(
        _view("figure", plan, modules, content | look, outputs, (result,)),
        name=name,
        library="matplotlib",
        seconds=FIGURE_SECONDS + result.seconds / 40,
        memory_bytes=result.memory_bytes,
    )


def _view(
    stage: Stage,
    plan: StudyPlan,
    modules: tuple[str, ...],
    shown: Ingredients,
    outputs: Iterable[Path],
    needs: tuple[Job, ...],
) -> Job:
    code = plan.snapshot.code(*modules)
    files = {f"file {path.name}": plan.snapshot.file(path) for path in code.reads}
    key = digest(modules, shown, code.ingredients, files)
    ingredients = shown | code.ingredients | files
    return Job(stage, plan.name, plan.name, key, tuple(outputs), needs, ingredients, modules)


def _keys(values: dict[str, Any]) -> Ingredients:
    return {f"key {key}": digest(value) for key, value in values.items()}


def _costs(sweep: Sweep, axes: Axes) -> dict[str, Any]:
    """A job's resources for part of a sweep, with that part."""
    cost = sweep.cost
    part = sweep.model_copy(update={"axes": axes})
    units = [float(len(values)) for name, values in axes.items() if name not in cost.weights]
    for name, weights in cost.weights.items():
        chosen = set(axes[name])
        units.append(sum(w for v, w in zip(sweep.axes[name], weights, strict=True) if v in chosen))
    size = part.cells * cost.stored_bytes
    return {
        "sweep": part,
        "modules": tuple(sweep.modules),
        "threads": cost.threads,
        "seconds": START_SECONDS + cost.seconds * math.prod(units) + size / STORED_BYTES_PER_SECOND,
        "memory_bytes": START_BYTES + cost.working_bytes + 2 * size,
    }
