"""A planned study, and the jobs that follow from it.

A job's digest covers all that its outputs depend on. It is what makes an output fresh or stale.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eigensweep.pipeline.fingerprint import code_of, digest, file_digest
from eigensweep.pipeline.tiling import Tiling, chunks
from eigensweep.studies.base import Axes, Sweep

Stage = Literal["dataset", "chunk", "result", "figure", "table", "page"]
WORK = Path(".work")

# Measured on the machine that docs/benchmarks.md names.
START_SECONDS = 2.0
START_BYTES = 400e6
STORED_BYTES_PER_SECOND = 100e6
FIGURE_SECONDS = 3.0


@dataclass(frozen=True)
class Job:
    """One call of `python -m eigensweep.pipeline.worker`. Paths start at the results folder."""

    stage: Stage
    name: str
    study: str
    digest: str
    outputs: tuple[Path, ...]
    needs: tuple["Job", ...] = field(default=(), repr=False)
    seconds: float = START_SECONDS
    memory_bytes: float = START_BYTES
    threads: int = 1
    sweep: Sweep | None = field(default=None, repr=False)
    module: str = ""


class PlannedSweep(BaseModel):
    model_config = ConfigDict(defer_build=True)

    sweep: Sweep
    tiling: Tiling


class StudyPlan(BaseModel):
    """All that a job needs to know. It is stored, and jobs read it in place of the config."""

    model_config = ConfigDict(defer_build=True)

    name: str
    spec: dict[str, Any]
    topic: str
    seed: int
    dataset: Sweep | None
    sweeps: list[PlannedSweep]
    figures: dict[str, str]
    table: str | None

    def recipe(self, sweep: Sweep) -> str:
        """The digest of all that a cell depends on, apart from its coordinates."""
        files = {key: (path.name, _input_digest(path)) for key, path in sweep.files.items()}
        source = self.dataset_job.digest if sweep.uses_dataset and self.dataset_job else None
        code = code_of(*sweep.modules, "eigensweep.io.netcdf")
        return digest(sweep.function, list(sweep.axes), sweep.arguments, files, source, code.digest)

    @property
    def all_sweeps(self) -> list[Sweep]:
        return [*filter(None, [self.dataset]), *(planned.sweep for planned in self.sweeps)]

    @cached_property
    def dataset_job(self) -> Job | None:
        if self.dataset is None:
            return None
        key = digest(self.recipe(self.dataset), self.dataset.axes)
        output = Path("datasets", f"{self.name}.nc")
        return Job(
            "dataset",
            self.name,
            self.name,
            key,
            (output,),
            **_costs(self.dataset, self.dataset.axes),
        )

    def chunk_jobs(self, planned: PlannedSweep) -> Iterator[Job]:
        sweep = planned.sweep
        recipe = self.recipe(sweep)
        needs = (self.dataset_job,) if sweep.uses_dataset and self.dataset_job else ()
        segments = [map(digest, parts) for parts in planned.tiling.values()]
        for axes, cells in zip(chunks(planned.tiling), product(*segments), strict=True):
            key = digest(recipe, cells)
            name = f"{self.name}/{key}"
            output = WORK / "chunks" / f"{name}.nc"
            yield Job("chunk", name, self.name, key, (output,), needs, **_costs(sweep, axes))

    @cached_property
    def jobs(self) -> list[Job]:
        parts = tuple(job for planned in self.sweeps for job in self.chunk_jobs(planned))
        sweeps = [planned.sweep for planned in self.sweeps]
        # The tiling is left out, as it leaves no trace in the result.
        content = digest(self.spec, [(self.recipe(sweep), sweep.axes) for sweep in sweeps])
        size = sum(sweep.cells * sweep.cost.stored_bytes for sweep in sweeps)
        result = Job(
            "result",
            self.name,
            self.name,
            digest(content, self.seed, code_of("eigensweep.pipeline.gather").digest),
            (Path(f"{self.name}.nc"),),
            parts,
            START_SECONDS / 4 + 1.5 * size / STORED_BYTES_PER_SECOND,
            START_BYTES + min(size, 600e6),
        )
        views = [self._figure_job(name, content, result) for name in self.figures]
        if self.table:
            key = digest(content, code_of(self.table).digest)
            outputs = (Path(f"{self.name}.md"),)
            views.append(
                Job("table", self.name, self.name, key, outputs, (result,), module=self.table)
            )
        shown = (result, *(job for job in views if job.stage == "table"))
        key = digest([job.digest for job in shown], code_of("eigensweep.pipeline.page").digest)
        page = Job(
            "page", self.name, self.name, key, (WORK / "pages" / f"{self.name}.html",), shown, 0.5
        )
        return [*filter(None, [self.dataset_job]), *parts, result, *views, page]

    def _figure_job(self, figure: str, content: str, result: Job) -> Job:
        module = self.figures[figure]
        name = f"{self.name}_{figure}"
        key = digest(content, code_of(module, "eigensweep.figures.style").digest)
        outputs = tuple(Path("figures", f"{name}.{suffix}") for suffix in ("pdf", "png"))
        return Job(
            "figure",
            name,
            self.name,
            key,
            outputs,
            (result,),
            FIGURE_SECONDS + result.seconds / 40,
            result.memory_bytes,
            module=module,
        )


_input_digest = cache(file_digest)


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
        "module": sweep.modules[0],
        "threads": cost.threads,
        "seconds": START_SECONDS + cost.seconds * math.prod(units) + size / STORED_BYTES_PER_SECOND,
        "memory_bytes": START_BYTES + cost.working_bytes + 2 * size,
    }
